#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "core/base/error.h"
#include "core/base/math.h"

namespace milkink {

enum class NamedSpace { kSrgb, kLinear, kAdobeRgb, kDisplayP3, kRec2020, kHlg };

/// The space of a video or a HEIC with those code points of ITU-T H.273. HDR10 is refused.
NamedSpace space_from_tags(const fs::path& path, int primaries, int transfer);

/// Turns a file's samples into linear light with sRGB primaries.
class ColourSpace {
 public:
  /// The space of an ICC profile, or `otherwise` if `icc` holds no RGB profile. Spaces are made once and kept.
  static const ColourSpace& find(std::string_view icc, NamedSpace otherwise);

  /// Converts `count` pixels of `channels` samples each. One or two channels are grey, and alpha is ignored.
  void to_linear(const uint8_t* samples, int channels, int count, vec3* out) const;
  void to_linear(const uint16_t* samples, int channels, int count, vec3* out) const;
  /// These are linear already, so only the primaries change. What is not a number becomes black.
  void to_linear(const float* samples, int channels, int count, vec3* out) const;

 private:
  ColourSpace(std::string_view icc, NamedSpace otherwise);
  template <class T>
  void convert(const T* samples, int channels, int count, vec3* out, const std::vector<vec3>& curves) const;

  std::vector<vec3> curves_8_, curves_16_;
  mat3 srgb_from_primaries_{1};
  bool same_primaries_ = true;
  std::shared_ptr<void> table_transform_;  // only for profiles that are not curves and a matrix
};

}  // namespace milkink
