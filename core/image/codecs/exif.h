#pragma once

#include "core/image/codecs/decoder.h"

namespace milkink {

/// Sets the exposure and the focal length, once the size is known. `number(tag)` is 0 for a tag that is absent.
void take_exif_tags(const std::function<double(int tag)>& number, Decoder& decoder);

/// The same and the orientation, from an EXIF block with or without its "Exif" prefix. Returns the colour space that
/// it names: cameras set to Adobe RGB say so nowhere else.
NamedSpace take_exif_block(std::string_view block, Decoder& decoder);

std::optional<double> focal_px_from_35mm(double focal_mm, ivec2 size);

inline std::optional<double> if_positive(double value) { return value > 0 ? std::optional(value) : std::nullopt; }

}  // namespace milkink
