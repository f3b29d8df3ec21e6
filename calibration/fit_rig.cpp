#include "calibration/fit_rig.h"

#include "calibration/adjust.h"
#include "calibration/aim.h"
#include "calibration/angles.h"
#include "calibration/describe.h"
#include "calibration/ends.h"
#include "calibration/shape.h"
#include "calibration/turning.h"
#include "calibration/warp.h"
#include "core/base/progress.h"

namespace milkink {
namespace {

constexpr double kWidestTear = radians(2.5);
constexpr double kAssumedHeightMm = 200;
constexpr double kAssumedWall = 0.06;  // of the widest radius
constexpr double kAssumedFocal = 2.2;  // of the picture's longer side: a short telephoto lens

/// What shows where the vessel is, to begin with.
enum class Guide { kMotion, kOutline };

/// The steps of one fit, in the order in which `fit_rig` takes them.
class Fitter {
 public:
  Fitter(const Shoot& shoot, RigFit& fit, Guide guide)
      : shoot_(shoot),
        fit_(fit),
        survey_(fit.survey),
        rig_(fit.rig),
        givens_(gather_givens(shoot, survey_)),
        by_motion_(guide == Guide::kMotion) {
    fit_.true_scale = givens_.height_mm || (givens_.distance_mm && givens_.focal_px);
    wall_known_ = givens_.wall_mm && fit_.true_scale;
  }

  void guess() {
    rig_ = {.lens = givens_.lens, .wall = {.ior = givens_.ior}, .passes = std::vector<PassRig>(shoot_.passes.size())};
    rig_.viewpoint.pitch = givens_.pitch ? givens_.pitch->value : 0;
    rig_.viewpoint.log_focal_px = std::log(
        givens_.focal_px ? givens_.focal_px->value : kAssumedFocal * std::max(survey_.size().x, survey_.size().y));
    if (by_motion_) {
      follow_section(aim_by_motion(survey_, givens_, rig_));
    } else {
      aim_by_outline();
    }
    reshape();
    if (!wall_known_ && !shoot_.opaque()) rig_.wall.thickness_mm = kAssumedWall * rig_.wall.outer.max_radius_mm();
  }

  void find_angles() {
    fit_.dropped.resize(rig_.passes.size());
    double direction = 1;
    for (int pass = 0; pass < passes(); ++pass) {
      follow_turning(shoot_.passes[pass], givens_.step || shoot_.passes[pass].frames[0].table_deg, survey_, rig_, pass,
                     fit_.dropped[pass]);
      if (rig_.passes[pass].moves) direction = rig_.passes[pass].poses.back().angle > 0 ? 1 : -1;
      moves_ |= rig_.passes[pass].moves;
    }
    if (!moves_ && !placed_ && !outline_.distinct) throw no_outline();
    // Two patterns are compared later, which is surer.
    const bool patterned = rig_.passes.front().moves && rig_.passes.back().moves;
    if (passes() == 2 && !patterned && !placed_ && !outlines_agree(survey_, outline_.axis))
      throw different_vessels("outlines");
    for (int pass = 0; pass < passes(); ++pass) {
      const std::vector<KeyFrame>& keys = survey_.passes[pass].keys;
      PassRig& fitted = rig_.passes[pass];
      if (!fitted.moves)
        assume_angles(shoot_.passes[pass], survey_.passes[pass], givens_, direction, fitted, fit_.findings);
      for (int key = 1; key < std::ssize(keys); ++key) {
        if (keys[key].bump_px != keys[key - 1].bump_px) fitted.bumps.push_back(key);
      }
    }
    followed_ = rig_.passes;
    if (moves_ || outline_.distinct) seat_from_silhouettes(survey_, rig_);
  }

  /// The pattern's motion gives the pitch and the perspective, without which the outline cannot be read in depth.
  void fit_to_motion() {
    if (!moves_) return;
    for (const double widest_deg : {0.0, 15.0, 30.0}) {
      matches_ = match_frames(survey_, rig_, 1800, radians(widest_deg), 2);
      adjust({});
      // If one side is lost in shadow, the picture's symmetry has misplaced the axis.
      const AxisLine axis = axis_of(rig_, survey_.size());
      if (by_motion_) {
        follow_section(pairs_of(rig_.passes[0]));
      } else if (std::abs(axis.x_px - outline_.axis.x_px) > 0.003 * survey_.size().y) {
        if (Outline again = find_outline(survey_, OutlineHint{axis}); !again.side.empty()) outline_ = again;
      }
      reshape();
    }
  }

  void fit_ends() {
    if (placed_) return;
    if (!moves_ && !givens_.pitch) pitch_from_rims();
    ends_evidence_ = find_ends(steady_pictures(survey_, rig_), rig_, end_hints());
    set_scale();
    if (givens_.profile) rig_.wall.outer = *givens_.profile;
  }

