#include "mapbuild/place_frame.h"

#include <opencv2/imgproc.hpp>

#include "core/image/opencv.h"

namespace milkink {
namespace {

cv::Mat1f grey_columns(const cv::Mat& light) {
  cv::Mat grey;
  cv::cvtColor(light, grey, cv::COLOR_RGB2GRAY);
  cv::blur(cv::min(cv::max(grey, 0), 2 * cv::mean(grey)[0] + 1), grey, {1, 3});
  return grey.t();
}

/// Without what all columns share, which is shading and the vessel's bands.
cv::Mat1f detail_of(const cv::Mat1f& columns) {
  cv::Mat1f root, mean;
  cv::sqrt(columns, root);
  cv::reduce(root, mean, 0, cv::REDUCE_AVG);
  for (int x = 0; x < root.rows; ++x) root.row(x) -= mean;
  return root;
}

}  // namespace

FramePlacer::FramePlacer(const RigFit& fit, int pass)
    : fit_(fit),
      pass_(pass),
      layout_(make_layout(fit.rig.wall, layer_profile(fit.rig.wall),
                          std::max(static_cast<int>(survey_columns(fit.rig)), 64))),
      reference_(grey_columns(as_mat(draft_rollout(fit.survey, fit.rig, pass, layout_)))) {}

std::optional<Pose> FramePlacer::place(const Pose& expected, double reach, const Image& crop,
                                       const cv::Matx23f& to_crop) const {
  const Rect texels = layout_.strip(expected, half_angle());
  cv::Mat2f positions = strip_positions(fit_.rig, pass_, expected, layout_, texels);
  cv::transform(positions, positions, to_crop);
  // The crop may be finer than the survey. Four samples to a texel keep that from aliasing much.
  const float quarter = to_crop(0, 0) / 4;
  cv::Mat3f light = cv::Mat3f::zeros(positions.size());
  for (int i = 0; i < 4; ++i)
    light += sample_strip(as_mat(crop),
                          positions + cv::Scalar(i % 2 == 0 ? quarter : -quarter, i < 2 ? quarter : -quarter)) /
             4;
  const cv::Mat1f strip = grey_columns(light), detail = detail_of(strip);

  const auto reference_at = [&](int shift) {
    cv::Mat1f columns(strip.size());
    for (int x = 0; x < columns.rows; ++x)
      reference_.row(wrap(texels.x + x + shift, layout_.columns)).copyTo(columns.row(x));
    return columns;
  };
  const int most = fit_.rig.passes[pass_].moves ? static_cast<int>(reach * layout_.columns / kTurn) + 2 : 1;
  std::vector<double> likeness;
  for (int shift = -most; shift <= most; ++shift) {
    const cv::Mat1f other = detail_of(reference_at(shift));
    likeness.push_back(detail.dot(other) / (cv::norm(detail) * cv::norm(other) + 1e-12));
  }
  const auto best = std::max_element(likeness.begin() + 1, likeness.end() - 1);
  double shift = static_cast<double>(best - likeness.begin() - most) + peak_offset(best[-1], best[0], best[1]);
  // Between two key frames a steady table is more exact than this, so only a clear difference counts.
  if (*best < 0.6 || std::abs(shift) < 0.25 || (std::abs(shift) > 1 && *best < likeness[most] + 0.05)) shift = 0;

  const cv::Mat1f known = reference_at(static_cast<int>(std::lround(shift)));
  const double gain = cv::sum(known)[0] / cv::sum(strip)[0];
  if (!(gain > 0.25 && gain < 4) || cv::norm(gain * strip, known, cv::NORM_L1) > 0.5 * cv::sum(known)[0]) return {};
  return Pose{expected.angle - shift * kTurn / layout_.columns, expected.shift_px, static_cast<float>(gain)};
}

}  // namespace milkink
