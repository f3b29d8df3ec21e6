#pragma once

#include <functional>
#include <string>

#include "core/base/error.h"
#include "core/image/image.h"

namespace milkink::fakes {

/// What was really so when a picture was taken. A fake camera writes it into the file, as a JPEG comment.
struct Truth {
  double table_deg = 0, lamp_deg = 0;
  double exposure_s = 0;
  double gain = 1;  // of the exposure, from the one that the camera starts with
  int serial = 0;
  bool ink = false;
  bool smeared = false;  // something moved during the exposure
};

using Subject = std::function<Image(const Truth&)>;

/// A tiny picture of a turning cylinder, with noise and flicker. It has a pattern that never repeats, unless `plain`.
Image cylinder_picture(const Truth& truth, bool plain = false);

/// A JPEG with the exposure in its EXIF and the truth in its comment.
std::string camera_jpeg(const Image& image, const Truth& truth);

Truth read_truth(const fs::path& file);

}  // namespace milkink::fakes
