// Whole renders against answers that physics gives.

#include <gtest/gtest.h>

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/image/read.h"
#include "preview/offline/progressive_light.h"
#include "preview/offline/render.h"
#include "preview/offline/world.h"
#include "preview/scene/scene_file.h"
#include "preview/scene/studio.h"
#include "tests/support/harness.h"

namespace milkink {
namespace {

Scene scene_of(const std::string& text) { return parse_scene(text, "test.toml"); }

vec3 mean_of(const Image& image) {
  dvec3 sum(0);
  for (const vec3 pixel : image.pixels) sum += pixel;
  return sum / static_cast<double>(image.pixels.size());
}

/// A view of a small patch about `target_mm`.
View spot_view(vec3 position_mm, vec3 target_mm, float width_mm) {
  return {.position_mm = position_mm,
          .target_mm = target_mm,
          .fov_deg = degrees(width_mm / glm::distance(position_mm, target_mm)),
          .size = {8, 8}};
}

vec3 mean_radiance(const Scene& scene, int passes = 4) { return mean_of(render(scene, {.passes = passes}).picture); }

Vessel cup(float diffuse, float transmission) {
  Material material{.outer = Profile({{35, 0}, {50, 40}, {45, 80}, {40, 110}}),
                    .diffuse = Image(1, 1, vec3(diffuse)),
                    .transmission = Image(1, 1, vec3(transmission)),
                    .reflection = Image(1, 1, vec3(1)),
                    .wall_mm = 5};
  material.layer = material.outer;
  return vessel_of(material);
}

/// Things that absorb nothing, each filling the middle of a small picture.
std::vector<Scene> lossless_scenes() {
  std::vector<Scene> scenes(4, {.vessels = {cup(0.4F, 0.6F)}});
  scenes[1].vessels[0].fused = false;
  scenes[2].vessels[0].filling = Filling::kWater;
  scenes[2].vessels[0].placement = {.rotation_deg = {20, 30, 0}, .scale = 0.8F};
  scenes[3].vessels[0].abbe = 20;
  for (const char* finish : {"glass", "glossy"}) {
    scenes.push_back(scene_of(
        fmt::format(R"(object = [{{shape = "sphere", position_mm = [0, 60, 0], size_mm = 60, finish = "glass"}},
                        {{shape = "box", size_mm = [120, 50, 120], finish = "{}", colour = 1}}])",
                    finish)));
  }
  for (Scene& scene : scenes)
    scene.camera = {.position_mm = {0, 250, 300}, .target_mm = {0, 45, 0}, .fov_deg = 11, .size = {32, 32}};
  return scenes;
}

TEST(WhiteFurnace, HidesLosslessThingsUnderAnEvenSky) {
  for (Scene& scene : lossless_scenes()) {
    scene.environment = {.zenith = vec3(1), .horizon = vec3(1), .ground = vec3(1)};
    const vec3 mean = mean_radiance(scene);
    for (int c = 0; c < 3; ++c) EXPECT_NEAR(mean[c], 1, 0.015) << scene_text(scene, ".");
  }
}

// The same light, but now carried by photons and shadow rays.
TEST(WhiteFurnace, HidesLosslessThingsInABoxOfLights) {
  for (Scene& scene : lossless_scenes()) {
    for (int face = 0; face < 6; ++face) {
      Light wall{.kind = LightKind::kArea, .position_mm = vec3(0), .size_mm = vec2(1000)};
      wall.position_mm[face / 2] = face % 2 == 0 ? 500 : -500;
      scene.lights.push_back(wall);
    }
    EXPECT_NEAR(mean_radiance(scene, 8).g, 1, 0.02) << scene_text(scene, ".");
  }
}

