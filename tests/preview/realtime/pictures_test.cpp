// Headless pictures against analytic answers, the offline renderer and the independent reference.

#include <gtest/gtest.h>

#include "core/image/read.h"
#include "core/image/resize.h"
#include "preview/offline/render.h"
#include "preview/realtime/passes/suns.h"
#include "preview/realtime/preview.h"
#include "preview/scene/studio.h"
#include "preview/scene/texture.h"
#include "tests/preview/realtime/scenes.h"

namespace milkink {
namespace {

constexpr PreviewSettings kQuick = {.passes = 8, .photons = 0.2};

Image radiance(const Scene& scene, const PreviewSettings& settings = kQuick) {
  return preview_picture(scene, settings, false).image;
}

/// The benchmark's measure, in green, over the pixels that `counts`.
double relative_error(
    const Image& image, const Image& reference,
    const std::function<bool(size_t)>& counts = [](size_t) { return true; }) {
  dvec2 sum(0);
  for (size_t i = 0; i < image.pixels.size(); ++i) {
    if (counts(i))
      sum += dvec2(square(image.pixels[i].g - reference.pixels[i].g) / (square(reference.pixels[i].g) + 0.01), 1);
  }
  return sum.x / sum.y;
}

/// Glints are clipped and both are halved in size, so that the measure is of more than the renderers' noise.
double error_against_offline(const Scene& scene, const Image& image) {
  const auto calm = [](Image picture) {
    for (vec3& pixel : picture.pixels) pixel = glm::min(pixel, 1.5F);
    return resize(picture, picture.size() / 2);
  };
  return relative_error(calm(image), calm(render(scene, {.passes = 12}).picture));
}

/// The pixel that shows a point.
vec3 seen_at(const Image& image, const View& camera, vec3 point) {
  const vec3 local = (point - camera.position_mm) * frame_towards(camera.position_mm, camera.target_mm);
  const float focal_px = static_cast<float>(image.height) / 2 / std::tan(radians(camera.fov_deg) / 2);
  return sample(image, vec2(image.size()) / 2.0F + focal_px * vec2(local.x, -local.y) / local.z);
}

TEST(Preview, LightsTheFloorByTheInverseSquareLawAndShadowsIt) {
  // The second light stands among the things, so its shadows need six maps.
  const Scene scene = parse_scene(R"(
    camera = {position_mm = [0, 900, 500], target_mm = [0, 0, 0], fov_deg = 45, size = [128, 96]}
    floor = {colour = 0.6}
    light = [{position_mm = [-700, 800, 200], strength = 4, colour = [1, 0, 0]},
             {position_mm = [0, 160, -100], strength = 0.1, colour = [0, 1, 0]}]
    object = [{shape = "sphere", size_mm = 80, position_mm = [100, 80, 0], colour = 0},
              {shape = "sphere", size_mm = 20, position_mm = [-300, 200, -300], colour = 0}])",
                                  "scene.toml");
  const Image image = radiance(scene);
  for (int c = 0; c < 2; ++c) {
    const Light& light = scene.lights[c];
    const vec3 open(-120, 0, 100), ball(100, 80, 0), to_ball = ball - light.position_mm;
    const double metres = glm::distance(open, light.position_mm) / 1000;
    const double wanted = 0.6 / kPi * light.strength * light.position_mm.y / 1000 / std::pow(metres, 3);
    EXPECT_NEAR(seen_at(image, scene.camera, open)[c] / wanted, 1, 0.01);
    EXPECT_LT(seen_at(image, scene.camera, ball - to_ball * (ball.y / to_ball.y))[c], 1e-3);
  }
}

TEST(Preview, MatchesTheIndependentReferenceAndBeatsTheCubeMapMode) {
  SKIP_WITHOUT_SHARED_DATA();
  const Scene scene = load_scene(source_dir() / "bench/scenes/sheet.toml", {.size = ivec2(240, 180)});
  const Image reference = resize(read_image(shared_data("caustics/reference_sheet.exr")), scene.camera.size);
  const Image regions = resize(read_image(shared_data("caustics/regions.png")), scene.camera.size);
  const auto on_vase = [&](size_t i) { return regions.pixels[i].r > 0.9F; };
  const Image traced = radiance(scene, {.photons = 0.6});
  const Image cube = radiance(scene, {.glass = GlassMode::kCubeMap, .passes = 4, .photons = 0.2});
  EXPECT_LT(relative_error(traced, reference), 0.005);
  EXPECT_LT(relative_error(traced, reference, on_vase), relative_error(cube, reference, on_vase) / 4);
}

TEST(Preview, ShowsAVaseAsTheOfflineRendererDoesWhateverFillsIt) {
  Scene scene = in_studio({.vessels = {vessel_of(small_vase())}, .camera = {.size = {64, 96}}}, "lightbox");
  scene.vessels[0].placement.rotation_deg.y = 70;
  for (const Filling filling : {Filling::kEmpty, Filling::kWater, Filling::kMilk}) {
    scene.vessels[0].filling = filling;
    EXPECT_LT(error_against_offline(scene, radiance(scene)), 0.004) << kFillingNames[static_cast<int>(filling)];
  }
}

TEST(Preview, GivesTheSamePictureEveryTime) {
  const Scene scene = in_studio({.vessels = {vessel_of(small_vase())}, .camera = {.size = {32, 48}}}, "lightbox");
  const PreviewSettings settings = {.passes = 2, .photons = 0.02};
  EXPECT_EQ(radiance(scene, settings).pixels, radiance(scene, settings).pixels);
}

TEST(Preview, CastsColouredShadowsOnObjects) {
  Scene scene = sample_scene("pedestal", {128, 72});
  const vec3 centre = bounds_of(scene.vessels[0]).centre() - vec3(0, 30, 0),
             away = centre - scene.lights[0].position_mm;
  const vec3 on_wall = centre + away * ((-180 - centre.z) / away.z);
  scene.camera = {.position_mm = on_wall + vec3(150, 0, 400), .target_mm = on_wall, .fov_deg = 12, .size = {48, 48}};
  scene.environment = {};
  scene.floor.reset();
  scene.objects.erase(scene.objects.begin());  // the preview has no light that bounces from object to object
  const auto mean = [](const Image& image) { return resize(image, {1, 1})(0, 0); };
  const vec3 ours = mean(radiance(scene)), wanted = mean(render(scene, {.passes = 12}).picture);
  for (int c = 0; c < 3; ++c) EXPECT_NEAR(ours[c] / wanted[c], 1, 0.2);
}

TEST(Preview, ReflectsAsTheOfflineRendererDoesUnderATurnedSun) {
  Scene scene = sample_scene("reflections", {128, 72});
  scene.environment.rotation_deg = 60;
  for (Object& object : scene.objects) object.surface.normal_map = {};  // its ripples are finer than these pixels
  EXPECT_LT(error_against_offline(scene, radiance(scene)), 0.012);
  // Turning the sun the other way must be seen.
  Scene other_way = scene;
  other_way.environment.rotation_deg = -60;
  EXPECT_GT(error_against_offline(scene, radiance(other_way)), 0.04);
}

TEST(Preview, LeansNormalsAsTheOfflineRendererDoes) {
  const Scene scene = parse_scene(R"(
    camera = {position_mm = [0, 250, 250], target_mm = [0, 30, 0], size = [96, 72]}
    light = {kind = "distant", position_mm = [-500, 300, 200], strength = 3}
    floor = {colour = [1, 0, 0], normal_map = "builtin:ripples", tiles = [2, 2]}
    object = {shape = "box", size_mm = 80, position_mm = [0, 40, 0], colour = [0, 1, 0], normal_map = "builtin:ripples", tiles = [0.3, 0.3]})",
                                  "scene.toml");
  const Image ours = radiance(scene), wanted = render(scene, {.passes = 8}).picture;
  double error = 0;
  for (size_t i = 0; i < ours.pixels.size(); ++i) error += glm::distance(ours.pixels[i], wanted.pixels[i]);
  EXPECT_LT(error / static_cast<double>(ours.pixels.size()), 0.02);
}

