#pragma once

#include "preview/realtime/gl/program.h"
#include "preview/scene/scene.h"

namespace milkink {

/// Where a picture is seen from: the camera, its image in the floor, or the centre of a cube map.
struct Eye {
  vec3 position_mm{0};
  /// Columns: right, up and backwards. A mirrored eye's are left-handed.
  mat3 axes{1};
  /// The ray of the point p of the picture, from 0 to 1, is `axes * (lens.xy * p + lens.zw, -1)`.
  vec4 lens{2, 2, -1, -1};
  ivec2 size{1};
  float near_mm = 1;

  mat4 clip_from_world() const;
  vec3 ray_at(vec2 share) const;
  float pixel_angle() const { return lens.y / static_cast<float>(size.y); }
  bool is_mirrored() const;
  /// About how many pixels across the box looks, or 0 if it is out of the picture.
  float pixels_across(const Bounds& box) const;
};

/// The camera's eye for one pass. After the first, each is moved within the pixel and across the lens.
Eye eye_of(const View& camera, ivec2 size, int pass = 0);
Eye cube_face_eye(vec3 centre_mm, int face, int side, float near_mm);
Eye mirrored_in_floor(Eye eye);

/// Hides the triangles that face the eye, or those that face away, for the rest of the scope.
struct Culling {
  Culling(const Eye& eye, bool front) { glCullFace(front != eye.is_mirrored() ? GL_FRONT : GL_BACK); }
  gl::Enabled enabled{GL_CULL_FACE};
};

/// Sets the uniforms of eye.glsl.
void set_eye(const gl::Program& program, const Eye& eye, int pass);

/// Point `i` of a sequence that covers the unit square evenly, however early it is cut off. The first is the centre.
/// Different `streams` do not move in step.
vec2 spread_point(int i, int stream);
/// The same, on the unit disc.
vec2 spread_on_disc(int i, int stream);

}  // namespace milkink