TEST(Floor, HasTheAnalyticRadianceUnderEachLight) {
  const double slant = 0.8 / std::pow(0.8 * 0.8 + 0.7 * 0.7, 1.5), corner = std::atan(M_SQRT1_2) * M_SQRT1_2;
  const std::vector<std::pair<std::string, double>> irradiances = {
      {"[light]\nposition_mm = [-700, 800, 0]\nstrength = 4", 4 * slant},
      {"[light]\nkind = 'spot'\nposition_mm = [-700, 800, 0]\nradius_mm = 10", slant},
      {"[light]\nkind = 'spot'\nposition_mm = [-700, 800, 0]\ntarget_mm = [-700, 0, 0]", 0},
      {"[light]\nkind = 'distant'\nposition_mm = [3, 4, 0]\nangle_deg = 20\nstrength = 2", 1.6},
      {"[light]\nkind = 'area'\nposition_mm = [0, 500, 0]\nsize_mm = [1000, 1000]", 4 * corner},
      {"[light]\nposition_mm = [-700, 800, 0]\nrepeat = [40, 1, 1]\nstep_mm = 0", 40 * slant},
      {"[environment]\ncolour = 0.5", kPi / 2}};
  for (const auto& [light, irradiance] : irradiances) {
    Scene scene = scene_of("floor.colour = 0.6\n" + light);
    scene.camera = spot_view({0, 300, 300}, vec3(0), 2);
    EXPECT_NEAR(mean_radiance(scene).g, 0.6 / kPi * irradiance, 0.002 * irradiance) << light;
  }
}

TEST(Environment, ItsSunCastsWhatADistantLightDoes) {
  Scene scene = scene_of("floor.colour = 0.6\n[object]\nshape = 'sphere'\nposition_mm = [0, 60, 0]\nfinish = 'glass'");
  scene.camera = {.position_mm = {300, 200, 300}, .fov_deg = 25, .size = {96, 96}};
  Scene lamp = scene;
  Image sky(256, 128, vec3(0.1F));
  sky(40, 30) += 5000;
  scene.environment = {.picture = {"", std::make_shared<Image>(sky)}, .strength = 2, .rotation_deg = 70};
  const double top = std::cos(kPi * 30 / 128), bottom = std::cos(kPi * 31 / 128);
  const vec3 to_sun = environment_direction(scene.environment, 40.5 / 256, (top + bottom) / 2);
  EXPECT_NEAR(environment_radiance(scene.environment, to_sun).g, 10000, 100);
  lamp.environment = {.zenith = vec3(0.2F), .horizon = vec3(0.2F), .ground = vec3(0.2F)};
  lamp.lights = {{.kind = LightKind::kDistant,
                  .position_mm = to_sun,
                  .strength = static_cast<float>(10000 * kTurn / 256 * (top - bottom)),
                  .angle_deg = 2.4F}};  // as wide as an interpolated texel
  const Rendering a = render(scene, {.passes = 24, .parts = true}), b = render(lamp, {.passes = 24, .parts = true});
  EXPECT_NEAR(mean_of(a.caustic).g / mean_of(b.caustic).g, 1, 0.015);
  EXPECT_NEAR(mean_of(a.indirect).g / mean_of(b.indirect).g, 1, 0.05);
}

// A ball of index n focuses n R / 2 (n - 1) from its centre, and beyond there the beam widens in proportion.
TEST(GlassBall, GathersLightAsALensDoes) {
  const std::string ball = R"(light = {kind = "distant", position_mm = [0, 1, 0]}
[[object]]
shape = "sphere"
size_mm = 100
position_mm = [0, 100, 0]
finish = "glass"
)";
  for (const char* receiver :
       {"[floor]\ncolour = 0.1",
        "[[object]]\nshape = 'box'\nsize_mm = [400, 2, 400]\nposition_mm = [0, -1, 0]\ncolour = 0.1"}) {
    Scene scene = scene_of(ball + receiver);
    scene.camera = spot_view({0, 200, 300}, vec3(0), 1.5F);
    const double gain = square(75.0 / (100 - 75)) * square(1 - square(0.5 / 2.5));
    EXPECT_NEAR(mean_of(render(scene, {.passes = 48, .parts = true}).caustic).g / (0.1 / kPi * gain), 1, 0.05)
        << receiver;
  }
  const auto on_axis = [&](float height_mm) {
    Scene scene = scene_of(ball + "[floor]");
    scene.objects[0].placement.position_mm.y = height_mm;
    const LightMaps maps = ProgressiveLight(scene).refine(200000);
    return sample(maps.floor_caustics, maps.chart.uv(vec3(0)) * vec2(maps.floor_caustics.size())).g;
  };
  EXPECT_GT(on_axis(73), 4 * on_axis(55));
  EXPECT_GT(on_axis(73), 4 * on_axis(85));
}

