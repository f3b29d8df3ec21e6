#include "calibration/ends.h"

#include <opencv2/imgproc.hpp>

#include "calibration/probes.h"
#include "calibration/shape.h"
#include "core/base/parallel.h"

namespace milkink {
namespace {

/// One way in which the vessel might end: a parabola from an anchor, where the profile is trusted, to a rim.
struct Ending {
  dvec2 anchor{0}, rim{0};
  double slope = 0;  // at the anchor
  double rim_evidence = 0, merit = -1e9;

  double bend() const { return (rim.x - anchor.x - slope * (rim.y - anchor.y)) / square(rim.y - anchor.y); }
  Station side_at(double y_mm, int side) const {
    const double h = y_mm - anchor.y;
    return {{anchor.x + h * (slope + h * bend()), y_mm}, side, slope + 2 * h * bend()};
  }
};

class Judge {
 public:
  Judge(const std::vector<cv::Mat3b>& pictures, const Rig& rig, bool lip)
      : pictures_(pictures), rig_(rig), camera_(camera_of(rig.lens, rig.viewpoint)), lip_(lip) {}

  Table table;
  std::optional<double> pattern_top_mm;

  /// The best ending has a clear rim that the sides lead up to. The bottom of the liquid is a clear rim too, but the
  /// sides go on past it; so is the table's edge, but they stop short of it.
  Ending judge(Ending ending) const {
    const std::vector<Station> rim = rim_stations(ending.rim, lip_, camera_.eye.y);
    ending.rim_evidence = 0;
    for (const Station& station : rim) ending.rim_evidence += evidence(station) / static_cast<double>(rim.size());
    // A small circle lies along any edge at all.
    ending.rim_evidence *= std::min(1.0, 2 * ending.rim.x / ending.anchor.x);
    const double length_mm = ending.rim.y - ending.anchor.y, stride_mm = 0.008 * rig_.wall.outer.height_mm;
    const int count = static_cast<int>(std::abs(length_mm) / stride_mm) + 1;
    double support = 0;
    bool cut_off = false;
    for (int i = 0; i < count; ++i) {
      const double y_mm = ending.anchor.y + length_mm * (i + 0.5) / count;
      support += (evidence(ending.side_at(y_mm, -1)) + evidence(ending.side_at(y_mm, 1))) / 2 - kNeutral;
      cut_off |= is_below_picture(ending.side_at(y_mm, 1).point);
    }
    ending.merit = ending.rim_evidence + 0.2 * support * std::abs(length_mm) / (count * stride_mm) -
                   0.25 * square(2 * ending.bend() * length_mm);
    if (cut_off) ending.merit -= 1.5;  // nothing there could be mapped
    if (pattern_top_mm) ending.merit += 0.4 * std::exp(-square((ending.rim.y - *pattern_top_mm) / (3 * stride_mm)));
    // No base is under the table. An opaque one shows where it ends, but clear glass may reach the table unseen.
    const double pull = rig_.wall.ior > 1 || table.touched ? 3 : 0.7;
    const double above_px = (ending.rim.y - table.top_mm) * rig_.viewpoint.px_per_mm();
    ending.merit += pull * table.evidence * std::exp(-square(above_px / 2)) -
                    (table.top_mm - ending.rim.y > 2 * stride_mm ? 1.5 : 0);
    return ending;
  }

  bool is_below_picture(dvec2 circle) const { return project(camera_, revolve(circle, 0)).y > pictures_[0].rows + 1; }

