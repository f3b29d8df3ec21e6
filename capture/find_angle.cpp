// Finds the table's angle from pictures. The table itself supplies the derivative: two pictures a known angle apart
// say how the picture changes with the angle, and Gauss-Newton steps then turn it until it matches a finished frame.
// That needs no model of the camera or the vessel.

#include "capture/find_angle.h"

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "capture/waiting.h"
#include "core/base/progress.h"
#include "core/image/opencv.h"
#include "core/image/resize.h"

namespace milkink::capture {
namespace {

/// Test pictures are this far apart: less than the blur of a view, so that one of them is near enough to lock on.
constexpr double kStrideDeg = 2;

/// A small, soft picture, free of flicker and with its highlights tamed.
struct View {
  double table_deg = 0;
  cv::Mat look;
  double level = 0;  // the square root of the brightness that was divided out
};

View view_of(double table_deg, const Image& thumbnail) {
  const Image small = resize(thumbnail, {128, 96});
  cv::Mat root;
  cv::sqrt(cv::max(as_mat(small), 0), root);
  cv::GaussianBlur(root, root, {}, 1.5);
  const double level = std::max(cv::norm(root), 1e-9);
  return {table_deg, root / level, level};
}

View view_of(const JournalFrame& frame) { return view_of(frame.table_deg, inspect_frame(frame).thumbnail); }

double distance(const View& a, const View& b) { return cv::norm(a.look, b.look); }

/// Flicker stays under a quarter of the light. Another filling, or a lamp that is off, does not.
bool same_light(const View& a, const View& b) { return std::abs(2 * std::log(a.level / b.level)) < 0.25; }

class Finder {
 public:
  explicit Finder(Studio& studio) : studio_(studio), limits_(studio.rig.gantry.axes.at(Axis::kTable)) {}

  View look(double table_deg, bool careful = true) {
    studio_.stage.go(Axis::kTable, std::clamp(table_deg, limits_.min_deg, limits_.max_deg));
    return view_of(studio_.stage.angle_deg(Axis::kTable), studio_.check(careful).thumbnail);
  }

  /// Looks twice, to learn how much two pictures of the same thing differ.
  View first_look(double table_deg, bool careful = true) {
    View view = look(table_deg, careful);
    noise_ = std::max(distance(view, look(table_deg, careful)), 1e-4);
    return view;
  }

  bool alike(const View& a, const View& b) const { return same_light(a, b) && distance(a, b) < 1.5 * noise_; }
  bool distinct(const View& a, const View& b) const { return distance(a, b) > 3 * noise_; }

  /// What must be added to the table's angle, if `frame` is seen within a degree or two of `near_deg`.
  std::optional<double> lock_on(const View& frame, double near_deg) {
    const View before = look(near_deg - kStrideDeg / 2);
    View here = look(near_deg);
    const View after = look(near_deg + kStrideDeg / 2);
    if (!distinct(before, after) || after.table_deg <= before.table_deg) return {};
    const cv::Mat slope = (after.look - before.look) / (after.table_deg - before.table_deg);
    constexpr int kMostSteps = 5;
    constexpr double kCloseDeg = 0.15;
    for (int step = 0; step < kMostSteps; ++step) {
      const cv::Mat gap = frame.look - here.look;
      const double turn_deg = gap.dot(slope) / slope.dot(slope);
      if (std::abs(turn_deg) > 2 * kStrideDeg) return {};
      if (std::abs(turn_deg) < kCloseDeg || step + 1 == kMostSteps) {
        const bool same = cv::norm(gap - turn_deg * slope) < 0.25 * distance(before, after) + 1.5 * noise_;
        return same && same_light(frame, here) ? std::optional(frame.table_deg - here.table_deg - turn_deg)
                                               : std::nullopt;
      }
      here = look(here.table_deg + turn_deg);
    }
    return {};
  }

  /// Steps through the range until a picture is like one of `frames` and can be locked on.
  std::optional<double> sweep(const std::vector<View>& frames, double from_deg, double to_deg) {
    View last = look(from_deg - kStrideDeg);
    for (double at_deg = from_deg; at_deg < std::min(to_deg, limits_.max_deg) + kStrideDeg; at_deg += kStrideDeg) {
      const View here = look(at_deg);
      const View& best = *std::min_element(frames.begin(), frames.end(), [&](const View& a, const View& b) {
        return distance(a, here) < distance(b, here);
      });
      saw_motion_ |= distinct(here, last);
      if (distinct(here, last) && same_light(best, here) && distance(best, here) < 0.8 * distance(here, last)) {
        if (const auto correction_deg = lock_on(best, here.table_deg)) return correction_deg;
      }
      last = here;
    }
    return {};
  }

