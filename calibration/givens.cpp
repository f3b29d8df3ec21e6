#include "calibration/givens.h"

#include "core/formats/profile_csv.h"

namespace milkink {

Givens gather_givens(const Shoot& shoot, const Survey& survey) {
  const ShootSettings& settings = shoot.settings;
  const double per_px = 1.0 / survey.reduction, per_degree = radians(1.0);
  Givens givens;
  // Each source overrides the one before.
  const char* source = "EXIF";
  const auto take = [&](std::optional<Given>& given, std::optional<double> value, double unit = 1) {
    if (value) given = Given{*value * unit, source};
  };
  take(givens.focal_px, shoot.passes[0].info.focal_px, per_px);
  givens.lens.centre_px = dvec2(shoot.size_px()) / 2.0;

  source = "calibration file";
  if (const auto& calibrated = shoot.calibration.lens) {
    givens.lens = calibrated->lens;
    take(givens.focal_px, calibrated->lens.focal_px, per_px);
  }
  givens.lens.centre_px = survey.from_full_size(givens.lens.centre_px);
  if (const auto& axis = shoot.calibration.axis) {
    take(givens.distance_mm, axis->distance_mm);
    take(givens.pitch, axis->pitch_deg, per_degree);
    take(givens.roll, axis->roll_deg, per_degree);
    take(givens.yaw, axis->yaw_deg, per_degree);
  }

  source = "shoot.toml";
  take(givens.focal_px, settings.camera.focal_px, per_px);
  take(givens.distance_mm, settings.camera.distance_mm);
  take(givens.camera_height_mm, settings.camera.height_mm);
  take(givens.pitch, settings.camera.pitch_deg, per_degree);
  take(givens.step, settings.turntable.step_deg, per_degree);
  take(givens.height_mm, settings.vessel.height_mm);
  if (settings.vessel.profile) {
    givens.profile = radius_curve_of(read_profile(*settings.vessel.profile));
    take(givens.height_mm, givens.profile->height_mm);
    if (std::abs(settings.vessel.height_mm.value_or(givens.profile->height_mm) / givens.profile->height_mm - 1) >
        0.02) {
      throw Error("{}: is {:.1f} mm high, but shoot.toml has height_mm = {}. Correct one of them.",
                  *settings.vessel.profile, givens.profile->height_mm, *settings.vessel.height_mm);
    }
  }
  givens.focal_is_rough = givens.focal_px && givens.focal_px->source == "EXIF";
  if (shoot.opaque()) return givens;
  take(givens.wall_mm, settings.vessel.wall_mm);
  givens.ior = settings.vessel.ior.value_or(1.5);
  return givens;
}

}  // namespace milkink