TEST(Preview, ShowsLightsThatHaveASize) {
  const Scene scene = parse_scene(R"(
    camera = {position_mm = [0, 0, 900], target_mm = [0, 0, 0], size = [64, 48]}
    light = [{position_mm = [-150, 0, 0], radius_mm = 100, strength = 0.1},
             {kind = "area", position_mm = [150, 0, 0], target_mm = [150, 0, 1], size_mm = [100, 100], strength = 2}])",
                                  "scene.toml");
  const Image image = radiance(scene);
  EXPECT_NEAR(seen_at(image, scene.camera, {-150, 0, 0}).g, 10 / kPi, 0.01);
  EXPECT_NEAR(seen_at(image, scene.camera, {150, 0, 0}).g, 2, 0.01);
  EXPECT_EQ(seen_at(image, scene.camera, {-240, 90, 0}).g, 0);
}

TEST(Preview, PerfectMirrorsVanishUnderAnEvenSky) {
  const Scene scene = parse_scene(R"(
    camera = {position_mm = [50, 200, 400], target_mm = [50, 50, 0], size = [64, 48]}
    environment = {colour = 1}
    floor = {finish = "metal", colour = 1}
    object = {shape = "sphere", size_mm = 96, position_mm = [0, 60, 0], finish = "metal", colour = 1, repeat = [2, 1, 1], step_mm = 110})",
                                  "scene.toml");
  for (const vec3 pixel : radiance(scene).pixels) ASSERT_NEAR(pixel.g, 1, 0.01);
}

