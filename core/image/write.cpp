#include "core/image/write.h"

#include <array>

#include "core/base/files.h"
#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/image/codecs/decoder.h"
#include "core/image/codecs/encoder.h"
#include "core/image/colour.h"

namespace milkink {
namespace {

// The curve is steep near black, so its table is spaced by square roots and interpolated.
constexpr int kSteps = 2048;

template <class T>
VECTOR_CLONES void look_up(const float* table, const float* linear, int count, T* __restrict out) {
  for (int k = 0; k < count; ++k) {
    const float positive = linear[k] > 0 ? linear[k] : 0, at = std::sqrt(positive < 1 ? positive : 1) * kSteps;
    const int i = static_cast<int>(at);
    out[k] = static_cast<T>(table[i] + (table[i + 1] - table[i]) * (at - static_cast<float>(i)));
  }
}

template <class T>
std::vector<T> srgb_samples(const Image& image, int top, int end) {
  // With a half added, so that samples are rounded.
  static const auto table = [] {
    std::array<float, kSteps + 2> values{};
    for (int i = 0; i < kSteps + 2; ++i)
      values[i] = 0.5F + std::numeric_limits<T>::max() * srgb_from_linear(square(static_cast<float>(i) / kSteps));
    return values;
  }();
  std::vector<T> samples(size_t{3} * image.width * (end - top));
  parallel_for(end - top, [&](int y) {
    T* out = &samples[static_cast<size_t>(y) * image.width * 3];
    look_up(table.data(), reinterpret_cast<const float*>(&image(0, top + y)), 3 * image.width, out);
  });
  return samples;
}

bool is_ours(const fs::path& path) {
  try {
    return open_decoder(path)->software == kSoftware;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::string encode_image(const Image& image, const std::string& extension, const WriteOptions& options) {
  if (extension == ".exr") return encode_exr(image, options);
  if (extension.starts_with(".tif"))
    return encode_tiff([&](int top, int end) { return srgb_samples<uint16_t>(image, top, end); }, image.size(),
                       options);
  const bool png = extension == ".png";
  if (png && options.deep) {
    std::vector<uint16_t> samples = srgb_samples<uint16_t>(image, 0, image.height);
    return encode_png(samples, image.size(), options);
  }
  std::vector<uint8_t> samples = srgb_samples<uint8_t>(image, 0, image.height);
  return png ? encode_png(samples, image.size(), options) : encode_jpeg(samples, image.size(), options);
}

void check_image_destination(const fs::path& path) {
  const std::string extension = extension_of(path);
  const std::array known = {".exr", ".png", ".jpg", ".jpeg", ".tif", ".tiff"};
  if (std::find(known.begin(), known.end(), extension) == known.end()) {
    throw UsageError("{}: end the name with .png, .exr, .jpg or .tif.", path);
  }
  if (!fs::exists(path) || (fs::is_regular_file(path) && fs::is_empty(path))) return;
  if (!is_ours(path)) {
    throw Error("{}: exists and milkink did not make it, so it may be a photograph. Choose another name, or delete it.",
                path);
  }
}

void write_image(const fs::path& path, const Image& image, const WriteOptions& options) {
  check_image_destination(path);
  write_file(path, encode_image(image, extension_of(path), options));
}

}  // namespace milkink
