#pragma once

#include "preview/scene/scene.h"

namespace milkink {

constexpr std::string_view kBuiltin = "builtin:";

/// Reads a picture, or makes the seamless pattern "builtin:checker", "builtin:swirl", "builtin:scratches" (for a
/// specular map), "builtin:ripples" (a normal map) or "builtin:sunset" (an environment). `is_data` keeps the file's
/// numbers, where colours would be made linear.
Texture load_texture(const std::string& source, bool is_data);

/// A bright colour at a share of the way round the colour wheel.
inline vec3 hue(float turns) {
  return 0.55F + 0.45F * glm::cos(static_cast<float>(kTurn) * (turns - vec3(0, 1, 2) / 3.0F));
}

/// Bilinear, repeating both ways.
inline vec3 sample_tiled(const Image& image, vec2 uv) {
  const vec2 at = glm::fract(uv) * vec2(image.size()) + 0.5F;
  const ivec2 next(at);
  const vec2 f = at - vec2(next);
  const int left = (next.x > 0 ? next.x : image.width) - 1, right = next.x < image.width ? next.x : 0;
  const int top = (next.y > 0 ? next.y : image.height) - 1, bottom = next.y < image.height ? next.y : 0;
  return glm::mix(glm::mix(image(left, top), image(right, top), f.x),
                  glm::mix(image(left, bottom), image(right, bottom), f.x), f.y);
}

}  // namespace milkink
