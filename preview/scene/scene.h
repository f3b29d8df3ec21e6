#pragma once

// The one description that both renderers take. Right-handed, Y up, in millimetres, with light in watts and metres.
// docs/scenes.md describes its file. Copies are cheap: maps and meshes are shared, and never change.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/formats/material.h"

namespace milkink {

/// Scaled, then turned about X, Z and Y in that order, then moved.
struct Placement {
  vec3 position_mm{0};
  vec3 rotation_deg{0};
  float scale = 1;
};
mat3 rotation_of(const Placement& placement);

/// A picture, or none. `source` is its file, or "builtin:NAME".
struct Texture {
  std::string source;
  std::shared_ptr<const Image> image;

  explicit operator bool() const { return image != nullptr; }
};

enum class Filling { kEmpty, kWater, kMilk, kInk };

struct Vessel {
  /// `ior` and `backlight` below are used in place of the material's. With no layer profile it is plain glass.
  std::shared_ptr<const Material> material;
  /// The folder that the material was read from. Or else the files that it was put together from, if any.
  fs::path folder, outer_file, layer_file;
  Texture diffuse_file, transmission_file, reflection_file;

  Placement placement;
  float ior = 1.5F;
  /// The Abbe number of the glass: about 59 for soda-lime and 33 for lead crystal. 0 is no dispersion.
  float abbe = 0;
  /// Of the outer wall, from 0 (polished) to 1. Its square is GGX's alpha.
  float roughness = 0;
  vec3 absorption_per_mm{0};
  float backlight = 0.3F;
  /// Moves the layer to this depth under the outer wall.
  std::optional<float> wall_mm;
  /// The layer is the wall's inner face. Otherwise it is a free sheet just inside the cavity.
  bool fused = true;
  Filling filling = Filling::kEmpty;
  /// The liquid's level, as a share of the cavity's height.
  float fill = 0.85F;
};
/// A vessel at the origin, with the material's own settings.
Vessel vessel_of(Material material, const fs::path& folder = {});

/// The index of its glass at a wavelength, by Cauchy's law through the Abbe number.
float ior_at(const Vessel& vessel, float wavelength_um);

/// GGX's alpha. A surface that is nearly polished counts as a mirror.
constexpr float alpha_of(float roughness) { return roughness < 0.03F ? 0 : roughness * roughness; }

/// Glossy is a matte colour under a clear coat.
enum class Finish { kMatte, kGlossy, kMetal, kGlass };

struct Surface {
  Finish finish = Finish::kMatte;
  /// The albedo; a metal's reflectance head-on; or what glass lets through at each face. `texture` multiplies it.
  vec3 colour{0.7F};
  /// From 0 (a mirror) to 1. Its square is GGX's alpha.
  float roughness = 0;
  float ior = 1.5F;
  /// Where above 0, a coat reflects this much head-on, whatever its index: a polished or mirrored floor.
  float reflectance = 0;
  /// `normal_map` holds tangent-space normals as (n + 1) / 2, with +Y up the picture. The red of `specular_map`
  /// multiplies the reflection of a coat or a metal.
  Texture texture, normal_map, specular_map;
  /// How many times the pictures repeat over texture coordinates from 0 to 1. Row 0 is at v = 0.
  vec2 tiles{1};
};

/// Triangles, anticlockwise from outside. Every vertex has a normal and texture coordinates.
struct Mesh {
  std::vector<vec3> positions, normals;
  std::vector<vec2> uvs;
  std::vector<glm::uvec3> triangles;
  vec3 low{0}, high{0};
};

enum class Shape { kSphere, kBox, kCylinder, kTorus, kKnot, kFile };

struct Object {
  Shape shape = Shape::kSphere;
  /// A generated shape fills a box of this size about its position. A sphere's three sides are equal.
  vec3 size_mm{100};
  /// About how many triangles a generated shape has.
  int triangles = 4000;
  fs::path file;
  /// In millimetres, before `placement`. Objects that are alike share one. A sphere has one too, for rasterisers.
  std::shared_ptr<const Mesh> mesh;
  Placement placement;
  Surface surface;
};

/// The plane y = 0 from `low_mm` to `high_mm` in (x, z). Its texture coordinates are (x, z) in metres.
struct Floor {
  vec2 low_mm{-1e5F}, high_mm{1e5F};
  Surface surface;
};

enum class LightKind { kPoint, kSpot, kArea, kDistant };

struct Light {
  LightKind kind = LightKind::kPoint;
  /// A spot, area or distant light shines from `position_mm` towards `target_mm`.
  vec3 position_mm{0, 1000, 0}, target_mm{0};
  vec3 colour{1};
  /// Times `colour`: W/sr for a point or a spot, radiance for an area, and W/m² head-on for a distant light.
  float strength = 1;
  /// Of a point or a spot. At 0 its shadows are sharp and no mirror shows it.
  float radius_mm = 0;
  /// The full angle of a spot's cone, or of a distant light's disc.
  float angle_deg = 0;
  /// The share of a spot's half angle over which it fades (see `spot_falloff`).
  float softness = 0.2F;
  /// An area light is a rectangle that shines from one face, with the sides of `frame_towards`. It casts no shadow.
  vec2 size_mm{300};
  /// In the preview it circles the upright line through `target_mm`, and bobs up and down (see `light_at`).
  float orbit_deg_per_s = 0, bob_mm = 0;
};
Light light_at(Light light, double time_s);
/// From 1 inside a spot's cone to 0 outside it.
float spot_falloff(const Light& light, float cos_off_axis);

/// Light from infinitely far: a latitude-longitude picture, or else a sky that blends three colours.
struct Environment {
  Texture picture;
  vec3 zenith{0}, horizon{0}, ground{0};
  float strength = 1;
  float rotation_deg = 0;
};
/// The radiance that arrives from a unit direction. Unturned, the picture's centre lies towards -Z.
vec3 environment_radiance(const Environment& environment, vec3 direction);

/// The unit direction at the picture's u, with that y.
vec3 environment_direction(const Environment& environment, double u, double y);

struct View {
  vec3 position_mm{0, 300, 900}, target_mm{0, 100, 0}, up{0, 1, 0};
  /// From the top of the picture to the bottom.
  float fov_deg = 30;
  /// The lens's diameter, or 0 for a pinhole.
  float aperture_mm = 0;
  /// The depth that is sharp, or 0 for the target's.
  float focus_mm = 0;
  /// Stops of gain before the tone curve. EXR files hold plain radiance.
  float exposure_ev = 0;
  ivec2 size{1280, 720};
};
/// A pixel's width at a distance of 1.
float pixel_angle_of(const View& view);
/// Columns: right, up and forwards, as seen from `from` looking at `to`.
mat3 frame_towards(vec3 from, vec3 to, vec3 up = {0, 1, 0});

struct Scene {
  std::vector<Vessel> vessels;
  std::vector<Object> objects;
  std::optional<Floor> floor;
  std::vector<Light> lights;
  Environment environment;
  View camera;
};

struct Bounds {
  vec3 low{1e30F}, high{-1e30F};

  bool empty() const { return low.x > high.x; }
  vec3 centre() const { return (low + high) / 2.0F; }
  float radius() const { return glm::distance(low, high) / 2; }
  std::vector<vec3> corners() const;
  void add(vec3 point) { low = glm::min(low, point), high = glm::max(high, point); }
  void add(const Bounds& other) { low = glm::min(low, other.low), high = glm::max(high, other.high); }
};
Bounds bounds_of(const Vessel& vessel);
Bounds bounds_of(const Object& object);
/// Of the vessels and objects, or of a small box on the origin if there are none.
Bounds bounds_of(const Scene& scene);

/// How far ambient occlusion reaches unless the user says.
inline float usual_occlusion_mm(const Scene& scene) { return bounds_of(scene).radius() / 2; }

}  // namespace milkink
