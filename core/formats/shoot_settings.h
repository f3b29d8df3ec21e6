#pragma once

#include <optional>

#include "core/base/error.h"
#include "core/image/image.h"

namespace milkink {

/// What shoot.toml says. Whatever is absent is measured from the frames or gets a stated default.
struct ShootSettings {
  struct Vessel {
    std::optional<double> height_mm, wall_mm, ior;
    std::optional<fs::path> profile;
  } vessel;
  struct Turntable {
    std::optional<double> step_deg;  // positive: the near side moves right
  } turntable;
  struct Camera {
    std::optional<double> focal_px, distance_mm, height_mm, pitch_deg;  // positive pitch looks down
    std::optional<fs::path> calibration;
  } camera;
  struct Lamp {
    std::optional<double> azimuth_deg, elevation_deg, distance_mm, radius_mm;  // positive azimuth: to the right
  } lamp;
  struct Card {
    std::optional<Rect> rect_px;
    std::optional<double> reflectance;
  } card;
  struct Milk {
    std::optional<double> reflectance;
  } milk;
};

class Toml;

/// Reads the tables of a shoot.toml from `file`, which may hold others too.
ShootSettings parse_shoot_settings(const Toml& file);

/// Reads the folder's shoot.toml. Without one, every setting is absent.
ShootSettings read_shoot_settings(const fs::path& shoot);

/// `settings`, with whatever it lacks taken from `defaults`.
ShootSettings with_defaults(ShootSettings settings, const ShootSettings& defaults);

void write_shoot_settings(const fs::path& shoot, const ShootSettings& settings);

}  // namespace milkink