TEST(Preview, FacingMirrorsGainBouncesUntilTheySettle) {
  // With no light anywhere else, the camera's ray goes from mirror to mirror to a lit red card.
  const Scene scene = parse_scene(R"(
    camera = {position_mm = [0, 0, 400], target_mm = [0, 0, 0], fov_deg = 2, size = [16, 16]}
    light = {kind = "spot", position_mm = [300, 0, 100], target_mm = [300, 0, 300], strength = 0.04, angle_deg = 60}
    object = [{shape = "box", size_mm = [200, 200, 2], rotation_deg = [0, 45, 0], finish = "metal", colour = 0.8},
              {shape = "box", size_mm = [200, 200, 2], rotation_deg = [0, -45, 0], position_mm = [300, 0, 0], finish = "metal", colour = 0.5},
              {shape = "box", size_mm = [200, 200, 2], position_mm = [300, 0, 301], colour = [1, 0, 0]}])",
                                  "scene.toml");
  const PreviewPicture picture = preview_picture(scene, kQuick, false);
  EXPECT_EQ(picture.figures.cube_rounds, 3);
  EXPECT_NEAR(picture.image(8, 8).r, 0.8 * 0.5 / kPi, 0.015);
}

TEST(Preview, ABallShowsTheFloorsReflection) {
  // Seen from the ball, the red box's image in the floor is where the floor would otherwise mirror a black sky.
  const Scene scene = parse_scene(R"(
    camera = {position_mm = [0, 200, 200], target_mm = [0, 200, 0], size = [64, 64]}
    floor = {finish = "metal", colour = [0.5, 1, 1]}
    light = {kind = "distant", position_mm = [0, 0.001, -1000], strength = 3}
    object = [{shape = "sphere", size_mm = 100, position_mm = [0, 200, 0], finish = "metal", colour = 1},
              {shape = "box", size_mm = [1000, 400, 10], position_mm = [0, 500, 600], colour = [1, 0, 0]}])",
                                  "scene.toml");
  const Image image = radiance(scene);
  const auto brightest = [&](int from, int to) {
    float most = 0;
    for (int y = from; y < to; ++y) most = std::max(most, image(32, y).r);
    return most;
  };
  EXPECT_NEAR(brightest(0, 32), 3 / kPi, 0.1);
  EXPECT_NEAR(brightest(32, 64), 0.5 * 3 / kPi, 0.1);
}

TEST(Preview, AMirrorShowsTheSkyBeyondTheFloorsEdge) {
  // The ray leaves the top of the mirror and clears the edge. From its centre, the same way ends on the floor.
  const Scene scene = parse_scene(R"(
    camera = {position_mm = [0, 480, 500], target_mm = [0, 380, 0], fov_deg = 1, size = [64, 64]}
    environment = {colour = 1}
    floor = {low_mm = [-1400, -1400], high_mm = [1400, 1400], colour = 0}
    object = {shape = "box", size_mm = [200, 400, 2], position_mm = [0, 200, 0], finish = "metal", colour = 1})",
                                  "scene.toml");
  EXPECT_NEAR(radiance(scene)(32, 32).g, 1, 0.01);
}

TEST(Preview, DrawsEveryBandOfAHeavyPicture) {
  const Scene scene = parse_scene(R"(
    camera = {position_mm = [0, 500, 1], target_mm = [0, 0, 0], fov_deg = 1, size = [127, 101]}
    floor = {colour = 1}
    light = {position_mm = [0, 1000, 0], strength = 0.001, repeat = [4096, 1, 1], step_mm = 0})",
                                  "scene.toml");
  for (const vec3 pixel : radiance(scene, {.passes = 1, .photons = 0.01}).pixels)
    ASSERT_NEAR(pixel.g, 4.096 / kPi, 0.01);
}

