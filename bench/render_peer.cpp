// For bench/render.sh: hands a scene to POV-Ray, and scores pictures.
//   render_peer pov SCENE FILE.pov     then give POV-Ray Declare=Photons=N and Declare=Gather=N
//   render_peer score PICTURE REFERENCE
// It knows what the benchmark scenes use: point lights, a matte floor, empty vessels, and smooth glass and metal.

#include "core/base/files.h"
#include "core/image/read.h"
#include "preview/scene/mesh.h"
#include "preview/scene/scene_file.h"
#include "preview/scene/shells.h"

namespace milkink {
namespace {

constexpr int kAround = 192;
constexpr const char* kTarget = "photons { target reflection on refraction on collect off }";

std::string pov(vec3 v) { return fmt::format("<{},{},{}>", v.x, v.y, v.z); }

/// Smooth triangles, which POV-Ray traces faster than its own lathe. Rings are closest where the profile bends most.
Mesh revolved(const Profile& profile) {
  // A ring is added once the normals between two would stray from the straight blend of theirs.
  const std::vector<double>& all = profile.arcs_mm();
  std::vector<double> arcs = {0};
  for (size_t i = 1; i + 1 < all.size(); ++i) {
    const double from = arcs.back(), to = all[i + 1];
    const dvec2 blend = glm::normalize(profile.normal_at(from) + profile.normal_at(to));
    const bool strays = glm::distance(blend, profile.normal_at((from + to) / 2)) > 5e-4;
    const bool bent = glm::dot(profile.normal_at(from), profile.normal_at(to)) < std::cos(0.06);
    if (strays || bent || to - from > profile.length_mm() / 200) arcs.push_back(all[i]);
  }
  arcs.push_back(all.back());
  std::vector<Ring> rings(arcs.size());
  std::transform(arcs.begin(), arcs.end(), rings.begin(), [&](double arc_mm) {
    return Ring{profile.point_at(arc_mm), profile.normal_at(arc_mm),
                static_cast<float>(0.9999 * arc_mm / profile.length_mm())};
  });
  return revolve_rings(rings, kAround);
}

std::string pov_mesh(const Mesh& mesh) {
  const auto list = [](const char* name, const auto& values, const auto& format) {
    std::string text = fmt::format("{} {{ {}", name, values.size());
    for (const auto& value : values) text += "," + format(value);
    return text + " }\n";
  };
  return "mesh2 {\n" + list("vertex_vectors", mesh.positions, pov) + list("normal_vectors", mesh.normals, pov) +
         list("uv_vectors", mesh.uvs, [](vec2 uv) { return fmt::format("<{},{}>", uv.x, uv.y); }) +
         list("face_indices", mesh.triangles, pov);
}

std::string pov_glass(float ior, vec3 absorption_per_mm) {
  return fmt::format(
      "texture {{ pigment {{ rgbt 1 }} finish {{ ambient 0 diffuse 0 reflection {{ 0, 1 fresnel on }} conserve_energy "
      "}} }}\n"
      "interior {{ ior {} fade_power 1001 fade_distance 1 fade_color {} }} {}\n",
      ior, pov(1.0F - absorption_per_mm), kTarget);
}

std::string pov_vessel(const Vessel& vessel) {
  const Shells shells = shells_of(vessel);
  const std::string end = fmt::format("translate {} }}\n", pov(vessel.placement.position_mm));
  const std::string glass = pov_mesh(revolved(shells.glass)) + pov_glass(vessel.ior, vessel.absorption_per_mm) + end;
  if (shells.layer.empty()) return glass;
  // The mean of a matte texture and a filter, each twice as strong as it should be.
  return glass + pov_mesh(revolved(shells.layer)) +
         fmt::format(
             "uv_mapping texture {{ average texture_map {{\n"
             "[1 pigment {{ image_map {{ exr \"{}\" interpolate 2 }} }} finish {{ ambient 0 diffuse 2 }}]\n"
             "[1 pigment {{ image_map {{ exr \"{}\" interpolate 2 filter all 2 }} }} finish {{ ambient 0 diffuse 0 }}] "
             "}} }}\n"
             "photons {{ target reflection off refraction on collect on }} ",
             fs::absolute(vessel.diffuse_file.source), fs::absolute(vessel.transmission_file.source)) +
         end;
}

std::string pov_object(const Object& object) {
  const std::string shape =
      object.shape == Shape::kSphere ? fmt::format("sphere {{ 0, {}\n", object.size_mm.x / 2) : pov_mesh(*object.mesh);
  const std::string metal =
      fmt::format("pigment {{ rgb {} }} finish {{ ambient 0 diffuse 0 reflection {{ 1 metallic }} }} {}\n",
                  pov(object.surface.colour), kTarget);
  return shape + (object.surface.finish == Finish::kGlass ? pov_glass(object.surface.ior, vec3(0)) : metal) +
         fmt::format("translate {} }}\n", pov(object.placement.position_mm));
}

std::string pov_scene(const Scene& scene) {
  const View& view = scene.camera;
  const mat3 frame = frame_towards(view.position_mm, view.target_mm, view.up);
  const float height = 2 * std::tan(radians(view.fov_deg) / 2);
  std::string text = fmt::format(
      "#version 3.7;\nglobal_settings {{ assumed_gamma 1 max_trace_level 32 adc_bailout 0.005\n"
      "#if (Photons) photons {{ count Photons gather Gather / 2, Gather autostop 1 jitter 0.4 }} #end }}\n"
      "camera {{ location {} direction {} up {} right {} }}\n",
      pov(view.position_mm), pov(frame[2]), pov(height * frame[1]),
      pov(height * frame[0] * float(view.size.x) / float(view.size.y)));
  // Far beyond its fade distance of 1 mm, a light falls off as 2 / d², and POV-Ray leaves out Lambert's 1 / π.
  for (const Light& light : scene.lights) {
    text += fmt::format(
        "light_source {{ {} rgb {} fade_distance 1 fade_power 2 photons {{ reflection on refraction on }} }}\n",
        pov(light.position_mm), pov(light.colour * light.strength * static_cast<float>(1e6 / kTurn)));
  }
  const Floor& floor = scene.floor.value();
  text += fmt::format("box {{ <{},-1,{}>, <{},-0.01,{}> pigment {{ rgb {} }} finish {{ ambient 0 diffuse 1 }} }}\n",
                      floor.low_mm.x, floor.low_mm.y, floor.high_mm.x, floor.high_mm.y, pov(floor.surface.colour));
  for (const Vessel& vessel : scene.vessels) text += pov_vessel(vessel);
  for (const Object& object : scene.objects) text += pov_object(object);
  return text;
}

/// The mean of (x - reference)² / (reference² + 0.01), over the green channel.
double relative_mse(const Image& picture, const Image& reference) {
  if (picture.size() != reference.size()) throw Error("The pictures differ in size.");
  double sum = 0;
  for (size_t i = 0; i < picture.pixels.size(); ++i)
    sum += square(picture.pixels[i].g - reference.pixels[i].g) / (square(reference.pixels[i].g) + 0.01);
  return sum / static_cast<double>(picture.pixels.size());
}

}  // namespace
}  // namespace milkink

int main(int argc, char** argv) try {
  using namespace milkink;
  if (argc != 4) throw UsageError("usage: render_peer pov SCENE FILE.pov | score PICTURE REFERENCE");
  if (argv[1] == std::string_view("pov")) {
    write_file(argv[3], pov_scene(load_scene(argv[2])));
  } else {
    fmt::print("{:.5f}\n", relative_mse(read_image(argv[2]), read_image(argv[3])));
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
