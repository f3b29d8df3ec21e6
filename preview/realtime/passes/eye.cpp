#include "preview/realtime/passes/eye.h"

#include <glm/matrix.hpp>

#include "preview/offline/sampler.h"

namespace milkink {

mat4 Eye::clip_from_world() const {
  // The far plane is at infinity.
  const vec2 scale = 2.0F / vec2(lens), shift = scale * vec2(lens.z, lens.w) + 1.0F;
  const mat4 projection(scale.x, 0, 0, 0, 0, scale.y, 0, 0, shift.x, shift.y, -1, -1, 0, 0, -2 * near_mm, 0);
  mat4 view(glm::transpose(axes));
  view[3] = vec4(-position_mm * axes, 1);
  return projection * view;
}

vec3 Eye::ray_at(vec2 share) const { return axes * vec3(vec2(lens) * share + vec2(lens.z, lens.w), -1); }

bool Eye::is_mirrored() const { return glm::determinant(axes) < 0; }

float Eye::pixels_across(const Bounds& box) const {
  const vec3 centre = (box.centre() - position_mm) * axes;
  const float radius = box.radius();
  for (int axis = 0; axis < 2; ++axis) {
    const float low = lens[axis + 2], high = low + lens[axis];
    if (centre[axis] + low * centre.z < -radius * std::hypot(1.0F, low)) return 0;
    if (centre[axis] + high * centre.z > radius * std::hypot(1.0F, high)) return 0;
  }
  return 2 * radius / (std::max(glm::length(centre) - radius, 0.1F * radius) * pixel_angle());
}

Eye eye_of(const View& camera, ivec2 size, int pass) {
  const mat3 frame = frame_towards(camera.position_mm, camera.target_mm, camera.up);
  const float distance_mm = glm::distance(camera.position_mm, camera.target_mm);
  const vec2 extent = 2 * std::tan(radians(camera.fov_deg) / 2) * vec2(size) / static_cast<float>(size.y);
  const vec2 on_lens = spread_on_disc(pass, 1) * camera.aperture_mm / 2.0F;
  const vec2 corner = extent * ((spread_point(pass, 0) - 0.5F) / vec2(size) - 0.5F) -
                      on_lens / (camera.focus_mm > 0 ? camera.focus_mm : distance_mm);
  return {.position_mm = camera.position_mm + frame * vec3(on_lens, 0),
          .axes = {frame[0], frame[1], -frame[2]},
          .lens = {extent, corner},
          .size = size,
          .near_mm = distance_mm / 100};
}

Eye cube_face_eye(vec3 centre_mm, int face, int side, float near_mm) {
  vec3 forwards(0);
  forwards[face / 2] = face % 2 == 0 ? 1 : -1;
  const vec3 up = face / 2 == 1 ? vec3(0, 0, forwards.y) : vec3(0, -1, 0);  // as OpenGL lays the faces out
  return {.position_mm = centre_mm,
          .axes = {glm::cross(forwards, up), up, -forwards},
          .size = ivec2(side),
          .near_mm = near_mm};
}

Eye mirrored_in_floor(Eye eye) {
  eye.position_mm.y *= -1;
  for (int i = 0; i < 3; ++i) eye.axes[i].y *= -1;
  return eye;
}

void set_eye(const gl::Program& program, const Eye& eye, int pass) {
  const vec2 step = vec2(eye.lens) / vec2(eye.size);
  program.set("u_eye", eye.position_mm)
      .set("u_clip_from_world", eye.clip_from_world())
      .set("u_ray_from_pixel", mat3(eye.axes[0] * step.x, eye.axes[1] * step.y, eye.ray_at(vec2(0))))
      .set("u_pixel_angle", eye.pixel_angle())
      .set("u_mirrored", eye.is_mirrored() ? 1 : 0)
      .set("u_pass", pass);
}

vec2 spread_point(int i, int stream) {
  const SobolPoint point = sobol_point(std::max(i - 1, 0), 0);
  return i == 0 ? vec2(0.5F) : vec2(point[2 * stream], point[2 * stream + 1]);
}

vec2 spread_on_disc(int i, int stream) { return on_disc(spread_point(i, stream)); }

}  // namespace milkink
