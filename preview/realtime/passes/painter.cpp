#include "preview/realtime/passes/painter.h"

#include <glm/matrix.hpp>

namespace milkink {
namespace {

constexpr int kQuickBounces = 10, kBounces = 24;
/// In a cube map, smaller things are not worth a call to the driver.
constexpr float kFewestPixels = 1;
/// The pixels times lights of one band: a fraction of a second on the slowest cards. A pixel's other work counts as
/// a few more lights.
constexpr double kBandWork = 5e7, kLightsAPixel = 16;

const char* word(bool wanted, const char* define) { return wanted ? define : ""; }

std::string defines_of(const Surface& surface) {
  return fmt::format("FINISH={} {} {}", static_cast<int>(surface.finish), word(!!surface.texture, "TEXTURE"),
                     word(!!surface.specular_map, "SPECULAR_MAP"));
}

std::string defines_of(const Vessel& vessel, const Shells& shells) {
  return fmt::format("{} {} {} {} {} {} {} {}", word(!shells.layer.empty(), "LAYER"), word(shells.fused, "FUSED"),
                     word(vessel.material->opaque, "OPAQUE"), word(vessel.filling != Filling::kEmpty, "LIQUID"),
                     word(is_opaque(vessel.filling), "OPAQUE_LIQUID"), word(alpha_of(vessel.roughness) > 0, "ROUGH"),
                     word(vessel.absorption_per_mm != vec3(0), "ABSORBS"), word(vessel.abbe > 0, "DISPERSES"));
}

bool is_mirror(const Surface& surface) { return surface.finish == Finish::kGlossy || surface.finish == Finish::kMetal; }

void set_maps(const gl::Program& program, const Stage& stage, const Thing& thing, float pixels) {
  const Material& material = *thing.vessel->material;
  const auto set = [&](const char* name, const Image& map) {
    stage.texture(map).use_level(2 * pixels);  // about the vessel's girth
    program.set(name, stage.texture(map));
  };
  set("u_diffuse", material.diffuse);
  set("u_transmission", material.transmission);
  set("u_reflection", material.reflection);
  program.set("u_map_v", thing.shape->shells.map_v).set("u_world_from_local", thing.world_from_local);
}

}  // namespace

const Image& map_of(const Vessel& vessel, Show map) {
  const Material& material = *vessel.material;
  return map == Show::kDiffuse        ? material.diffuse
         : map == Show::kTransmission ? material.transmission
                                      : material.reflection;
}

const gl::Texture& Painter::depth(ivec2 size) {
  gl::Texture& depth = scratch_[{size.x, size.y}].depth;
  depth.reshape({.size = size, .format = GL_DEPTH_COMPONENT32F, .filter = gl::Filter::kNearest});
  return depth;
}

const gl::Program& Painter::use(const Painting& painting, const char* vertex, const char* fragment,
                                const std::string& defines) {
  if (std::string variant = fragment + defines; variant != in_use_) {
    in_use_ = std::move(variant);
  } else {
    return *program_;
  }
  const Scene& scene = lit_.stage.scene();
  const gl::Program& program = lit_.programs.use(
      vertex, fragment, defines + lit_.lights.defines() + word(!!scene.environment.picture, " SKY_PICTURE"));
  set_eye(program, painting.eye, painting.pass);
  lit_.sky.set(program);
  lit_.lights.set(program);
  lit_.photons.set_floor(program);
  lit_.photons.set_objects(program);
  program.set("u_open", painting.occlusion != nullptr ? *painting.occlusion : open_);
  program.set("u_floor", scene.floor ? vec4(scene.floor->low_mm, scene.floor->high_mm) : vec4(1, 1, 0, 0));
  program.set("u_floor_glow", lit_.stage.floor_albedo() * (lit_.sky.irradiance_from_above() + lit_.lights.on_floor()));
  program.set("u_brightest", painting.brightest * std::exp2(-scene.camera.exposure_ev));
  program_ = &program;
  return program;
}

void Painter::set_surface(const gl::Program& program, const Surface& surface) const {
  program.set("u_colour", surface.colour).set("u_tiles", surface.tiles).set("u_alpha", alpha_of(surface.roughness));
  program.set("u_ior", surface.ior).set("u_reflectance", surface.reflectance);
  if (surface.texture) program.set("u_texture", lit_.stage.texture(*surface.texture.image));
  if (surface.normal_map) program.set("u_normal_map", lit_.stage.texture(*surface.normal_map.image));
  if (surface.specular_map) program.set("u_specular_map", lit_.stage.texture(*surface.specular_map.image));
}

void Painter::draw_object(const Painting& painting, int index, float pixels) {
  const Thing& thing = lit_.stage.things()[index];
  const Surface& surface = thing.object->surface;
  const gl::Program& program =
      use(painting, "mesh.vert", "object.frag", defines_of(surface) + word(!!surface.normal_map, " NORMAL_MAP"));
  set_surface(program, surface);
  if (lit_.cubes.has_map(index)) lit_.cubes.set(program, index);
  std::optional<gl::Enabled> above_floor;
  if (painting.eye.is_mirrored()) above_floor.emplace(GL_CLIP_DISTANCE0);
  thing.draw(program, painting.eye, pixels);
}

void Painter::draw_vessel(const Painting& painting, int index, float pixels) {
  const Scene& scene = lit_.stage.scene();
  const Thing& thing = lit_.stage.things()[index];
  const Vessel& vessel = *thing.vessel;
  const GpuVessel& shape = *thing.shape;
  const Surface floor = scene.floor ? scene.floor->surface : Surface();
  const bool traced = painting.glass == GlassMode::kTraced;
  const std::string defines = defines_of(vessel, shape.shells);
  const gl::Program& program =
      traced ? use(painting, "mesh.vert", "vessel_traced.frag",
                   fmt::format("BARE {} {} {}", defines, defines_of(floor), word(lit_.cubes.has_map(index), "CUBE")))
             : use(painting, "mesh.vert", "vessel_cube.frag", defines);
  set_maps(program, lit_.stage, thing, pixels);
  lit_.photons.set_layer(program, index);
  if (lit_.cubes.has_map(index)) lit_.cubes.set(program, index);
  program.set("u_local_from_world", glm::inverse(thing.world_from_local))
      .set("u_glass_ior", vessel.ior)
      .set("u_glass_alpha", alpha_of(vessel.roughness))
      .set("u_backlight", vessel.backlight)
      .set("u_level_mm", shape.shells.level_mm)
      .set("u_liquid_ior", liquid_ior(vessel.filling))
      .set("u_liquid_reflectance", liquid_reflectance(vessel.filling));
  if (!traced) {
    shape.skin.draw(pixels);
    return;
  }

  const float half_height = (shape.lathe.top_mm() - shape.lathe.bottom_mm()) / 2;
  set_surface(program, floor);
  program.set("u_lathe", shape.spans)
      .set("u_first_leaf", shape.first_leaf)
      .set("u_lip_v", shape.shells.lip_v)
      .set("u_sphere", vec4(0, shape.lathe.top_mm() - half_height, 0, std::hypot(half_height, shape.lathe.radius_mm())))
      .set("u_clearance_mm", shape.lathe.clearance_mm())
      .set("u_bounces", painting.pass == 0 ? kQuickBounces : kBounces)
      .set("u_absorption_per_mm", vessel.absorption_per_mm * vessel.placement.scale)
      .set("u_light_on_liquid", 0.4F * lit_.lights.on_floor())
      .set("u_iors", vec3(ior_at(vessel, 0.615F), ior_at(vessel, 0.545F), ior_at(vessel, 0.475F)))
      .set("u_colours", painting.pass == 0 ? 1 : 3);
  // The hull's far side is there even when the eye is inside it.
  const Culling culling(painting.eye, true);
  shape.hull.draw();
}

void Painter::draw_things(const Painting& painting) {
  in_use_.clear();
  const std::vector<Thing>& things = lit_.stage.things();
  for (int i = 0; i < std::ssize(things); ++i) {
    const float pixels = painting.eye.pixels_across(things[i].bounds);
    if (lit_.cubes.share_a_map(painting.without, i) || pixels < kFewestPixels) continue;
    things[i].vessel != nullptr ? draw_vessel(painting, i, pixels) : draw_object(painting, i, pixels);
  }
}

void Painter::draw_floor(const Painting& painting, const gl::Texture* mirror) {
  const Surface& surface = lit_.stage.scene().floor->surface;
  const gl::Program& program =
      use(painting, "mesh.vert", "floor.frag",
          fmt::format("{} {} {} {}", defines_of(surface), word(!!surface.normal_map, "NORMAL_MAP"),
                      word(mirror != nullptr, "MIRROR"), word(alpha_of(surface.roughness) > 0, "ROUGH")));
  set_surface(program, surface);
  program.set("u_open_sky", lit_.sky.irradiance_from_above());
  if (mirror != nullptr) program.set("u_mirror", *mirror);
  lit_.stage.draw_floor(program);
}

void Painter::draw_lamps(const Painting& painting) {
  for (const Light& light : lit_.stage.scene().lights) {
    const bool area = light.kind == LightKind::kArea;
    const vec2 size_mm = area ? light.size_mm : vec2(2 * light.radius_mm);
    const vec3 centre = light.position_mm, reach(std::max(size_mm.x, size_mm.y) / 2);
    if (light.kind == LightKind::kDistant || reach.x == 0 ||
        painting.eye.pixels_across({centre - reach, centre + reach}) == 0) {
      continue;
    }
    const mat3 aim = frame_towards(centre, light.target_mm), facing = frame_towards(centre, painting.eye.position_mm);
    const float off_axis = glm::dot(aim[2], facing[2]);
    const float share = light.kind == LightKind::kSpot ? spot_falloff(light, off_axis) : 1;
    if (area ? off_axis <= 0 : share == 0) continue;
    const float gain = area ? 1 : share / static_cast<float>(kPi * square(light.radius_mm / 1000));
    const gl::Program& program = use(painting, "mesh.vert", "lamp.frag", "");
    program.set("u_radiance", light.colour * (light.strength * gain)).set("u_round", area ? 0 : 1);
    const mat3& axes = area ? aim : facing;
    const vec3 across = axes[0] * size_mm.x, up = axes[1] * size_mm.y;
    lit_.stage.draw_rectangle(program, centre - (across + up) / 2.0F, across, up);
  }
}

void Painter::draw_sky(const Painting& painting) {
  use(painting, "screen.vert", "sky.frag", "");
  lit_.programs.cover_viewport();
}

void Painter::draw(const Painting& painting, gl::Attachment target) {
  const std::optional<Floor>& floor = lit_.stage.scene().floor;
  const Eye& eye = painting.eye;
  bool sees_floor = false;
  for (int corner = 0; corner < 4 && floor; ++corner) {
    sees_floor |= eye.ray_at(vec2(corner & 1, corner >> 1)).y * eye.position_mm.y < 0;
  }
  const auto lights = static_cast<double>(lit_.stage.scene().lights.size());
  const int bands = 1 + static_cast<int>((lights + kLightsAPixel) * eye.size.x * eye.size.y / kBandWork);
  const gl::Texture& depth_buffer = depth(eye.size);
  gl::Texture* mirror = nullptr;
  if (sees_floor && is_mirror(floor->surface)) {
    const bool blurs = alpha_of(floor->surface.roughness) > 0;
    mirror = &scratch_[{eye.size.x, eye.size.y}].mirror;
    mirror->reshape({.size = eye.size, .filter = blurs ? gl::Filter::kMipmaps : gl::Filter::kLinear});
    // What is blurred or faint does not need the glass's faintest branch.
    const bool faint = floor->surface.finish == Finish::kGlossy && floor->surface.reflectance < 0.2F;
    const Painting mirrored = {.eye = mirrored_in_floor(eye),
                               .glass = painting.glass,
                               .pass = faint ? 0 : painting.pass,
                               .brightest = blurs ? kBrightestWhenCoarse : painting.brightest};
    framebuffer_.draw_into({mirror}, {&depth_buffer});
    gl::clear({});
    gl::in_bands(eye.size, bands, [&] {
      draw_things(mirrored);
      draw_sky(mirrored);
    });
    if (blurs) mirror->make_mipmaps();
  }
  framebuffer_.draw_into(target, {&depth_buffer});
  gl::clear({});
  gl::in_bands(eye.size, bands, [&] {
    draw_things(painting);
    if (painting.without < 0) draw_lamps(painting);  // reflections have their highlights instead
    if (sees_floor) draw_floor(painting, mirror);
    draw_sky(painting);
  });
}

void Painter::draw_map(const Eye& eye, Show map, gl::Attachment target) {
  framebuffer_.draw_into(target, {&depth(eye.size)});
  gl::clear(vec4(0.02F));
  const gl::Program& program = lit_.programs.use("mesh.vert", "vessel_map.frag");
  set_eye(program, eye, 0);
  for (const Thing& thing : lit_.stage.things()) {
    if (thing.vessel == nullptr) break;
    set_maps(program, lit_.stage, thing, eye.pixels_across(thing.bounds));
    program.set("u_shown", lit_.stage.texture(map_of(*thing.vessel, map)));
    thing.mesh->draw();
  }
}

}  // namespace milkink
