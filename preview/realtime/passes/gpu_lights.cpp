#include "preview/realtime/passes/gpu_lights.h"

#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>

#include "preview/realtime/gl/context.h"

namespace milkink {
namespace {

constexpr int kMostLayers = 768, kLeastSide = 16, kFloorSamples = 32;
constexpr float kMm2PerM2 = 1e6F;

/// A row of the table.
enum Column {
  kPlace,   // where it is in this pass, and 1; or the direction to a distant light, and 0
  kPower,   // irradiance at 1 mm; and a shadow texel's size at 1 mm
  kAxis,    // the way it shines; and 1 for an area
  kCone,    // the cosines between which a spot fades; its first shadow map, and how many it has
  kCentre,  // its centre, and half its width (a distant light's at 1 mm)
  kAcross,  // an area's first side, and half its height
  kShadow,  // four columns: the shadow map's matrix
  kColumns = kShadow + 4
};

void describe(const Light& light, int pass, vec4* row) {
  const mat3 frame = frame_towards(light.position_mm, light.target_mm);
  const bool distant = light.kind == LightKind::kDistant, area = light.kind == LightKind::kArea;
  const vec2 half =
      area ? light.size_mm / 2.0F : vec2(distant ? std::tan(radians(light.angle_deg) / 2) : light.radius_mm);
  const vec2 offset = half * (area ? 2.0F * spread_point(pass, 2) - 1.0F : spread_on_disc(pass, 2));
  const vec3 centre = distant ? -frame[2] : light.position_mm, place = centre + frame * vec3(offset, 0);
  const float gain = distant ? 1 : area ? light.size_mm.x * light.size_mm.y : kMm2PerM2;
  const float cone = radians(light.angle_deg) / 2, outer = std::cos(cone);
  const vec2 fade(outer, std::max(std::cos(cone * (1 - light.softness)), outer + 1e-6F));
  row[kPlace] = distant ? vec4(glm::normalize(place), 0) : vec4(place, 1);
  row[kPower] = vec4(light.colour * (light.strength * gain), 0);
  row[kAxis] = vec4(frame[2], area ? 1 : 0);
  row[kCone] = vec4(light.kind == LightKind::kSpot ? fade : vec2(-3, -2), 0, 0);
  row[kCentre] = vec4(centre, half.x);
  row[kAcross] = vec4(frame[0], half.y);
}

/// A light that stands among the things needs six maps. It is judged by its centre, so that every pass agrees.
int maps_needed(const vec4* row, const Bounds& casters) {
  const float clear_mm = 1.1F * casters.radius() + std::hypot(row[kCentre].w, row[kAcross].w);
  return row[kPlace].w > 0 && glm::distance(vec3(row[kCentre]), casters.centre()) < clear_mm ? 6 : 1;
}

/// Fits the light's view tightly round the casters. Positions are taken from the light. Returns the view's width at
/// 1 mm.
float aim(vec4* row, const Bounds& casters, mat4& clip) {
  const bool local = row[kPlace].w > 0;
  const vec3 origin = vec3(row[kPlace]) * row[kPlace].w;
  if (row[kCone].w > 1) {
    clip = glm::perspective(radians(90.0F), 1.0F, casters.radius() / 200, 3 * casters.radius() + row[kCentre].w * 4);
    clip[2] *= -1;  // it looks along +z
    return 2;
  }
  mat3 axes = frame_towards(origin, local ? casters.centre() : -vec3(row[kPlace]));
  axes[2] *= -1;
  Bounds seen;
  for (const vec3 corner : casters.corners()) {
    const vec3 p = (corner - origin) * axes;
    seen.add({vec2(p) / (local ? -p.z : 1), -p.z});
  }
  const vec3 margin = 0.02F * (seen.high - seen.low) + 1e-6F, low = seen.low - margin, high = seen.high + margin;
  const float near = std::max(low.z, seen.low.z / 2);
  clip = (local ? glm::frustum(low.x * near, high.x * near, low.y * near, high.y * near, near, high.z)
                : glm::ortho(low.x, high.x, low.y, high.y, low.z, high.z)) *
         mat4(glm::transpose(axes));
  return std::max(high.x - low.x, high.y - low.y);
}

/// Turns the axis of that face into +z, as `unshadowed` does.
mat4 face_from_light(int face) {
  mat3 turn(0);
  const int axis = face / 2;
  turn[(axis + 1) % 3].x = turn[(axis + 2) % 3].y = 1;
  turn[axis].z = face % 2 == 0 ? 1 : -1;
  return {turn};
}

void draw_casters(const Stage& stage, const vec4* row, const mat4& clip, int face, const gl::Program& program) {
  const vec3 origin = vec3(row[kPlace]) * row[kPlace].w;
  const mat4 turn = row[kCone].w > 1 ? face_from_light(face) : mat4(1);
  program.set("u_clip_from_world", glm::translate(clip * turn, -origin));
  for (const Thing& thing : stage.things()) {
    const vec3 at = mat3(turn) * (thing.bounds.centre() - origin);
    const float radius = thing.bounds.radius();
    if (row[kCone].w > 1 && std::max(std::abs(at.x), std::abs(at.y)) > at.z + 1.42F * radius) continue;
    program.set("u_world_from_local", thing.world_from_local);
    const float texel_mm = row[kPower].w * (row[kPlace].w > 0 ? glm::length(at) : 1);
    thing.mesh->draw(radius / texel_mm);
  }
}

vec3 level_irradiance(const vec4* row, vec3 point) {
  const vec3 to = vec3(row[kPlace]) - point * row[kPlace].w;
  const float mm2 = std::max(glm::dot(to, to), 1.0F);
  const vec3 to_light = to / std::sqrt(mm2);
  const float off_axis = -glm::dot(to_light, vec3(row[kAxis]));
  return vec3(row[kPower]) / mm2 * std::max(to_light.y, 0.0F) * glm::smoothstep(row[kCone].x, row[kCone].y, off_axis) *
         (row[kAxis].w > 0 ? std::max(off_axis, 0.0F) : 1);
}

}  // namespace

void GpuLights::place(const Stage& stage, int pass, int side, size_t bytes, gl::Programs& programs) {
  const std::vector<Light>& lights = stage.scene().lights;
  count_ = static_cast<int>(lights.size());
  table_ = Grid<vec4>(kColumns, std::max(count_, 1));
  layers_ = 0;
  have_size_ = have_area_ = have_cubes_ = false;
  on_floor_ = {};
  const int most_layers = std::min(kMostLayers, gl::limit(GL_MAX_ARRAY_TEXTURE_LAYERS));
  for (int i = 0; i < count_; ++i) {
    vec4* row = &table_(0, i);
    describe(lights[i], pass, row);
    for (int k = 0; k < kFloorSamples; ++k) {
      const vec2 off = 1.5F * stage.bounds().radius() * spread_on_disc(k, 0);
      const vec3 point = stage.bounds().centre() * vec3(1, 0, 1) + vec3(off.x, 0, off.y);
      on_floor_ += level_irradiance(row, point) / static_cast<float>(kFloorSamples);
    }
    const int maps = maps_needed(row, stage.bounds());
    have_size_ |= row[kCentre].w > 0;
    have_area_ |= row[kAxis].w > 0;
    // So that a light which moves in among the things does not call for other shaders.
    have_cubes_ |= maps > 1 || is_moving(lights[i]);
    if (stage.things().empty() || layers_ + maps > most_layers) continue;
    row[kCone].z = static_cast<float>(layers_);
    row[kCone].w = static_cast<float>(maps);
    layers_ += maps;
  }

  // Many lights share the texels that four would have.
  bytes = std::min(bytes, 16 * square<size_t>(side));
  while (side > kLeastSide && 4 * square<size_t>(side) * layers_ > bytes) side /= 2;
  shadows_.reshape({.size = ivec2(layers_ > 0 ? side : 1),
                    .format = GL_DEPTH_COMPONENT32F,
                    .filter = gl::Filter::kShadow,
                    .target = GL_TEXTURE_2D_ARRAY,
                    .layers = std::max(layers_, 1)});
  const gl::Program& program = programs.use("mesh.vert", "depth.frag", "BARE");
  const gl::Enabled offset(GL_POLYGON_OFFSET_FILL);
  glPolygonOffset(1, 4);
  for (int i = 0; i < count_; ++i) {
    vec4* row = &table_(0, i);
    if (row[kCone].w == 0) continue;
    mat4 clip;
    row[kPower].w = aim(row, stage.bounds(), clip) / static_cast<float>(side);
    for (int k = 0; k < 4; ++k) row[kShadow + k] = clip[k];
    for (int face = 0; face < static_cast<int>(row[kCone].w); ++face) {
      framebuffer_.draw_into({}, {&shadows_, static_cast<int>(row[kCone].z) + face});
      gl::clear({});
      draw_casters(stage, row, clip, face, program);
    }
  }
  table_texture_.reshape({.size = table_.size(), .format = GL_RGBA32F, .filter = gl::Filter::kNearest});
  table_texture_.upload(table_.pixels.data(), 4);
}

std::string GpuLights::defines() const {
  return fmt::format("{}{}{}{}{}", count_ > 0 ? " LIGHTS" : "", layers_ > 0 ? " SHADOWS" : "",
                     have_cubes_ ? " SHADOW_CUBES" : "", have_size_ ? " SIZED_LIGHTS" : "",
                     have_area_ ? " AREA_LIGHTS" : "");
}

void GpuLights::set(const gl::Program& program) const {
  program.set("u_lights", table_texture_).set("u_shadows", shadows_).set("u_light_count", count_);
}

}  // namespace milkink
