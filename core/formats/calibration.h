#pragma once

#include <optional>
#include <vector>

#include "core/base/error.h"
#include "core/image/image.h"
#include "core/optics/camera.h"

namespace milkink {

// Positions and sizes are those of the full-size upright frame, whose first pixel's centre is (0.5, 0.5).

struct LensCalibration {
  Lens lens;
  ivec2 size_px{0};  // the pictures that it holds for
  double rms_px = 0;
};

/// The camera's eye is at (0, any height, distance_mm), and camera_orientation(pitch, yaw, roll) turns it.
struct AxisCalibration {
  double distance_mm = 0;
  double pitch_deg = 0, yaw_deg = 0, roll_deg = 0;
  double rms_px = 0;
};

struct ColourCalibration {
  /// Sets the white balance, and keeps the brightness of grey.
  mat3 true_from_seen{1};
  double mean_delta_e = 0;
};

struct FlatField {
  ivec2 size_px{0};
  /// The share of the light that arrives, 1 at the centre. It spans the frame at any resolution, and is positive.
  Image response;
};

struct HotPixel {
  ivec2 at{0};
  vec3 excess{0};  // over the dark frame's level
};

struct DarkFrame {
  ivec2 size_px{0};
  /// What the camera records with no light. It spans the frame at any resolution.
  Image level;
  std::vector<HotPixel> hot_pixels;
};

/// What `milkink calibrate` has measured of one camera and rig. docs/calibrating.md describes its file.
struct Calibration {
  std::optional<LensCalibration> lens;
  std::optional<AxisCalibration> axis;
  std::optional<ColourCalibration> colour;
  std::optional<FlatField> flat;
  std::optional<DarkFrame> dark;
};

Calibration read_calibration(const fs::path& path);

/// Writes NAME.toml, with NAME.flat.exr and NAME.dark.exr beside it for those parts.
void write_calibration(const fs::path& path, const Calibration& calibration);

/// Throws unless every part holds for frames of this size. `path` names the calibration in the error.
void check_calibration_fits(const Calibration& calibration, ivec2 frame_size_px, const fs::path& path);

/// Subtracts the dark frame, divides by the flat field and applies the colour matrix, where each is present.
/// `pixels` shows `region_px` of the frame, at any resolution. Find clipped pixels first: values move off 1.
void apply_calibration(const Calibration& calibration, Image& pixels, Rect region_px);

}  // namespace milkink
