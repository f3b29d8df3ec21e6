#include <map>

#include "core/base/files.h"
#include "core/formats/profile_csv.h"
#include "core/formats/version.h"
#include "core/image/read.h"
#include "preview/scene/materials.h"
#include "preview/scene/mesh.h"
#include "preview/scene/scene_file.h"
#include "preview/scene/shells.h"
#include "preview/scene/studio.h"
#include "preview/scene/texture.h"

namespace milkink {
namespace {

constexpr double kFarMm = 1e7, kBrightest = 1e9;
constexpr size_t kMostVessels = 256, kMostObjects = 100000, kMostLights = 4096;
constexpr int kMostTriangles = 20000000;

/// Reflectance head-on in linear sRGB, from measured complex indices, as tabulated in Real-Time Rendering (4th ed.).
const std::vector<std::string> kMetalNames = {"aluminium", "brass",    "chromium", "copper",   "gold", "iron",
                                              "nickel",    "platinum", "silver",   "titanium", "zinc"};
const std::vector<vec3> kMetalColours = {{0.913, 0.922, 0.924}, {0.910, 0.778, 0.423}, {0.549, 0.556, 0.554},
                                         {0.955, 0.638, 0.538}, {1.000, 0.782, 0.344}, {0.562, 0.565, 0.578},
                                         {0.660, 0.609, 0.526}, {0.673, 0.637, 0.585}, {0.972, 0.960, 0.915},
                                         {0.542, 0.497, 0.449}, {0.664, 0.824, 0.850}};

// Each of these leaves the value as it is when the key is absent.
void read(const Toml& table, const char* key, float& value, double least, double most) {
  value = static_cast<float>(table.number(key, least, most).value_or(value));
}

void read(const Toml& table, const char* key, vec3& value, double least = -kFarMm, double most = kFarMm) {
  value = table.triple(key, least, most).value_or(value);
}

void read(const Toml& table, const char* key, vec2& value, double least, double most) {
  const auto pair = table.numbers(key, 2);
  if (!pair) return;
  value = {pair->front(), pair->back()};
  if (std::min(pair->front(), pair->back()) < least || std::max(pair->front(), pair->back()) > most) {
    throw table.error(key, fmt::format("must be two numbers from {} to {}.", least, most));
  }
}

template <class Enum>
void read(const Toml& table, const char* key, Enum& value, const std::vector<std::string>& names) {
  value = static_cast<Enum>(table.choice(key, names).value_or(static_cast<int>(value)));
}

/// What goes wrong with a file that a key names is reported at that key.
template <class Load>
auto at_key(const Toml& table, const char* key, const Load& load) {
  try {
    return load();
  } catch (const Error& error) {
    throw table.error(key, error.what());
  }
}

/// What has been loaded, so that a file or a shape that is named twice is held once.
struct Library {
  std::map<std::pair<std::string, bool>, Texture> textures;
  std::map<std::string, std::shared_ptr<const Mesh>> meshes;
  std::map<fs::path, Vessel> vessels;
  size_t triangles = 0;
};

Texture read_texture(const Toml& table, const char* key, Library& library, bool is_data = false) {
  const auto text = table.text(key);
  if (!text) return {};
  const std::string source = text->starts_with(kBuiltin) ? *text : table.path(key)->string();
  Texture& texture = library.textures[{source, is_data}];
  if (!texture) texture = at_key(table, key, [&] { return load_texture(source, is_data); });
  return texture;
}

Placement read_placement(const Toml& table) {
  Placement placement;
  read(table, "position_mm", placement.position_mm);
  read(table, "rotation_deg", placement.rotation_deg);
  read(table, "scale", placement.scale, 1e-4, 1e4);
  return placement;
}

Surface read_surface(const Toml& table, Library& library, Surface surface) {
  if (const auto metal = table.choice("metal", kMetalNames))
    surface.finish = Finish::kMetal, surface.colour = kMetalColours[*metal];
  read(table, "reflectance", surface.reflectance, 0, 1);
  if (surface.reflectance > 0 && surface.finish == Finish::kMatte) surface.finish = Finish::kGlossy;
  read(table, "finish", surface.finish, kFinishNames);
  if (surface.finish == Finish::kGlass || table.has("texture"))
    surface.colour = table.has("metal") ? surface.colour : vec3(1);
  read(table, "colour", surface.colour, 0, 1);
  read(table, "roughness", surface.roughness, 0, 1);
  read(table, "ior", surface.ior, 1, 4);
  read(table, "tiles", surface.tiles, 1e-4, 1e4);
  surface.texture = read_texture(table, "texture", library);
  surface.normal_map = read_texture(table, "normal_map", library, true);
  surface.specular_map = read_texture(table, "specular_map", library, true);
  return surface;
}

/// A profile from the bottom up, in whichever order it was listed. A closed one runs up the outside.
Profile read_wall(const Toml& table, const char* key) {
  std::vector<dvec2> points = at_key(table, key, [&] { return read_profile(*table.path(key)); }).points();
  double swept = 0;
  for (size_t i = 1; i < points.size(); ++i) swept += (points[i - 1].x + points[i].x) * (points[i].y - points[i - 1].y);
  if (swept == 0) throw table.error(key, "is flat, or lies on the axis. List a wall's radius at each height.");
  if (swept < 0) std::reverse(points.begin(), points.end());
  return Profile(points);
}

/// A vessel that is put together from profiles and maps.
Vessel read_loose_vessel(const Toml& table, Library& library) {
  if (!table.has("outer"))
    throw table.error("material", "is missing. Name a material's folder, or give an outer profile.");
  Material material;
  const fs::path outer_file = *table.path("outer"), layer_file = table.path("layer").value_or("");
  material.outer = read_wall(table, "outer");
  if (!layer_file.empty()) material.layer = read_wall(table, "layer");
  material.wall_mm = material.outer.max_radius_mm() / 15;
  const auto map = [&](const char* key, Image& image, float absent) {
    const Texture texture = read_texture(table, key, library);
    if (texture && material.layer.empty()) {
      if (material.outer.points().back().x == 0)
        throw table.error(key, "has no layer to colour. Add layer = \"PROFILE.csv\".");
      material.layer = material.outer;  // which stands for a layer that follows it at the depth of the wall
    }
    image = texture ? *texture.image : Image(1, 1, vec3(absent));
    return texture;
  };
  const Texture diffuse = map("diffuse", material.diffuse, 0),
                transmission = map("transmission", material.transmission, 1);
  const Texture reflection = map("reflection", material.reflection, 1);
  Vessel vessel = vessel_of(std::move(material));
  vessel.outer_file = outer_file, vessel.layer_file = layer_file;
  vessel.diffuse_file = diffuse, vessel.transmission_file = transmission, vessel.reflection_file = reflection;
  return vessel;
}

Vessel read_vessel(const Toml& table, Library& library) {
  const auto folder = table.path("material");
  if (folder && !library.vessels.contains(*folder)) {
    library.vessels[*folder] =
        at_key(table, "material", [&] { return vessel_of(read_material_without_maps(*folder), *folder); });
  }
  Vessel vessel = folder ? library.vessels[*folder] : read_loose_vessel(table, library);
  vessel.placement = read_placement(table);
  read(table, "ior", vessel.ior, 1, 4);
  read(table, "abbe", vessel.abbe, 0, 1000);
  if (vessel.abbe > 0 && vessel.abbe < 5) throw table.error("abbe", "must be 0 (no dispersion) or at least 5.");
  read(table, "roughness", vessel.roughness, 0, 1);
  read(table, "absorption_per_mm", vessel.absorption_per_mm, 0, 1000);
  read(table, "backlight", vessel.backlight, 0, 1);
  if (const auto wall_mm = table.number("wall_mm", 0.01, 0.95 * vessel.material->outer.max_radius_mm()))
    vessel.wall_mm = *wall_mm;
  vessel.fused = table.boolean("fused").value_or(true);
  read(table, "filling", vessel.filling, kFillingNames);
  read(table, "fill", vessel.fill, 0, 1);
  // A wall that leaves no cavity is reported here, where the line is known.
  at_key(table, table.has("wall_mm") ? "wall_mm" : folder ? "material" : "outer", [&] { return shells_of(vessel); });
  return vessel;
}

Object read_object(const Toml& table, Library& library) {
  Object object;
  object.file = table.path("mesh").value_or("");
  if (object.file.empty()) {
    if (!table.has("shape")) throw table.error("shape", "is missing. Choose a shape, or name a file with mesh.");
    read(table, "shape", object.shape, kShapeNames);
    read(table, "size_mm", object.size_mm, 1e-3, kFarMm);
    object.triangles = table.integer("triangles", 12, kMostTriangles).value_or(object.triangles);
    if (object.shape == Shape::kSphere && object.size_mm != vec3(object.size_mm.x)) {
      throw table.error("size_mm", "of a sphere must be one number, its diameter.");
    }
  } else {
    object.shape = Shape::kFile;
  }
  const vec3 size = object.size_mm;
  auto& mesh = library.meshes[fmt::format("{} {} {} {} {} {}", static_cast<int>(object.shape), size.x, size.y, size.z,
                                          object.triangles, object.file)];
  if (!mesh && object.shape == Shape::kFile) {
    mesh = std::make_shared<Mesh>(at_key(table, "mesh", [&] { return read_mesh(object.file); }));
  } else if (!mesh) {
    library.triangles += object.triangles;
    if (library.triangles > kMostTriangles) {
      throw table.error("triangles",
                        fmt::format("takes the generated shapes past {} triangles. Use fewer.", kMostTriangles));
    }
    mesh = std::make_shared<Mesh>(generate_mesh(object.shape, size, object.triangles));
  }
  object.mesh = mesh;
  object.placement = read_placement(table);
  object.surface = read_surface(table, library, {});
  return object;
}

Light read_light(const Toml& table) {
  Light light;
  read(table, "kind", light.kind, kLightNames);
  light.position_mm = table.required(table.triple("position_mm", -kFarMm, kFarMm), "position_mm");
  read(table, "target_mm", light.target_mm);
  if (light.kind != LightKind::kPoint && light.position_mm == light.target_mm) {
    throw table.error("target_mm", "is the light's own position. Give a point for it to shine towards.");
  }
  read(table, "colour", light.colour, 0, kBrightest);
  read(table, "strength", light.strength, 0, kBrightest);
  if (light.kind == LightKind::kPoint || light.kind == LightKind::kSpot)
    read(table, "radius_mm", light.radius_mm, 0, kFarMm);
  if (light.kind == LightKind::kSpot) {
    light.angle_deg = 45;
    read(table, "angle_deg", light.angle_deg, 0.1, 180);
    read(table, "softness", light.softness, 0, 1);
  }
  if (light.kind == LightKind::kDistant) read(table, "angle_deg", light.angle_deg, 0, 90);
  if (light.kind == LightKind::kArea) read(table, "size_mm", light.size_mm, 1e-2, kFarMm);
  read(table, "orbit_deg_per_s", light.orbit_deg_per_s, -3600, 3600);
  read(table, "bob_mm", light.bob_mm, 0, kFarMm);
  return light;
}

Floor read_floor(const Toml& table, Library& library, Floor floor) {
  read(table, "low_mm", floor.low_mm, -kFarMm, kFarMm);
  read(table, "high_mm", floor.high_mm, -kFarMm, kFarMm);
  if (floor.low_mm.x >= floor.high_mm.x || floor.low_mm.y >= floor.high_mm.y) {
    throw table.error("high_mm", "must be above low_mm in both x and z.");
  }
  floor.surface = read_surface(table, library, floor.surface);
  if (floor.surface.finish == Finish::kGlass)
    throw table.error("finish", "cannot be glass. Use a glass box as an object.");
  return floor;
}

void read_environment(const Toml& table, Library& library, Environment& environment) {
  environment.picture = read_texture(table, "picture", library);
  if (const auto colour = table.triple("colour", 0, kBrightest))
    environment.zenith = environment.horizon = environment.ground = *colour;
  read(table, "zenith", environment.zenith, 0, kBrightest);
  read(table, "horizon", environment.horizon, 0, kBrightest);
  read(table, "ground", environment.ground, 0, kBrightest);
  read(table, "strength", environment.strength, 0, kBrightest);
  read(table, "rotation_deg", environment.rotation_deg, -3600, 3600);
}

void read_camera(const Toml& table, View& view) {
  read(table, "position_mm", view.position_mm);
  read(table, "target_mm", view.target_mm);
  if (view.position_mm == view.target_mm)
    throw table.error("target_mm", "is the camera's own position. Give a point to look at.");
  read(table, "up", view.up);
  if (glm::length(view.up) == 0) throw table.error("up", "must be a direction, such as [0, 1, 0].");
  read(table, "fov_deg", view.fov_deg, 0.01, 170);
  read(table, "aperture_mm", view.aperture_mm, 0, 1e4);
  read(table, "focus_mm", view.focus_mm, 0, kFarMm);
  read(table, "exposure_ev", view.exposure_ev, -40, 40);
}

/// Adds the item, or with `repeat` a grid of them that starts there. `move(item, offset_mm, tint)` alters a copy.
template <class Item, class Move>
void add_repeated(const Toml& table, const Item& item, size_t most, std::vector<Item>& items, const Move& move) {
  const dvec3 counts = table.has("repeat") ? dvec3(glm::floor(*table.triple("repeat", 1, 1e6))) : dvec3(1);
  if (counts.x * counts.y * counts.z > static_cast<double>(most - items.size())) {
    throw table.error("repeat", fmt::format("takes the scene past its limit of {} of these. Use fewer.", most));
  }
  const vec3 step_mm =
      table.has("repeat") ? table.required(table.triple("step_mm", -kFarMm, kFarMm), "step_mm") : dvec3(0);
  const bool rainbow = table.boolean("rainbow").value_or(false);
  const glm::ivec3 n(counts);
  for (int i = 0; i < n.x * n.y * n.z; ++i) {
    // Steps of the golden angle keep neighbours apart in hue.
    const vec3 tint = rainbow ? hue(0.381966F * static_cast<float>(i)) : vec3(1);
    const glm::ivec3 cell(i % n.x, i / n.x % n.y, i / (n.x * n.y));
    move(items.emplace_back(item), step_mm * vec3(cell), tint);
  }
}

Scene read_scene(const Toml& file, std::optional<ivec2> size) {
  check_format_version(file, kSceneFormat);
  Library library;
  Scene scene;
  for (const Toml& table : file.tables("vessel")) {
    add_repeated(table, read_vessel(table, library), kMostVessels, scene.vessels,
                 [](Vessel& vessel, vec3 offset_mm, vec3) { vessel.placement.position_mm += offset_mm; });
  }
  for (const Toml& table : file.tables("object")) {
    add_repeated(table, read_object(table, library), kMostObjects, scene.objects,
                 [](Object& object, vec3 offset_mm, vec3 tint) {
                   object.placement.position_mm += offset_mm, object.surface.colour *= tint;
                 });
  }
  vec2 own_size = scene.camera.size;
  read(file.table("camera"), "size", own_size, 1, 16384);
  scene.camera.size = size.value_or(own_size);
  scene.camera = in_studio(scene, "lightbox").camera;
  if (const auto studio = file.choice("studio", studio_names())) scene = in_studio(scene, studio_names()[*studio]);
  for (const Toml& table : file.tables("light")) {
    add_repeated(table, read_light(table), kMostLights, scene.lights, [](Light& light, vec3 offset_mm, vec3 tint) {
      light.position_mm += offset_mm, light.colour *= tint;
      if (light.position_mm == light.target_mm) light.target_mm.y -= 1;
    });
  }
  if (file.has("floor")) scene.floor = read_floor(file.table("floor"), library, scene.floor.value_or(Floor{}));
  read_environment(file.table("environment"), library, scene.environment);
  read_camera(file.table("camera"), scene.camera);
  file.reject_unknown_keys();
  return scene;
}

}  // namespace

Scene parse_scene(std::string_view text, const fs::path& file) {
  Scene scene = read_scene(Toml::parse(text, file), {});
  read_maps(scene, {});
  return scene;
}

Scene load_scene(const fs::path& material_or_scene, const SceneOverrides& overrides) {
  fs::path path = material_or_scene;
  if (!fs::exists(path)) {
    throw Error("{}: there is no such file or folder. Name a material's folder or a scene file.", path);
  }
  if (path.filename() == "material.toml") path = fs::absolute(path).parent_path();
  const bool alone = fs::is_directory(path);
  if (!alone && (is_image_file(path) || is_mesh_file(path))) {
    throw Error("{}: is neither a material nor a scene file. Name one of those: a scene file can use this one.", path);
  }
  if (const auto inside = materials_in(path); !inside.empty() && !is_material(path)) {
    throw Error("{}: is a folder of materials. Name one of them, such as {}.", path, inside.front());
  }
  Scene scene = alone ? Scene{.vessels = {vessel_of(read_material_without_maps(path), path)}}
                      : read_scene(Toml::read(path), overrides.size);
  scene.camera.size = overrides.size.value_or(scene.camera.size);
  if (alone || !overrides.studio.empty()) {
    scene = in_studio(std::move(scene), overrides.studio.empty() ? studio_names().front() : overrides.studio);
  }
  scene.camera.exposure_ev += static_cast<float>(overrides.exposure_ev);
  read_maps(scene, overrides.map_side);
  return scene;
}

}  // namespace milkink
