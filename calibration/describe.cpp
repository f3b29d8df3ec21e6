#include "calibration/describe.h"

#include "calibration/angles.h"

namespace milkink {
namespace {

/// An edge is placed to about this much however many frames show it, since glass mirrors the backdrop at its rim.
constexpr double kEdgeBiasPx = 0.3;

void describe_values(const Shoot& shoot, const Givens& givens, const FitQuality& quality, RigFit& fit) {
  const Rig& rig = fit.rig;
  const Viewpoint &view = rig.viewpoint, &spread = quality.viewpoint;
  const double per_radian = degrees(1.0), bias_mm = kEdgeBiasPx / view.px_per_mm();
  const auto add = [&](const std::string& key, const std::string& label, double value, double deviation,
                       const std::optional<Given>& given = {}, double unit = 1) {
    // A given length or focal length yields to the frames only if they plainly contradict it.
    const bool kept = given && std::abs(value - given->value) <= 0.02 * std::abs(given->value) + 1e-3;
    if (given && !kept && given->source != "EXIF") {
      fit.findings.notes.push_back(
          fmt::format("The frames give {} = {:.4g}, but {} has {:.4g}. The measured value is used.", key, value * unit,
                      given->source, given->value * unit));
    }
    fit.findings.values.push_back({key, label, value * unit,
                                   kept            ? given->source
                                   : deviation > 0 ? "measured"
                                                   : "assumed",
                                   kept || deviation <= 0 ? std::nullopt : std::optional(deviation * unit)});
  };
  const bool by_distance = fit.true_scale && !givens.height_mm;
  add("height_mm", "Vessel height", rig.wall.outer.height_mm, by_distance ? 0.005 * rig.wall.outer.height_mm : 0,
      givens.height_mm);
  add("radius_mm", "Widest radius", rig.wall.outer.max_radius_mm(), std::hypot(quality.radius_mm, bias_mm),
      givens.profile ? std::optional(Given{rig.wall.outer.max_radius_mm(), "shoot.toml"}) : std::nullopt);
  if (!shoot.opaque()) {
    add("wall_mm", "Wall thickness", rig.wall.thickness_mm,
        quality.wall_mm > 0 ? std::hypot(quality.wall_mm, rig.wall.ior * bias_mm) : 0,
        fit.true_scale ? givens.wall_mm : std::nullopt);
    fit.findings.values.push_back(
        {"ior", "Index of refraction", rig.wall.ior, shoot.settings.vessel.ior ? "shoot.toml" : "assumed"});
  }
  add("focal_px", "Focal length", view.focal_px(), view.focal_px() * spread.log_focal_px, givens.focal_px,
      fit.survey.reduction);
  add("distance_mm", "Camera distance", view.distance_mm(), view.distance_mm() * spread.log_focal_px,
      givens.distance_mm);
  add("camera_height_mm", "Camera height", view.height_mm(),
      std::hypot(spread.aim_y_mm, view.distance_mm() * spread.pitch), givens.camera_height_mm);
  add("pitch_deg", "Camera pitch", view.pitch, spread.pitch, givens.pitch, per_radian);
  add("roll_deg", "Camera roll", view.roll, spread.roll, givens.roll, per_radian);
  add("axis_offset_mm", "Axis, left of the picture's centre", view.aim_x_mm, spread.aim_x_mm);
  for (size_t i = 0; i < rig.passes.size(); ++i) {
    const PassRig& pass = rig.passes[i];
    const Pass& source = shoot.passes[i];
    const std::string key = source.name.empty() ? "" : source.name + "_",
                      label = source.name.empty() ? "" : ", " + source.name;
    const double step = usual_step(fit.survey.passes[i], pass);
    const auto given = !pass.angles_known           ? std::nullopt
                       : source.frames[0].table_deg ? Given{step, "capture journal"}
                                                    : givens.step;
    const double spread_deg =
        std::max(quality.match_px / (rig.wall.outer.max_radius_mm() * view.px_per_mm()), quality.angle);
    add(key + "step_deg", "Step" + label, step, pass.moves ? spread_deg / std::sqrt(source.frames.size()) : 0, given,
        per_radian);
    add(key + "seat_mm", "Seat off the axis" + label, glm::length(pass.seating.offset_mm), quality.seat_mm);
    if (i > 0)
      add(key + "start_deg", "Start angle" + label, wrap_angle(pass.poses[0].angle - rig.passes[0].poses[0].angle),
          pass.moves && rig.passes[0].moves ? spread_deg : 0, {}, per_radian);
  }
  if (quality.match_px > 0)
    fit.findings.values.push_back(
        {"match_px", "Median miss of matched details", quality.match_px * fit.survey.reduction, "measured"});
}

void note_bumps(const Shoot& shoot, RigFit& fit) {
  dvec2 before(0);
  for (size_t pass = 0; pass < shoot.passes.size(); ++pass) {
    for (const int key : fit.rig.passes[pass].bumps) {
      const KeyFrame& frame = fit.survey.passes[pass].keys[key];
      const dvec2 shift = dvec2(frame.bump_px) + fit.rig.passes[pass].poses[key].shift_px;
      if (glm::distance(shift, before) > 1.2) {
        fit.findings.notes.push_back(fmt::format(
            "The camera moved by {:.0f} px before {}. That is corrected; clamp it for the next shoot.",
            glm::distance(shift, before) * fit.survey.reduction, shoot.passes[pass].frame_name(frame.index)));
      }
      before = shift;
    }
  }
}

}  // namespace

void describe_fit(const Shoot& shoot, const Givens& givens, const FitQuality& quality, RigFit& fit) {
  describe_values(shoot, givens, quality, fit);
  note_bumps(shoot, fit);
  std::vector<std::string>& notes = fit.findings.notes;
  if (!fit.true_scale) {
    notes.push_back(
        fmt::format("The vessel's size is unknown, so it is taken as {:.0f} mm high{}. Give --height-mm, or put "
                    "height_mm under [vessel] in shoot.toml.",
                    fit.rig.wall.outer.height_mm, givens.wall_mm ? ", and wall_mm cannot be used" : ""));
  }
  if (!shoot.opaque() && !givens.wall_mm && quality.wall_mm == 0) {
    notes.push_back(fmt::format(
        "With no pattern to follow, the wall is taken as {:.1f} mm thick. Put wall_mm under [vessel] in shoot.toml.",
        fit.rig.wall.thickness_mm));
  }
}

}  // namespace milkink