TEST(Preview, KeepsLightThatIsTooBrightForHalfFloatsFinite) {
  const Scene scene = parse_scene("camera.size = [16, 16]\nenvironment.colour = 1e6", "scene.toml");
  const Image image = radiance(scene, {.wipe = Wipe::kRender, .passes = 1, .photons = 0.01, .render_s = 0.01});
  for (const vec3 pixel : image.pixels) ASSERT_NEAR(pixel.g, 6e4, 6e3);
}

TEST(Preview, CubeMapsShrinkToStayWithinTheBudget) {
  Scene scene = sample_scene("reflections", {320, 180});
  scene.objects.resize(2);
  scene.objects[1].placement = {.position_mm = {0, 5000, 0}, .scale = 200};
  scene.floor.reset();
  const PreviewFigures ample = preview_picture(scene, {.passes = 1, .photons = 0.01}).figures;
  const PreviewFigures tight = preview_picture(scene, {.passes = 1, .photons = 0.01, .memory_mb = 16}).figures;
  EXPECT_EQ(tight.cube_maps, ample.cube_maps);
  EXPECT_LT(tight.cube_side, ample.cube_side);
  EXPECT_LE(tight.memory_mb, 16);
}

TEST(Suns, KeepThePicturesLight) {
  const Suns suns = find_suns(load_texture("builtin:sunset", false).image);
  ASSERT_EQ(suns.lights.size(), 1U);
  const auto on_level = [](const Image& picture) {
    double sum = 0;
    for (int y = 0; y < picture.height / 2; ++y) {
      const double down = kPi * (y + 0.5) / picture.height;
      for (int x = 0; x < picture.width; ++x) sum += picture(x, y).g * std::sin(down) * std::cos(down);
    }
    return sum * kTurn * kPi / picture.width / picture.height;
  };
  const Light& sun = suns.lights[0];
  EXPECT_NEAR((on_level(*suns.rest) + sun.colour.g * glm::normalize(sun.position_mm).y) / on_level(*suns.source), 1,
              0.005);
  EXPECT_NEAR(sun.angle_deg, degrees(0.06), 0.5);
  EXPECT_TRUE(find_suns(std::make_shared<Image>(8, 4, vec3(5))).lights.empty());
}

class Occlusion : public testing::TestWithParam<OcclusionMode> {
 protected:
  Image open_share(const Scene& scene) const {
    return radiance(scene, {.occlusion = GetParam(), .occlusion_mm = 50, .show = Show::kOcclusion, .passes = 4});
  }
};

TEST_P(Occlusion, LeavesFlatSurfacesOpenMakesNoHaloAndFollowsTheReference) {
  // A slab floats well beyond the radius above a floor that is seen at a slant.
  const Scene apart = parse_scene(R"(
    camera = {position_mm = [0, 300, 900], target_mm = [0, 100, 0], size = [96, 72]}
    floor = {}
    object = {shape = "box", size_mm = [200, 20, 100], position_mm = [0, 150, 0], rotation_deg = [20, 30, 0]})",
                                  "scene.toml");
  for (const vec3 pixel : open_share(apart).pixels) ASSERT_NEAR(pixel.r, 1, 0.03);

  const Scene scene = sample_scene("occlusion", {160, 90});
  const Plane reference = ambient_occlusion(scene, 50, 48);
  const Image ours = open_share(scene);
  double error = 0, with_none = 0;
  for (size_t i = 0; i < ours.pixels.size(); ++i) {
    error += square(ours.pixels[i].r - reference.pixels[i]);
    with_none += square(1 - reference.pixels[i]);
  }
  // Samples on a sphere know nothing of the normal, so they cannot weigh by the cosine as the reference does.
  EXPECT_LT(error, with_none / (GetParam() == OcclusionMode::kSphere ? 2 : 3));
}

INSTANTIATE_TEST_SUITE_P(Methods, Occlusion,
                         testing::Values(OcclusionMode::kSphere, OcclusionMode::kHemisphere, OcclusionMode::kHorizon),
                         [](const auto& tested) { return kOcclusionNames[static_cast<int>(tested.param)]; });

}  // namespace
}  // namespace milkink