TEST(Vessel, AbsorbsByBeersLaw) {
  Material tube{.outer = Profile({{50, 0}, {50, 100}}), .wall_mm = 5};
  Scene scene{.vessels = {vessel_of(tube)}, .environment = {.zenith = vec3(1), .horizon = vec3(1), .ground = vec3(1)}};
  scene.vessels[0].ior = 1, scene.vessels[0].absorption_per_mm = {0, 0.05F, 0.2F};
  scene.camera = spot_view({0, 50, 500}, {0, 50, 0}, 1);
  EXPECT_LT(glm::distance(mean_radiance(scene), glm::exp(-10.0F * scene.vessels[0].absorption_per_mm)), 0.003);
}

TEST(Vessel, ShowsMilkAndInkAsTheyWerePhotographed) {
  for (const Filling filling : {Filling::kMilk, Filling::kInk}) {
    Scene scene{.vessels = {cup(0.2F, 0.7F)},
                .environment = {.zenith = vec3(1), .horizon = vec3(1), .ground = vec3(1)}};
    scene.vessels[0].ior = 1, scene.vessels[0].filling = filling;
    scene.camera = spot_view({0, 40, 500}, {0, 40, 0}, 10);
    EXPECT_NEAR(mean_radiance(scene, 1).g, filling == Filling::kMilk ? 0.2 + 0.49 * 0.85 / (1 - 0.85 * 0.2) : 0.2,
                0.01);
  }
}

TEST(Vessel, CountsAPhotonOnlyOnTheSideThatItHit) {
  Scene scene{.vessels = {cup(0.8F, 0)}, .lights = {{.position_mm = {0, 30, 500}}}};
  scene.vessels[0].fused = false, scene.vessels[0].backlight = 0;
  scene.vessels[0].ior = 1;  // so that the lip turns no light into the cavity
  const auto at_front = [](const Image& map) { return sample_map(map, {0, 0.5F}).g; };
  const LightMaps::Layer dark = ProgressiveLight(scene).refine(100000).layers[0];
  EXPECT_GT(at_front(dark.front), 3);
  EXPECT_LT(at_front(dark.back), 1e-4);
  scene.vessels[0].backlight = 0.25F;
  EXPECT_GT(at_front(ProgressiveLight(scene).refine(100000).layers[0].back), 0.05);
}

TEST(Vessel, OfAnyProfileRendersToFiniteLightOrIsRefused) {
  int rendered = 0;
  for (int seed = 0; seed < 40; ++seed) {
    Random random(seed);
    std::vector<dvec2> points(2 + seed % 7 * (seed % 5));
    double y = 0;
    for (dvec2& point : points) point = {std::max(random.uniform(-8, 60), 0.0), y += random.uniform(-10, 30)};
    points.front() = {points.front().x + seed % 2, 0};
    Scene scene{.vessels = {cup(0.3F, 0.6F)}, .camera = {.size = {8, 8}}};
    Material material = *scene.vessels[0].material;
    material.outer = material.layer = Profile(points);
    material.opaque = seed % 4 == 0, material.wall_mm = random.uniform(0, 9);
    scene.vessels[0] = vessel_of(material);
    scene.vessels[0].fused = seed % 3 > 0, scene.vessels[0].filling = static_cast<Filling>(seed / 4 % 4);
    const std::string refusal = error_of([&] {
      const LightMaps maps = ProgressiveLight(in_studio(scene, "sunlit"), 4000).refine(4000);
      EXPECT_TRUE(std::isfinite(mean_of(maps.floor_caustics).g + mean_of(maps.floor_bounced).g)) << seed;
      EXPECT_TRUE(std::isfinite(mean_of(maps.layers[0].front).g + mean_of(maps.layers[0].back).g)) << seed;
    });
    rendered += refusal.empty() ? 1 : 0;
  }
  EXPECT_GT(rendered, 30);
}

