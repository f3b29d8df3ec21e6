#include "tests/support/fakes/photographs.h"

#include "core/base/files.h"
#include "core/base/random.h"
#include "core/image/write.h"
#include "tests/support/fakes/ptp_wire.h"

namespace milkink::fakes {
namespace {

std::string segment(char marker, const std::string& body) {
  const size_t size = body.size() + 2;
  return std::string{'\xff', marker, static_cast<char>(size >> 8), static_cast<char>(size)} + body;
}

std::string exif(double exposure_s) {
  Wire tiff;
  tiff.raw("II").u16(42).u32(8);
  tiff.u16(1).u16(0x8769).u16(4).u32(1).u32(26).u32(0);  // the first directory points to the EXIF one
  tiff.u16(3).u16(0x829a).u16(5).u32(1).u32(68).u16(0x829d).u16(5).u32(1).u32(76).u16(0x8827).u16(3).u32(1).u32(100);
  tiff.u32(0).u32(std::lround(exposure_s * 1e6)).u32(1000000).u32(8).u32(1);
  return std::string("Exif\0\0", 6) + tiff.bytes;
}

}  // namespace

Image cylinder_picture(const Truth& truth, bool plain) {
  constexpr float kRadius = 36;
  Random random(truth.serial);
  const auto gain = static_cast<float>(truth.gain * random.uniform(0.98, 1.02));
  Image image(96, 48, vec3(0.05F));
  for (int x = 12; x < 84; ++x) {
    const float facing = std::asin((static_cast<float>(x) - 47.5F) / kRadius);
    const float a = facing - static_cast<float>(radians(truth.table_deg));
    for (int y = 4; y < 44; ++y) {
      const float v = 0.3F * static_cast<float>(y);
      const vec3 swirl = glm::sin(vec3(7, 11, 17) * a + vec3(v, -v, 2 * v)) + glm::sin(vec3(2, 1, 3) * a - 0.5F * v);
      image(x, y) = (0.4F + (plain ? vec3(0) : 0.15F * swirl)) * (truth.ink ? 0.5F : 1.0F);
    }
  }
  for (vec3& pixel : image.pixels) pixel = gain * pixel + 0.01F * (random.uniform() - 0.5F);
  return image;
}

std::string camera_jpeg(const Image& image, const Truth& truth) {
  const std::string comment = fmt::format("truth {} {} {} {} {:d} {:d} ", truth.table_deg, truth.lamp_deg,
                                          truth.exposure_s, truth.serial, truth.ink, truth.smeared);
  const std::string plain = encode_image(image, ".jpg", {.jpeg_quality = 95});
  // The encoder's own metadata ends where the quantisation tables start.
  size_t tables = 2;
  while (plain[tables + 1] != '\xdb') {
    tables += 2 + 256 * number_at(plain, tables + 2, 1) + number_at(plain, tables + 3, 1);
  }
  return plain.substr(0, 2) + segment('\xe1', exif(truth.exposure_s)) + segment('\xfe', comment) + plain.substr(tables);
}

Truth read_truth(const fs::path& file) {
  const std::string bytes = read_file(file, 64);
  const size_t at = bytes.find("truth ");
  Truth truth;
  int ink = 0, smeared = 0;
  if (at == std::string::npos || std::sscanf(&bytes[at], "truth %lf %lf %lf %d %d %d", &truth.table_deg,
                                             &truth.lamp_deg, &truth.exposure_s, &truth.serial, &ink, &smeared) != 6) {
    throw Error("{}: is not from the fake camera.", file);
  }
  truth.ink = ink != 0;
  truth.smeared = smeared != 0;
  return truth;
}

}  // namespace milkink::fakes