  /// How clearly a circle shows in front of the vessel, and behind it. A round table's top edge does both.
  dvec2 arcs_of(dvec2 circle, double vessel_radius_mm) const {
    constexpr int kPoints = 6;
    const double beside = std::asin(vessel_radius_mm / circle.x);
    const auto arc = [&](double from, double to) {
      double sum = 0;
      for (int i = 0; i < kPoints; ++i)
        sum += evidence({circle, 0, 0, (i % 2 == 0 ? 1 : -1) * glm::mix(from, to, (i + 0.5) / kPoints)}, 0);
      return sum / kPoints;
    };
    // A band on the vessel is a near arc too, but does not go on beside it.
    const double middle = arc(0, beside);
    if (middle < 0.2) return dvec2(0);
    return {std::min(middle, arc(beside, radians(88.0))), arc(radians(100.0), kPi - beside)};
  }

 private:
  static constexpr double kNeutral = 0.25;

  double evidence(const Station& station, float outermost = 0.8F) const {
    const auto probe = probe_at(camera_, station, {pictures_[0].cols, pictures_[0].rows});
    if (!probe) return station.side != 0 ? 0.7 * kNeutral : 0;
    const dvec2 out = station.side != 0 || (probe->normal.y < 0) == lip_ ? probe->normal : -probe->normal;
    float here = 0, beyond = 0;
    for (size_t pass = 0; pass < pictures_.size(); ++pass) {
      const auto colour = [&](double px, double along_px = 0) {
        return colour_at(pictures_[pass], probe->pixel + rig_.passes[pass].poses[0].shift_px + px * out +
                                              along_px * dvec2(-out.y, out.x));
      };
      // What changes as much along the edge as across it is grain.
      const float grain = glm::distance(colour(2, -1), colour(2, 1));
      here = std::max(here, glm::distance(colour(-1), colour(1)) - grain);
      beyond = std::max(beyond, glm::distance(colour(2), colour(7)));
    }
    // Thick glass shows edges inside its outline that are stronger than it, but only the outline has nothing beyond.
    return edge_evidence(2 * here) * (1 - outermost * edge_evidence(beyond));
  }