  void fit_everything() {
    if (!moves_ && !outline_.distinct) return;  // the files have said it all
    for (int round = 0; round < 3; ++round) {
      if (moves_)
        matches_ = match_frames(survey_, rig_, round < 2 ? 2400 : kFinalTries, radians(45.0), round == 0 ? 1 : 0);
      adjust(sight_edges(survey_, rig_, round == 0 ? 5 : 2.5));
      if (round == 0 && !placed_ && !givens_.profile && !shoot_.opaque())
        ends_evidence_ = find_ends(steady_pictures(survey_, rig_), rig_);
      set_scale();
      for (int pass = 0; round == 1 && pass < passes(); ++pass) {
        const double tolerance = 0.25 / (rig_.wall.outer.max_radius_mm() * rig_.viewpoint.px_per_mm());
        if (rig_.passes[pass].moves)
          settle_angles(shoot_.passes[pass], survey_.passes[pass], givens_, tolerance, rig_.passes[pass],
                        fit_.findings);
      }
    }
  }

  void check() const {
    // Relief on an opaque vessel is not in the model, so it may miss by more.
    const double radius_px = rig_.wall.outer.max_radius_mm() * rig_.viewpoint.px_per_mm();
    const double allowed_px = std::max(0.6, (shoot_.opaque() ? 0.012 : 0.005) * radius_px);
    // A wrong model can be made to fit by tearing the turn at one frame.
    double tear = 0;
    for (int pass = 0; pass < passes(); ++pass) {
      const auto change = [&](size_t key) {
        return rig_.passes[pass].poses[key].angle - followed_[pass].poses[key].angle;
      };
      for (size_t key = 1; key < followed_[pass].poses.size(); ++key)
        tear = std::max(tear, std::abs(change(key) - change(key - 1)));
    }
    if (moves_ && (matches_.size() < kFinalTries / 50 || quality_.match_px > allowed_px || tear > kWidestTear)) {
      throw Error(
          "{}: no one rig and vessel explain these frames ({} details matched, to {:.1f} px).\n"
          "Check that the camera stood still, that the passes are not of two different vessels, and any values in "
          "shoot.toml.",
          shoot_.path, matches_.size(), quality_.match_px);
    }
  }

  void align() {
    if (passes() == 2 && rig_.passes[0].moves && rig_.passes[1].moves && !register_passes(survey_, rig_)) {
      throw different_vessels("patterns");
    }
    for (int pass = 0; pass < passes(); ++pass) {
      if (rig_.passes[pass].moves) measure_slip(survey_, rig_, pass);
    }
  }

  void describe() {
    describe_fit(shoot_, givens_, quality_, fit_);
    if (fit_.true_scale && ends_evidence_ < 0.35) {
      fit_.findings.notes.emplace_back(
          "The lip or the base hardly shows, and they set the size: check the green outline in the report. A table and "
          "backdrop of different greys help.");
    }
    const double margin_px = 0.008 * survey_.size().y + 1;
    if (!placed_ && (outline_.side.front().y < margin_px || outline_.side.back().y > survey_.size().y - margin_px)) {
      fit_.findings.notes.emplace_back(
          "The vessel touches the top or bottom of the frame. If an end is cut off, its size comes out wrong: leave a "
          "margin.");
    }
  }

 private:
  static constexpr int kFinalTries = 5000;

  int passes() const { return static_cast<int>(rig_.passes.size()); }

  Error different_vessels(const char* what) const {
    return Error(
        "{}: the {} of the milk and ink passes do not match, so they show two different vessels.\nPut two passes of "
        "one vessel, from one camera position, in the shoot.",
        shoot_.path, what);
  }

  Error no_outline() const {
    return Error(
        "{}: the vessel's outline cannot be made out. Shoot it upright and whole, against a plain backdrop that "
        "differs from it,\n"
        "or give its profile and the camera's focal_px, distance_mm, height_mm and pitch_deg in shoot.toml.",
        shoot_.path);
  }

  void aim_by_outline() {
    outline_ = find_outline(survey_);
    placed_ = givens_.place_the_camera() && (givens_.pitch || !outline_.distinct);
    if (!placed_ && outline_.side.empty()) throw no_outline();
    Viewpoint& view = rig_.viewpoint;
    view.log_px_per_mm =
        std::log(placed_ ? view.focal_px() * std::cos(view.pitch) / givens_.distance_mm->value
                         : glm::distance(outline_.side.front(), outline_.side.back()) / kAssumedHeightMm);
    aim_at_axis(rig_, outline_.axis, survey_.size());
    if (!placed_) return;
    view.aim_y_mm = givens_.camera_height_mm->value - view.distance_mm() * std::tan(view.pitch);
    rig_.wall.outer = *givens_.profile;
    // With one side lost in shadow the outline is too narrow, and its axis is off. The picture's centre is better.
    outline_.distinct = outline_.distinct && outline_fits_profile(rig_, outline_);
    if (!outline_.distinct) view.roll = view.aim_x_mm = 0;
  }

