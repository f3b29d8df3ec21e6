#pragma once

#include <cstdint>
#include <span>

#include "core/image/write.h"

namespace milkink {

/// Every picture that we write says so, which is how we know that it is no one's photograph.
constexpr const char* kSoftware = "milkink";

// Each returns a file's bytes. Samples are sRGB, three to a pixel.
std::string encode_exr(const Image& image, const WriteOptions& options);
std::string encode_jpeg(std::span<uint8_t> samples, ivec2 size, const WriteOptions& options);
std::string encode_png(std::span<uint8_t> samples, ivec2 size, const WriteOptions& options);
std::string encode_png(std::span<uint16_t> samples, ivec2 size, const WriteOptions& options);
/// `band(top, end)` gives the samples of those rows.
std::string encode_tiff(const std::function<std::vector<uint16_t>(int, int)>& band, ivec2 size,
                        const WriteOptions& options);

}  // namespace milkink