  const std::vector<cv::Mat3b>& pictures_;
  const Rig& rig_;
  Camera camera_;
  bool lip_;
};

/// The front half of a circle that is wider than the vessel.
struct NearEdge {
  double y_mm = 0, radius_mm = 0, evidence = 0;
};

/// A circle that is a little lower and narrower has nearly the same front, so each edge shows as a run of the best
/// circles of each height. Returns the runs' middles.
std::vector<NearEdge> near_edges(const std::vector<NearEdge>& bests, double px_mm) {
  std::vector<NearEdge> edges;
  for (size_t first = 0, end = 0; first < bests.size(); first = std::max(end, first + 1)) {
    dvec3 sum(0);
    for (end = first; end < bests.size() && bests[end].evidence > 0.5; ++end) {
      if (end > first && std::abs(bests[end].radius_mm - bests[end - 1].radius_mm) > 9 * px_mm) break;
      sum += (bests[end].evidence - 0.5) * dvec3(bests[end].y_mm, bests[end].radius_mm, 1);
    }
    if (sum.z > 0) edges.push_back({sum.x / sum.z, sum.y / sum.z});
  }
  return edges;
}

/// Looks for a round table's edge, near the profile's present base and wider than the vessel.
Table find_table(const Judge& judge, const Rig& rig) {
  const RadiusCurve& outer = rig.wall.outer;
  const double highest_mm = 0.2 * outer.height_mm, lowest_mm = -0.2 * outer.height_mm;
  const double px_mm = 1 / rig.viewpoint.px_per_mm(), widest_mm = rig.wall.outer.max_radius_mm();
  const auto count = static_cast<size_t>((highest_mm - lowest_mm) / px_mm) + 3;
  std::vector<NearEdge> fronts(count);
  std::vector<double> wholes(count);
  parallel_for(static_cast<int>(count), [&](int i) {
    const double y_mm = highest_mm - i * px_mm;
    const double vessel_mm =
        std::max({outer.at(std::max(y_mm, 0.0)).radius_mm, outer.at(0.1 * outer.height_mm).radius_mm, px_mm});
    const double narrowest_mm = std::max(1.15 * vessel_mm, kNarrowestTable * widest_mm);
    for (int k = 0; narrowest_mm + 2 * k * px_mm < 3 * widest_mm; ++k) {
      const dvec2 arcs = judge.arcs_of({narrowest_mm + 2 * k * px_mm, y_mm}, vessel_mm);
      if (arcs.x > fronts[i].evidence) fronts[i] = {y_mm, narrowest_mm + 2 * k * px_mm, arcs.x};
      wholes[i] = std::max(wholes[i], std::min(arcs.x, arcs.y));
    }
  });
  const std::vector<NearEdge> edges = near_edges(fronts, px_mm);
  const auto twin_of = [&](const NearEdge& edge) {
    return std::find_if(edges.begin(), edges.end(), [&](const NearEdge& other) {
      return std::abs(other.y_mm - edge.y_mm) > 4 * px_mm && std::abs(other.radius_mm / edge.radius_mm - 1) < 0.04;
    });
  };
  const auto best = std::max_element(wholes.begin() + 1, wholes.end() - 1);
  if (*best > 0.4) {
    Table table{
        highest_mm - (static_cast<double>(best - wholes.begin()) + peak_offset(best[-1], *best, best[1])) * px_mm,
        *best};
    // Seen from low down, the underside can pass for a whole circle too. The top is then its twin above.
    for (const NearEdge& edge : edges) {
      const auto twin = twin_of(edge);
      if (std::abs(edge.y_mm - table.top_mm) < 3 * px_mm && twin != edges.end() && twin->y_mm > edge.y_mm)
        return {table.top_mm + twin->y_mm - edge.y_mm, table.evidence};
    }
    return table;
  }
  // With its far edge lost against the backdrop, the highest near edge is its top only if its underside shows too.
  if (edges.empty()) return {};
  return {edges[0].y_mm, twin_of(edges[0]) != edges.end() ? 0.5 : 0};
}

Ending find_end(const std::vector<cv::Mat3b>& pictures, const Rig& rig, bool lip, const EndHints& hints) {
  const RadiusCurve& outer = rig.wall.outer;
  const double px_mm = 1 / rig.viewpoint.px_per_mm(), outwards = lip ? 1 : -1;
  // A clear base shows the table and the backdrop through it, so its outline is the least to be trusted.
  const double doubt_mm = std::max((rig.wall.ior > 1 && !lip ? 0.13 : 0.06) * outer.height_mm, 6 * px_mm);
  Judge judge(pictures, rig, lip);
  if (!lip) judge.table = hints.table.found() ? hints.table : find_table(judge, rig);
  if (lip) judge.pattern_top_mm = hints.pattern_top_mm;
  double base_mm = std::max(judge.table.top_mm - 0.3 * doubt_mm, 0.0);
  for (double y_mm = base_mm; y_mm < outer.height_mm / 4; y_mm += px_mm) {
    if (judge.is_below_picture({outer.at(y_mm).radius_mm, y_mm})) base_mm = y_mm;
  }
  const double anchor_mm = (lip ? outer.height_mm : base_mm) - outwards * doubt_mm, reach_mm = doubt_mm / 4;
  const Ending start{
      {outer.at(anchor_mm).radius_mm, anchor_mm},
      {},
      (outer.at(anchor_mm + reach_mm).radius_mm - outer.at(anchor_mm - reach_mm).radius_mm) / (2 * reach_mm)};

  const auto better = [](const Ending& a, const Ending& b) { return a.merit < b.merit; };
  std::vector<Ending> bests(
      static_cast<size_t>((0.7 * doubt_mm + (judge.table.evidence > 0 ? 0.2 : 0.13) * outer.height_mm) / px_mm));
  parallel_for(static_cast<int>(bests.size()), [&](int i) {
    const double length_mm = 0.3 * doubt_mm + i * px_mm;
    const int spread = static_cast<int>(std::min(0.6 * length_mm, doubt_mm) / px_mm / 1.5);
    for (int k = -spread; k <= spread; ++k) {
      Ending ending = start;
      ending.rim = start.anchor + dvec2(start.slope, 1) * outwards * length_mm + dvec2(1.5 * k * px_mm, 0);
      if (ending.rim.x > px_mm) bests[i] = std::max(bests[i], judge.judge(ending), better);
    }
  });
  Ending best = *std::max_element(bests.begin(), bests.end(), better);
  if (best.rim.x <= 0) return {start.anchor, start.anchor + dvec2(0, outwards * px_mm)};  // it runs to a point
  for (const double step : {0.5, 0.25}) {
    const Ending centre = best;
    for (int i = 0; i < 9; ++i) {
      const int across = i % 3 - 1, up = i / 3 - 1;
      Ending ending = centre;
      ending.rim += step * px_mm * dvec2(across, up);
      best = std::max(best, judge.judge(ending), better);
    }
  }
  if (std::abs(best.rim.y - judge.table.top_mm) < 2 * px_mm)
    best.rim_evidence = std::max(best.rim_evidence, judge.table.evidence);
  // Either it stands on something, or its base is too clear to see.
  if (judge.table.found() && best.rim.y > judge.table.top_mm + 0.03 * outer.height_mm) best.rim_evidence *= 0.1;
  return best;
}

}  // namespace

std::vector<cv::Mat3b> steady_pictures(const Survey& survey, const Rig& rig) {
  constexpr size_t kFrames = 24;
  std::vector<cv::Mat3b> pictures(rig.passes.size());
  parallel_for(static_cast<int>(pictures.size()), [&](int pass) {
    const std::vector<Pose>& poses = rig.passes[pass].poses;
    const dvec3 middle(0, rig.wall.outer.height_mm / 2, 0);
    const dvec2 still = project(camera_of(rig.lens, rig.viewpoint), middle) + poses[0].shift_px;
    cv::Mat3f sum = cv::Mat3f::zeros(survey.passes[pass].mean.size());
    const cv::Rect whole({}, sum.size());
    double count = 0;
    for (size_t key = 0; key < poses.size(); key += (poses.size() + kFrames - 1) / kFrames, ++count) {
      const ivec2 sway(glm::round(project(frame_camera(rig, pass, poses[key]), middle) - still));
      const int margin = std::max(std::abs(sway.x), std::abs(sway.y));
      cv::Mat padded;
      cv::copyMakeBorder(survey.passes[pass].keys[key].pixels, padded, margin, margin, margin, margin,
                         cv::BORDER_REPLICATE);
      cv::accumulate(padded(whole + cv::Point(margin + sway.x, margin + sway.y)), sum);
    }
    sum.convertTo(pictures[pass], CV_8U, 1 / count);
  });
  return pictures;
}

double table_evidence(const std::vector<cv::Mat3b>& pictures, const Rig& rig) {
  return find_table(Judge(pictures, rig, false), rig).evidence;
}

double find_ends(const std::vector<cv::Mat3b>& pictures, Rig& rig, const EndHints& hints) {
  const Ending base = find_end(pictures, rig, false, hints), lip = find_end(pictures, rig, true, hints);
  std::vector<dvec2> points;
  for (int i = 0; i < 400; ++i) {
    const double y_mm = glm::mix(base.rim.y, lip.rim.y, (i + 0.5) / 400);
    const Station station = y_mm < base.anchor.y  ? base.side_at(y_mm, 1)
                            : y_mm > lip.anchor.y ? lip.side_at(y_mm, 1)
                                                  : side_station(rig.wall.outer, y_mm, 1);
    points.push_back(glm::max(station.point, dvec2(0, y_mm)));
  }
  set_profile(rig, points, base.rim.y, lip.rim.y);
  return std::sqrt(base.rim_evidence * lip.rim_evidence);
}

}  // namespace milkink