  bool saw_motion() const { return saw_motion_; }

 private:
  Studio& studio_;
  const AxisRig& limits_;
  double noise_ = 0;
  bool saw_motion_ = false;
};

/// The frames from `from_deg` on, thinned to about one a degree.
std::vector<View> views_from(const JournalPass& pass, double from_deg) {
  std::vector<View> views;
  for (const auto& [index, frame] : pass.frames) {
    stop_if_interrupted();
    const bool spaced = views.empty() || frame.table_deg - views.back().table_deg > 0.85;
    if (frame.table_deg >= from_deg && spaced) views.push_back(view_of(frame));
  }
  return views;
}

std::optional<double> search(Finder& finder, const JournalPass& pass) {
  const double step_deg = 360.0 / pass.plan.frames, last_deg = pass.frames.rbegin()->second.table_deg;
  // The table is up to three frames past the last one that was finished. Looking there first is quick, and cannot be
  // fooled by a pattern that repeats.
  const double doubt_deg = 3 * step_deg + kStrideDeg;
  const double start_deg = last_deg - doubt_deg;
  const auto near = finder.sweep(views_from(pass, last_deg - 2 * doubt_deg), start_deg, last_deg + kStrideDeg);
  if (near || !finder.saw_motion()) return near;

  const std::vector<View> frames = views_from(pass, -360);
  const double arc_deg = last_deg - frames.front().table_deg;
  for (double at_deg = last_deg; at_deg < last_deg + 360; at_deg += std::max(arc_deg, step_deg + kStrideDeg)) {
    if (const auto found = finder.sweep(frames, at_deg, at_deg + step_deg)) return found;
  }
  return {};
}

}  // namespace

void regain_table(Studio& studio) {
  Stage& stage = studio.stage;
  if (stage.status().absolute) return;
  const JournalPass& pass = studio.store.pass(studio.pass);
  const View last = view_of(pass.frames.rbegin()->second);
  const double step_deg = 360.0 / pass.plan.frames, believed_deg = stage.angle_deg(Axis::kTable);
  const bool counted = stage.count_kept() && (studio.rig.gantry.home || std::abs(believed_deg - 180) < 200);
  if (!counted) stage.call_table(last.table_deg, false);

  Finder finder(studio);
  const View here = finder.first_look(last.table_deg);
  if (counted && finder.alike(here, last)) return;
  note("Finding the table's angle from the pictures.");
  auto correction_deg = counted ? finder.lock_on(last, last.table_deg) : std::nullopt;
  if (!correction_deg) correction_deg = search(finder, pass);
  if (correction_deg) {
    // Pictures are less exact than a count that they agree with.
    constexpr double kAgreeDeg = 0.05;
    if (counted && std::abs(*correction_deg) < kAgreeDeg) return;
    return stage.call_table(stage.angle_deg(Axis::kTable) + *correction_deg);
  }
  stage.go(Axis::kTable, last.table_deg);
  throw Error(
      "The table's position is lost, and {}. The last finished frame was at {:.2f}°, and frames are {:.4g}° apart.\n"
      "Say where the table stands with --table-deg, or shoot the pass again with --pass {} --restart.",
      finder.saw_motion() ? "no picture matches the frames, so the filling, the light or the view may have changed"
                          : "the vessel looks the same from every side",
      last.table_deg, step_deg, studio.pass);
}

void check_closure(Studio& studio) {
  const JournalPass& pass = studio.store.pass(studio.pass);
  if (studio.stage.status().absolute || !studio.stage.reaches(Axis::kTable, 360)) return;
  View first = view_of(pass.frames.begin()->second);
  first.table_deg += 360;
  Finder finder(studio);
  if (const View here = finder.first_look(first.table_deg, false); !finder.distinct(here, first)) return;
  constexpr double kHarmlessDeg = 0.2;
  const auto error_deg = finder.lock_on(first, first.table_deg);
  if (error_deg && std::abs(*error_deg) < kHarmlessDeg) return;
  studio.warn(fmt::format(
      "After a full turn of the {} pass, the vessel {}. The motor missed steps, the vessel slipped, the light changed "
      "or units_per_turn is wrong, so the journal's angles may be off.",
      studio.pass,
      error_deg ? fmt::format("is {:.2f}° from where it began", std::abs(*error_deg)) : "does not look as it began"));
}

}  // namespace milkink::capture
