#include "core/image/write.h"

#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/imageio.h>
#include <lcms2.h>

#include <array>

#include "core/base/files.h"
#include "core/base/parallel.h"
#include "core/image/colour.h"
#include "core/image/opencv.h"

namespace milkink {
namespace {

constexpr double kMostMegapixelsCompressed = 12;
constexpr const char* kSoftware = "milkink";

std::vector<uint16_t> srgb_samples(const Image& image) {
  // The curve is steep near black, so the table is spaced by square roots and interpolated.
  constexpr int kSteps = 2048;
  static const auto table = [] {
    std::array<float, kSteps + 2> values{};
    for (int i = 0; i < kSteps + 2; ++i) values[i] = 65535 * srgb_from_linear(square(static_cast<float>(i) / kSteps));
    return values;
  }();
  std::vector<uint16_t> samples(image.pixels.size() * 3);
  parallel_for(image.height, [&](int y) {
    uint16_t* out = &samples[static_cast<size_t>(y) * image.width * 3];
    for (int x = 0; x < image.width; ++x) {
      for (int c = 0; c < 3; ++c) {
        const float linear = image(x, y)[c];
        const float at = std::sqrt(linear > 0 ? std::min(linear, 1.0F) : 0.0F) * kSteps;
        const int i = static_cast<int>(at);
        *out++ = static_cast<uint16_t>(std::lrint(glm::mix(table[i], table[i + 1], at - static_cast<float>(i))));
      }
    }
  });
  return samples;
}

void attach_srgb_profile(OIIO::ImageSpec& spec) {
  cmsHPROFILE profile = cmsCreate_sRGBProfile();
  cmsUInt32Number size = 0;
  cmsSaveProfileToMem(profile, nullptr, &size);
  std::vector<uint8_t> bytes(size);
  cmsSaveProfileToMem(profile, bytes.data(), &size);
  cmsCloseProfile(profile);
  spec.attribute("ICCProfile", OIIO::TypeDesc(OIIO::TypeDesc::UINT8, static_cast<int>(size)), bytes.data());
}

OIIO::ImageSpec file_spec(ivec2 size, const std::string& extension, const WriteOptions& options) {
  OIIO::ImageSpec spec(size.x, size.y, 3, OIIO::TypeUInt8);
  spec.attribute("Software", kSoftware);
  if (extension == ".exr") {
    spec.set_format(options.deep ? OIIO::TypeFloat : OIIO::TypeHalf);
    spec.attribute("compression", "zip:1");
    for (const auto& [name, value] : options.notes) spec.attribute("milkink:" + name, value);
  } else if (extension == ".png") {
    if (options.deep) spec.set_format(OIIO::TypeUInt16);
    spec.attribute("oiio:ColorSpace", "sRGB");
    spec.attribute("compression", "rle");
    spec.attribute("png:filter", 16);  // "sub" alone: near the best size at a fraction of the time
  } else if (extension == ".tif" || extension == ".tiff") {
    spec.set_format(OIIO::TypeUInt16);
    spec.attribute("compression", "zip:1");
    attach_srgb_profile(spec);
  } else {
    spec.attribute("compression", fmt::format("jpeg:{}", options.jpeg_quality));
  }
  if (options.pixels_per_mm > 0) {
    spec.attribute("ResolutionUnit", "in");
    for (const char* axis : {"XResolution", "YResolution"}) {
      spec.attribute(axis, static_cast<float>(options.pixels_per_mm * 25.4));
    }
  }
  return spec;
}

}  // namespace

std::string encode_image(const Image& image, const std::string& extension, const WriteOptions& options) {
  const std::string name = "picture" + extension;
  const auto output = OIIO::ImageOutput::create(name);
  if (!output) throw Error("{} files cannot be written ({}).", extension, OIIO::geterror());
  OIIO::Filesystem::IOVecOutput bytes;
  output->set_ioproxy(&bytes);
  const bool written = output->open(name, file_spec(image.size(), extension, options)) &&
                       (extension == ".exr" ? output->write_image(OIIO::TypeFloat, image.pixels.data())
                                            : output->write_image(OIIO::TypeUInt16, srgb_samples(image).data())) &&
                       output->close();
  if (!written) throw Error("a {} file could not be encoded ({}).", extension, output->geterror());
  return {bytes.buffer().begin(), bytes.buffer().end()};
}

Image write_exr_rows(const fs::path& path, const ImageRows& rows, int longest) {
  fs::create_directories(path.parent_path());
  OIIO::attribute("exr_threads", thread_count() > 1 ? thread_count() : -1);
  OIIO::ImageSpec spec = file_spec(rows.size, ".exr", {});
  // At a camera's resolution most bits are its noise: compression saves a third, and doubles the time of a build.
  if (1e-6 * rows.size.x * rows.size.y > kMostMegapixelsCompressed) spec.attribute("compression", "none");
  const auto output = OIIO::ImageOutput::create(path.string());
  const auto check = [&](bool done) {
    if (!done) throw Error("{}: cannot be written ({}). Check the free space.", path, output->geterror());
  };
  check(output->open(path.string(), spec));
  cv::Mat band(kBandRows, rows.size.x, CV_16FC3);
  int top = 0;
  const auto read = [&](int y, vec3* row) {
    rows.read(y, row);
    cv::Mat(1, rows.size.x, CV_32FC3, row).convertTo(band.row(y - top), CV_16F);
  };
  Image reduced = reduced_copy({rows.size, read}, longest, [&](int first, int end) {
    check(output->write_scanlines(first, end, 0, OIIO::TypeHalf, band.data));
    top = end;
  });
  check(output->close());
  flush_to_disk(path);
  return reduced;
}

void check_image_destination(const fs::path& path) {
  const std::string extension = extension_of(path);
  const std::array known = {".exr", ".png", ".jpg", ".jpeg", ".tif", ".tiff"};
  if (std::find(known.begin(), known.end(), extension) == known.end()) {
    throw UsageError("{}: end the name with .png, .exr, .jpg or .tif.", path);
  }
  if (!fs::exists(path) || (fs::is_regular_file(path) && fs::is_empty(path))) return;
  const auto existing = OIIO::ImageInput::open(path.string());
  OIIO::geterror();
  if (!existing || existing->spec().get_string_attribute("Software") != kSoftware) {
    throw Error("{}: exists and milkink did not make it, so it may be a photograph. Choose another name, or delete it.",
                path);
  }
}

void write_image(const fs::path& path, const Image& image, const WriteOptions& options) {
  check_image_destination(path);
  write_file(path, encode_image(image, extension_of(path), options));
}

}  // namespace milkink