TEST(World, FindsTheNearestOfManyVessels) {
  Random random(2);
  const auto place = [&] {
    return vec3{random.uniform(-300, 300), random.uniform(-300, 300), random.uniform(-300, 300)};
  };
  Scene scene{.vessels = std::vector(20, cup(0.4F, 0.6F))};
  std::vector<std::unique_ptr<World>> alone;
  for (Vessel& vessel : scene.vessels) {
    vessel.placement = {place(), place(), static_cast<float>(random.uniform(0.5, 2))};
    alone.push_back(std::make_unique<World>(Scene{.vessels = {vessel}}));
  }
  const World world(scene);
  int hits = 0;
  for (int i = 0; i < 2000; ++i) {
    const Ray ray{place(), i % 4 == 0 ? vec3(0, -1, 0) : glm::normalize(place())};
    float nearest_mm = kNoHit;
    for (const auto& one : alone) nearest_mm = std::min(nearest_mm, one->intersect(ray).distance_mm);
    ASSERT_EQ(world.intersect(ray).distance_mm, nearest_mm);
    ASSERT_EQ(world.blocks(ray, 200), nearest_mm < 200);
    hits += nearest_mm < kNoHit ? 1 : 0;
  }
  EXPECT_GT(hits, 300);
}

TEST(World, MeetsAMeshAlikeWhetherOrNotItIsRepeated) {
  const std::string torus =
      "[[object]]\nshape = 'torus'\nrotation_deg = [30, 40, 0]\nscale = 2\nposition_mm = [9, 5, 0]\n";
  const World once(scene_of(torus)), repeated(scene_of(torus + "repeat = [2, 1, 1]\nstep_mm = 9000"));
  Random random(3);
  int hits = 0;
  for (int i = 0; i < 200; ++i) {
    const Ray ray{{9, 5, 0}, glm::normalize(vec3{random.normal(), random.normal(), random.normal()})};
    const Hit a = once.intersect(ray), b = repeated.intersect(ray);
    if (b.thing != 0) continue;
    ASSERT_EQ(a.thing, 0);
    ASSERT_LT(glm::distance(a.point, b.point), 1e-2);
    ASSERT_GT(glm::dot(a.face, b.face), 0.999);
    ++hits;
  }
  EXPECT_GT(hits, 50);
}

TEST(Occlusion, BesideABallIsItsFormFactor) {
  Scene scene = scene_of("[floor]\n[object]\nshape = 'sphere'\nposition_mm = [0, 50, 0]");
  scene.camera = spot_view({300, 300, 0}, {70, 0, 0}, 0.5F);
  const Plane open = ambient_occlusion(scene, 1000, 1024);
  EXPECT_NEAR(open(4, 4), 1 - std::pow(50 / std::hypot(50, 70), 3), 0.01);
  EXPECT_EQ(ambient_occlusion(scene, 30, 64)(4, 4), 1);
}

TEST(Render, DependsOnTheSeedAndNotOnTheThreads) {
  const Scene scene = load_scene(source_dir() / "datasets/scenes/finishes.toml", {.size = ivec2(48, 32)});
  const auto picture = [&](int threads, uint64_t seed) {
    set_thread_count(threads);
    return render(scene, {.passes = 8, .seed = seed}).picture.pixels;
  };
  const std::vector<vec3> alone = picture(1, 5);
  EXPECT_TRUE(alone == picture(3, 5));
  EXPECT_FALSE(alone == picture(0, 6));
}

TEST(Render, MatchesTheIndependentReferences) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const auto& [name, most_error] : {std::pair{"clear", 0.0021}, std::pair{"sheet", 0.0046}}) {
    const Image picture =
        render(load_scene(source_dir() / fmt::format("bench/scenes/{}.toml", name)), {.passes = 4}).picture;
    const Image reference = read_image(shared_data(fmt::format("caustics/reference_{}.exr", name)));
    double error = 0;
    for (size_t i = 0; i < picture.pixels.size(); ++i)
      error += square(picture.pixels[i].g - reference.pixels[i].g) / (square(reference.pixels[i].g) + 0.01);
    EXPECT_LT(error / static_cast<double>(picture.pixels.size()), most_error) << name;
  }
}

}  // namespace
}  // namespace milkink
