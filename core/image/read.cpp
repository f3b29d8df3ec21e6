#include "core/image/read.h"

#include <OpenImageIO/imageio.h>

#include <set>

#include "core/base/files.h"
#include "core/image/colour.h"

namespace milkink {
namespace {

std::unique_ptr<OIIO::ImageInput> open(const fs::path& path) {
  auto input = OIIO::ImageInput::open(path.string());
  if (!input) throw Error("{}: cannot be read as a picture ({}). Copy it again.", path, OIIO::geterror());
  return input;
}

}  // namespace

bool is_raw_file(const fs::path& path) {
  static const std::set<std::string> raw = {".dng", ".cr2", ".cr3", ".nef", ".arw", ".raf", ".orf", ".rw2", ".pef"};
  return raw.contains(extension_of(path));
}

bool is_image_file(const fs::path& path) {
  static const std::set<std::string> developed = {".jpg", ".jpeg", ".png", ".tif", ".tiff", ".exr", ".heic"};
  return developed.contains(extension_of(path)) || is_raw_file(path);
}

ImageInfo read_image_info(const fs::path& path) {
  const OIIO::ImageSpec spec = open(path)->spec();
  ImageInfo info{.size = {spec.width, spec.height}, .clips = !spec.format.is_floating_point()};
  if (const float value = spec.get_float_attribute("ExposureTime"); value > 0) info.exposure_s = value;
  if (const float value = spec.get_float_attribute("FNumber"); value > 0) info.f_number = value;
  if (const int value = spec.get_int_attribute("Exif:PhotographicSensitivity"); value > 0) info.iso = value;
  for (const auto& attribute : spec.extra_attribs) {
    const std::string name = attribute.name().string();
    if (name.starts_with("milkink:")) info.notes[name.substr(8)] = attribute.get_string();
  }
  return info;
}

Image read_image(const fs::path& path) {
  const auto input = open(path);
  const OIIO::ImageSpec spec = input->spec();
  Image image(spec.width, spec.height);
  const int channels = spec.nchannels >= 3 ? 3 : 1;
  if (!input->read_image(0, 0, 0, channels, OIIO::TypeFloat, image.pixels.data(), sizeof(vec3))) {
    throw Error("{}: is damaged ({}). Copy it again.", path, input->geterror());
  }
  for (vec3& pixel : image.pixels) {
    if (channels == 1) pixel = vec3(pixel.r);
    if (spec.format.is_floating_point()) continue;
    pixel = {linear_from_srgb(pixel.r), linear_from_srgb(pixel.g), linear_from_srgb(pixel.b)};
  }
  return image;
}

}  // namespace milkink