  EndHints end_hints() const {
    const auto section = by_motion_ ? sweep_section(survey_, rig_, pairs_of(rig_.passes[0])) : std::nullopt;
    return section ? EndHints{section->table, section->points[0].y} : EndHints{};
  }

  void follow_section(const std::vector<FramePair>& pairs) {
    const std::optional<Section> section = sweep_section(survey_, rig_, pairs);
    if (!section) throw no_outline();
    outline_ = find_outline(survey_, hint_from(*section, rig_, survey_.size()));
  }

  void reshape() {
    if (!placed_) shape_from_outline(rig_, outline_);
    set_scale();
  }

  void set_scale() {
    const double height_mm = givens_.height_mm ? givens_.height_mm->value : kAssumedHeightMm;
    const bool by_distance = !givens_.height_mm && fit_.true_scale;
    rescale(rig_, by_distance ? givens_.distance_mm->value / rig_.viewpoint.distance_mm()
                              : height_mm / rig_.wall.outer.height_mm);
    if (wall_known_) rig_.wall.thickness_mm = givens_.wall_mm->value;
  }

  void adjust(const std::vector<EdgeSighting>& edges) {
    quality_ = adjust_rig(rig_, givens_, matches_, edges, wall_known_ || !moves_);
    if (wall_known_) return;
    const double radius_mm = rig_.wall.outer.max_radius_mm();
    rig_.wall.thickness_mm =
        std::clamp(rig_.wall.thickness_mm, (shoot_.opaque() ? -0.03 : 0.004) * radius_mm, 0.6 * radius_mm);
  }

  /// With no motion to go by, the pitch is the one at which the table's edge looks most like a circle, or failing
  /// that the lip and the base.
  void pitch_from_rims() {
    const std::vector<cv::Mat3b> pictures = steady_pictures(survey_, rig_);
    const auto scan = [&](double step_deg, const auto& evidence_of) {
      const auto set_pitch = [&](long i) {
        rig_.viewpoint.pitch = radians(static_cast<double>(i) * step_deg - 6);
        reshape();
      };
      std::vector<double> evidence(static_cast<size_t>(36 / step_deg));
      for (long i = 0; i < std::ssize(evidence); ++i) {
        set_pitch(i);
        Rig trial = rig_;
        evidence[i] = evidence_of(pictures, trial);
      }
      // The table's far edge also makes a circle with its underside, at a steeper pitch, so take the first good peak.
      const double most = *std::max_element(evidence.begin(), evidence.end());
      auto best = std::find_if(evidence.begin(), evidence.end(), [&](double value) { return value >= 0.8 * most; });
      while (best + 1 != evidence.end() && best[1] > *best) ++best;
      set_pitch(best - evidence.begin());
      return most > 0;
    };
    if (!scan(1, table_evidence)) scan(3, [](const auto& steady, Rig& trial) { return find_ends(steady, trial); });
  }

  const Shoot& shoot_;
  RigFit& fit_;
  Survey& survey_;
  Rig& rig_;
  Givens givens_;
  bool by_motion_;
  Outline outline_;
  bool placed_ = false, wall_known_ = false, moves_ = false;
  std::vector<Match> matches_;
  std::vector<PassRig> followed_;  // before any fit
  FitQuality quality_;
  double ends_evidence_ = 1;
};

RigFit fit_from(const Shoot& shoot, const Survey& survey, Guide guide) {
  RigFit fit{survey};
  Fitter fitter(shoot, fit, guide);
  const std::array steps = {&Fitter::guess, &Fitter::find_angles, &Fitter::fit_to_motion, &Fitter::fit_ends,
                            &Fitter::fit_everything};
  Progress progress("Measuring the rig", steps.size() + 1);
  for (const auto step : steps) {
    (fitter.*step)();
    progress.advance();
  }
  fitter.check();
  fitter.align();
  fitter.describe();
  return fit;
}

}  // namespace

RigFit fit_rig(const Shoot& shoot) {
  const Survey survey = survey_shoot(shoot);
  if (shoot.opaque() && !gather_givens(shoot, survey).place_the_camera()) {
    try {
      return fit_from(shoot, survey, Guide::kMotion);
    } catch (const Error&) {
      // A plain or mirror-like vessel has only its outline to go by. Any other fault will come up again.
    }
  }
  return fit_from(shoot, survey, Guide::kOutline);
}

}  // namespace milkink
