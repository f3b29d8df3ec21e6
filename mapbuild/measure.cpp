#include "mapbuild/measure.h"

#include "core/image/opencv.h"
#include "core/optics/filling.h"
#include "mapbuild/layer_floor.h"

namespace milkink {
namespace {

/// Both passes, small, on one scale and in even steps for the eye.
std::array<cv::Mat, 2> drafts_of(const MeasuredShoot& measured, const Layout& layout) {
  std::array<cv::Mat, 2> drafts;
  for (int pass = 0; pass < 2; ++pass) {
    Image draft = draft_rollout(measured.fit.survey, measured.fit.rig, pass, layout);
    for (vec3& texel : draft.pixels) texel = glm::sqrt(texel * measured.balance.scales[pass]);
    drafts[pass] = as_mat(draft).clone();
  }
  return drafts;
}

}  // namespace

MeasuredShoot measure_shoot(const Shoot& shoot) {
  MeasuredShoot measured{fit_rig(shoot)};
  RigFit& fit = measured.fit;
  const int passes = static_cast<int>(shoot.passes.size());
  for (int pass = 0; pass < passes; ++pass) even_out_flicker(fit, pass);
  measured.balance = balance_passes(shoot, fit);
  measured.layer = layer_profile(fit.rig.wall);
  measured.roles = {0};
  measured.milk_reflectance = static_cast<float>(shoot.settings.milk.reflectance.value_or(kMilkReflectance));
  if (!shoot.opaque()) {
    const Layout layout = make_layout(fit.rig.wall, measured.layer, 480, 320);
    const std::array<cv::Mat, 2> drafts = drafts_of(measured, layout);
    const double lead = cv::sum(drafts[0]).dot(cv::Scalar::all(1)) / cv::sum(drafts[1]).dot(cv::Scalar::all(1));
    measured.roles = lead < 0.97 ? std::vector{1, 0} : std::vector{0, 1};
    if (lead < 0.97)
      fit.findings.notes.emplace_back(
          "The ink pass is brighter than the milk pass, so the two were swapped. They are used the right way round.");
    if (std::abs(lead - 1) <= 0.03)
      fit.findings.notes.emplace_back(
          "Both passes are equally bright, so the material is opaque. If the glass is not, check that it was "
          "refilled.");
    if (fit.rig.passes[measured.roles[0]].moves) {
      measured.layer =
          layer_profile(fit.rig.wall, layer_floor_mm({drafts[measured.roles[0]], drafts[measured.roles[1]]}, layout));
    }
  }
  for (int pass = 0; pass < passes; ++pass) measured.lightings.push_back(measure_lighting(fit, pass, measured.layer));
  // Highlights stand out best over ink.
  measured.lamp = find_lamp(shoot, fit, measured.layer, measured.lightings[measured.roles.back()]);
  advise_on_highlights(measured.lightings[measured.roles.back()], fit.findings);
  return measured;
}

double first_column_angle(const Rig& rig, double seam_deg, int columns) {
  // A whole number of columns, so that with one column a frame each is a frame's centre line.
  return kTurn * std::round(seam_deg / 360 * columns) / columns - rig.passes[0].poses[0].angle;
}

Camera camera_on_material(const Rig& rig, int pass, int key, double seam_deg, int columns) {
  return in_vessel_frame(frame_camera(rig, pass, rig.passes[pass].poses[key]), {},
                         {first_column_angle(rig, seam_deg, columns) - kPi / columns});
}

}  // namespace milkink
