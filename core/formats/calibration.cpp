#include "core/formats/calibration.h"

#include <fmt/format.h>

#include <glm/matrix.hpp>

#include "core/base/files.h"
#include "core/formats/version.h"
#include "core/image/read.h"
#include "core/image/write.h"

namespace milkink {
namespace {

constexpr int kFormat = 1;
constexpr std::array kColourRows = {"red", "green", "blue"};
constexpr int kHotPixelNumbers = 5;

std::vector<double> required_numbers(const Toml& table, const char* key, int count) {
  return table.required(table.numbers(key, count), key);
}

ivec2 parse_size(const Toml& table) {
  const auto v = required_numbers(table, "size_px", 2);
  if (std::min(v[0], v[1]) < 1 || std::max(v[0], v[1]) > 1e6) {
    throw table.error("size_px", "must be the pictures' [width, height].");
  }
  return {v[0], v[1]};
}

LensCalibration parse_lens(const Toml& table) {
  LensCalibration part{.size_px = parse_size(table), .rms_px = table.number("rms_px", 0).value_or(0)};
  part.lens.focal_px = table.required(table.number("focal_px", 1, 1e7), "focal_px");
  const auto centre = table.numbers("centre_px", 2);
  part.lens.centre_px = centre ? dvec2((*centre)[0], (*centre)[1]) : dvec2(part.size_px) / 2.0;
  if (const auto k = table.numbers("distortion", 5)) std::copy(k->begin(), k->end(), part.lens.distortion.begin());
  return part;
}

AxisCalibration parse_axis(const Toml& table) {
  return {.distance_mm = table.required(table.number("distance_mm", 1, 1e6), "distance_mm"),
          .pitch_deg = table.number("pitch_deg", -90, 90).value_or(0),
          .yaw_deg = table.number("yaw_deg", -90, 90).value_or(0),
          .roll_deg = table.number("roll_deg", -180, 180).value_or(0),
          .rms_px = table.number("rms_px", 0).value_or(0)};
}

ColourCalibration parse_colour(const Toml& table) {
  ColourCalibration part{.mean_delta_e = table.number("mean_delta_e", 0).value_or(0)};
  for (int row = 0; row < 3; ++row) {
    const auto v = required_numbers(table, kColourRows[row], 3);
    for (int column = 0; column < 3; ++column) part.true_from_seen[column][row] = static_cast<float>(v[column]);
  }
  return part;
}

Image parse_picture(const Toml& table) {
  const fs::path path = table.required(table.path("picture"), "picture");
  if (!fs::exists(path))
    throw table.error("picture", fmt::format("{} is missing. Copy it along with this file.", path));
  return read_image(path);
}

FlatField parse_flat(const Toml& table) {
  FlatField part{.size_px = parse_size(table), .response = parse_picture(table)};
  for (const vec3 value : part.response.pixels) {
    if (!(value.r > 0 && value.g > 0 && value.b > 0)) {
      throw table.error("picture", "has black pixels, which no flat field has. Run milkink calibrate flat again.");
    }
  }
  return part;
}

DarkFrame parse_dark(const Toml& table) {
  DarkFrame part{.size_px = parse_size(table), .level = parse_picture(table)};
  const auto v = table.numbers("hot_pixels").value_or(std::vector<double>());
  for (size_t i = 0; i < v.size(); i += kHotPixelNumbers) {
    if (i + kHotPixelNumbers > v.size() || std::min(v[i], v[i + 1]) < 0 || v[i] >= part.size_px.x ||
        v[i + 1] >= part.size_px.y) {
      throw table.error("hot_pixels", "must list column, row, red, green and blue for each pixel, inside size_px.");
    }
    part.hot_pixels.push_back({{v[i], v[i + 1]}, {v[i + 2], v[i + 3], v[i + 4]}});
  }
  return part;
}

/// Writes the picture beside the file, and returns the start of its table.
std::string write_picture_part(const fs::path& path, const std::string& part, ivec2 size_px, const Image& picture) {
  const fs::path beside = fs::path(path).replace_extension(part + ".exr");
  write_image(beside, picture, {.deep = true});
  return fmt::format("\n[{}]\nsize_px = [{}, {}]\npicture = {}\n", part, size_px.x, size_px.y,
                     toml_quote(beside.filename().string()));
}

void subtract_hot_pixels(const DarkFrame& dark, Image& pixels, Rect region_px) {
  const vec2 scale = vec2(pixels.size()) / vec2(region_px.width, region_px.height);
  // A reduced picture has averaged the excess with its neighbours.
  const float share = std::min(scale.x * scale.y, 1.0F);
  for (const HotPixel& hot : dark.hot_pixels) {
    const ivec2 at(glm::floor((vec2(hot.at - ivec2(region_px.x, region_px.y)) + 0.5F) * scale));
    if (at.x >= 0 && at.y >= 0 && at.x < pixels.width && at.y < pixels.height) pixels(at.x, at.y) -= share * hot.excess;
  }
}

/// Calls `combine(pixel, value)` with the field's value at each pixel. Fields are much coarser than frames, so each
/// row is interpolated once down the field and then along it.
template <class Combine>
void combine_with_field(const Image& field, ivec2 frame_px, Image& pixels, Rect region_px, const Combine& combine) {
  const vec2 scale = vec2(field.size()) / vec2(frame_px);
  const vec2 step = scale * vec2(region_px.width, region_px.height) / vec2(pixels.size());
  const vec2 start = scale * vec2(region_px.x, region_px.y) + step / 2.0F;
  const auto column_at = [&](int x) {
    return std::clamp(start.x + step.x * static_cast<float>(x) - 0.5F, 0.0F, static_cast<float>(field.width - 1));
  };
  const int first = static_cast<int>(column_at(0)), last = static_cast<int>(column_at(pixels.width - 1)) + 1;
  std::vector<vec3> row(field.width + 1);
  for (int y = 0; y < pixels.height; ++y) {
    for (int i = first; i <= last; ++i) {
      row[i] = sample(field, vec2(static_cast<float>(i) + 0.5F, start.y + step.y * static_cast<float>(y)));
    }
    for (int x = 0; x < pixels.width; ++x) {
      const float column = column_at(x);
      const int i = static_cast<int>(column);
      combine(pixels(x, y), glm::mix(row[i], row[i + 1], column - static_cast<float>(i)));
    }
  }
}

}  // namespace

Calibration read_calibration(const fs::path& path) {
  const Toml file = Toml::read(path);
  check_format_version(file, kFormat);
  Calibration calibration;
  if (file.has("lens")) calibration.lens = parse_lens(file.table("lens"));
  if (file.has("axis")) calibration.axis = parse_axis(file.table("axis"));
  if (file.has("colour")) calibration.colour = parse_colour(file.table("colour"));
  if (file.has("flat")) calibration.flat = parse_flat(file.table("flat"));
  if (file.has("dark")) calibration.dark = parse_dark(file.table("dark"));
  file.reject_unknown_keys();
  return calibration;
}

void write_calibration(const fs::path& path, const Calibration& calibration) {
  std::string text = fmt::format("format = {}\n", kFormat);
  if (const auto& part = calibration.lens) {
    text += fmt::format(
        "\n[lens]\nsize_px = [{}, {}]\nfocal_px = {:.9g}\n"
        "centre_px = [{:.9g}, {:.9g}]  # the first pixel's centre is (0.5, 0.5): OpenCV's values are 0.5 less\n"
        "distortion = [{:.9g}]  # k1, k2, p1, p2, k3\nrms_px = {:.4f}\n",
        part->size_px.x, part->size_px.y, part->lens.focal_px, part->lens.centre_px.x, part->lens.centre_px.y,
        fmt::join(part->lens.distortion, ", "), part->rms_px);
  }
  if (const auto& part = calibration.axis) {
    text += fmt::format("\n[axis]\ndistance_mm = {:.3f}\npitch_deg = {:.5f}\nyaw_deg = {:.5f}\nroll_deg = {:.5f}\n",
                        part->distance_mm, part->pitch_deg, part->yaw_deg, part->roll_deg);
    text += fmt::format("rms_px = {:.4f}\n", part->rms_px);
  }
  if (const auto& part = calibration.colour) {
    text += "\n[colour]\n";
    for (int row = 0; row < 3; ++row) {
      const vec3 v = glm::transpose(part->true_from_seen)[row];
      text += fmt::format("{} = [{:.6f}, {:.6f}, {:.6f}]\n", kColourRows[row], v.r, v.g, v.b);
    }
    text += fmt::format("mean_delta_e = {:.3f}\n", part->mean_delta_e);
  }
  if (const auto& part = calibration.flat) text += write_picture_part(path, "flat", part->size_px, part->response);
  if (const auto& part = calibration.dark) {
    text += write_picture_part(path, "dark", part->size_px, part->level);
    text += "hot_pixels = [  # column, row, and the excess of red, green and blue\n";
    for (const auto& [at, excess] : part->hot_pixels) {
      text += fmt::format("  {}, {}, {:.4f}, {:.4f}, {:.4f},\n", at.x, at.y, excess.r, excess.g, excess.b);
    }
    text += "]\n";
  }
  write_file(path, text);
}

void check_calibration_fits(const Calibration& calibration, ivec2 frame_size_px, const fs::path& path) {
  const auto check = [&](const auto& part, const char* name) {
    if (!part || part->size_px == frame_size_px) return;
    throw Error(
        "{}: its [{}] holds for pictures of {}x{}, but these are {}x{}. Calibrate with the picture size and the "
        "camera's orientation that you shoot with.",
        path, name, part->size_px.x, part->size_px.y, frame_size_px.x, frame_size_px.y);
  };
  check(calibration.lens, "lens");
  check(calibration.flat, "flat");
  check(calibration.dark, "dark");
}

void apply_calibration(const Calibration& calibration, Image& pixels, Rect region_px) {
  if (pixels.empty()) return;
  if (const auto& dark = calibration.dark) {
    subtract_hot_pixels(*dark, pixels, region_px);
    combine_with_field(dark->level, dark->size_px, pixels, region_px, [](vec3& pixel, vec3 level) { pixel -= level; });
  }
  if (const auto& flat = calibration.flat) {
    combine_with_field(flat->response, flat->size_px, pixels, region_px,
                       [](vec3& pixel, vec3 response) { pixel /= response; });
  }
  if (const auto& colour = calibration.colour) {
    for (vec3& pixel : pixels.pixels) pixel = colour->true_from_seen * pixel;
  }
}

}  // namespace milkink
