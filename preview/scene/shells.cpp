// A camera sees only a vessel's side walls. This closes them with a round lip and a flat base.

#include "preview/scene/shells.h"

#include <algorithm>

namespace milkink {
namespace {

using Points = std::vector<dvec2>;

constexpr int kSteps = 1200;
constexpr double kSmoothing = 0.004;  // of a wall's length: enough to take out a measurement's pixel steps
constexpr double kOnAxisMm = 1e-3;
constexpr double kSheetGap = 8e-4;  // of the vessel's size, between a free sheet and the wall
constexpr double kLift = 2e-4;      // of the vessel's size, between its underside and the floor

dvec2 tangent_at(const Profile& profile, double arc_mm) {
  const dvec2 normal = profile.normal_at(arc_mm);
  return {-normal.y, normal.x};
}

dvec2 bezier(dvec2 a, dvec2 b, dvec2 c, dvec2 d, double t) {
  const double s = 1 - t;
  return s * s * s * a + 3 * s * t * (s * b + t * c) + t * t * t * d;
}

/// Even steps along the curve through the points. It is straight beside a corner, and a cubic elsewhere.
Points resample(const Profile& profile) {
  const std::vector<double>& arcs = profile.arcs_mm();
  Points points;
  size_t k = 0;
  for (int i = 0; i <= kSteps; ++i) {
    const double arc_mm = profile.length_mm() * i / kSteps;
    while (k + 2 < arcs.size() && arcs[k + 1] < arc_mm) ++k;
    const dvec2 a = profile.points()[k], b = profile.points()[k + 1], chord = glm::normalize(b - a);
    const double length = arcs[k + 1] - arcs[k];
    const auto handle = [&](size_t at, dvec2 other) {
      const bool corner = glm::dot(glm::normalize(other), chord) < 0.75;
      return (corner ? chord : tangent_at(profile, arcs[at])) * length / 3.0;
    };
    const dvec2 before = k > 0 ? a - profile.points()[k - 1] : chord;
    const dvec2 after = k + 2 < arcs.size() ? profile.points()[k + 2] - b : chord;
    points.push_back(bezier(a, a + handle(k, before), b - handle(k + 1, after), b, (arc_mm - arcs[k]) / length));
  }
  return points;
}

/// A Gaussian blur along the curve, with its width as a share of the length. The ends stay where they are.
Profile smooth(const Profile& profile, double width) {
  const Points points = resample(profile);
  const auto at = [&](int i) {
    const int end = std::clamp(i, 0, kSteps);
    if (i == end) return points[i];
    const dvec2 inside = points[2 * end - i];
    return points[end].x < kOnAxisMm ? dvec2(-inside.x, inside.y) : 2.0 * points[end] - inside;
  };
  const double sigma = width * kSteps;
  std::vector<double> weights;
  for (int k = 0; k <= 4 * sigma; ++k) weights.push_back(std::exp(-0.5 * square(k / sigma)));
  Points smoothed;
  for (int i = 0; i <= kSteps; ++i) {
    dvec3 sum(points[i], 1);
    for (int k = 1; k < std::ssize(weights); ++k) sum += weights[k] * dvec3(at(i - k) + at(i + k), 2);
    smoothed.emplace_back(std::max(sum.x / sum.z, 0.0), sum.y / sum.z);
  }
  return Profile(smoothed);
}

bool has_corners(const Profile& profile) {
  const Points& p = profile.points();
  for (size_t i = 2; i < p.size(); ++i) {
    if (glm::dot(glm::normalize(p[i] - p[i - 1]), glm::normalize(p[i - 1] - p[i - 2])) < 0.99) return true;
  }
  return false;
}

void add_cubic(Points& points, dvec2 a, dvec2 b, dvec2 c, dvec2 d) {
  for (int i = 0; i <= 64; ++i) points.push_back(glm::max(bezier(a, b, c, d, i / 64.0), dvec2(0, -1e30)));
}

/// A wall with a flat bottom.
struct Cup {
  Points points;
  /// The length along the cup less the length along the wall, where they coincide.
  double shift_mm = 0;
};

/// Cuts the wall where it first rises through `bottom_mm` and at `end_mm` along it, and joins it to the axis with a
/// corner of about the radius `round_mm`. A wall that starts on the axis has its own bottom.
Cup cup_of(const Profile& wall, double bottom_mm, double end_mm, double round_mm) {
  const std::vector<double>& arcs = wall.arcs_mm();
  Cup cup;
  double start_mm = 0;
  if (wall.points().front().x >= kOnAxisMm) {
    size_t first = 0;
    while (arcs[first + 1] < end_mm / 2 && wall.points()[first].y < bottom_mm) ++first;
    const dvec2 corner = wall.points()[first];
    round_mm = std::min({round_mm, corner.x / 2, end_mm / 8});
    start_mm = arcs[first] + round_mm;
    const dvec2 from = corner - dvec2(round_mm, 0), to = wall.point_at(start_mm);
    cup.points.emplace_back(0, corner.y);
    add_cubic(cup.points, from, from + dvec2(0.6 * round_mm, 0), to - 0.6 * round_mm * tangent_at(wall, start_mm), to);
    cup.shift_mm = Profile(cup.points).length_mm() - start_mm;
  } else {
    cup.points.push_back(wall.points().front());
  }
  const double spare_mm = 0.25 * wall.length_mm() / kSteps;
  for (size_t i = 0; i < arcs.size(); ++i) {
    if (arcs[i] > start_mm + spare_mm && arcs[i] < end_mm - spare_mm) cup.points.push_back(wall.points()[i]);
  }
  cup.points.push_back(wall.point_at(end_mm));
  return cup;
}

/// The length along `profile` of its point nearest to `point`, looking only at its upper half.
double nearest_arc(const Profile& profile, dvec2 point) {
  const Points& p = profile.points();
  const auto nearest = std::min_element(p.begin() + std::ssize(p) / 2, p.end(), [&](dvec2 a, dvec2 b) {
    return glm::distance(a, point) < glm::distance(b, point);
  });
  return profile.arcs_mm()[nearest - p.begin()];
}

vec2 map_v_of(const Cup& cup, const Profile& wall) {
  const double length_mm = Profile(cup.points).length_mm();
  return {1 - (length_mm - cup.shift_mm) / wall.length_mm(), length_mm / wall.length_mm()};
}

/// Both walls are cut back until a half-round lip between them keeps the vessel's height.
Shells join_walls(const Profile& outer, const Profile& inner, double size_mm) {
  const dvec2 inner_top = inner.points().back();
  const double wall_mm =
      std::max(glm::distance(outer.point_at(nearest_arc(outer, inner_top)), inner_top), 1e-3 * size_mm);
  const double cut_mm = std::min(wall_mm / 2, 0.2 * std::min(outer.length_mm(), inner.length_mm()));
  const double inner_end = std::min(inner.length_mm(), nearest_arc(inner, outer.point_at(outer.length_mm() - cut_mm)));
  const double outer_end = outer.length_mm() - cut_mm;
  const double base_mm = outer.points().front().y + kLift * size_mm;

  Cup outside = cup_of(outer, base_mm, outer_end, 0.012 * size_mm);
  const Cup inside = cup_of(inner, outside.points.front().y + wall_mm, inner_end, 0.025 * size_mm);
  const dvec2 from = outside.points.back(), to = inside.points.back();
  const dvec2 rising = tangent_at(outer, outer_end), falling = tangent_at(inner, inner_end);
  // Where one wall ends lower than the other, its end of the lip is drawn out to make up for it.
  const double lead = glm::dot(from - to, rising);
  const double handle = 2.0 / 3 * std::sqrt(std::max(square(glm::distance(from, to)) - square(lead), 0.0));
  add_cubic(outside.points, from, from + rising * (handle + std::max(-lead, 0.0)),
            to + falling * (handle + std::max(lead, 0.0)), to);
  return {.glass = Profile(outside.points),
          .layer = Profile(inside.points),
          .fused = true,
          .map_v = map_v_of(inside, inner)};
}

/// The layer's place becomes bare glass.
void close_glass(Shells& shells) {
  Points points = shells.glass.points();
  points.insert(points.end(), shells.layer.points().rbegin(), shells.layer.points().rend());
  shells.glass = Profile(points);
  shells.fused = false;
}

bool by_height(dvec2 a, dvec2 b) { return a.y < b.y; }

/// `cavity` rises from the axis.
void add_liquid(Shells& shells, const Points& cavity, double fill) {
  const double top_mm = std::max_element(cavity.begin(), cavity.end(), by_height)->y;
  const double level_mm = glm::mix(cavity.front().y, top_mm, std::clamp(fill, 0.005, 0.995));
  for (size_t i = 1; i < cavity.size(); ++i) {
    if (cavity[i].y <= level_mm || cavity[i - 1].y > level_mm) continue;
    const double r =
        glm::mix(cavity[i - 1].x, cavity[i].x, (level_mm - cavity[i - 1].y) / (cavity[i].y - cavity[i - 1].y));
    if (r < kOnAxisMm) return;
    // A little into the wall, so that no light slips past the edge.
    shells.liquid = Profile({{r + 1e-4 * top_mm, level_mm}, {0, level_mm}});
    shells.level_mm = static_cast<float>(level_mm);
    return;
  }
}

}  // namespace

Shells shells_of(const Vessel& vessel) {
  const Material& material = *vessel.material;
  double size_mm = 2 * material.outer.max_radius_mm();
  for (const dvec2 point : material.outer.points()) size_mm = std::max(size_mm, point.y);
  const auto tidy = [](const Profile& given) {
    return !given.empty() && has_corners(given) ? smooth(given, 0.001) : given;
  };

  Shells shells;
  Points cavity;
  if (material.opaque) {
    const Profile wall = smooth(material.outer, kSmoothing);
    const Cup cup = cup_of(wall, wall.points().front().y + kLift * size_mm, wall.length_mm(), 0.006 * size_mm);
    shells = {.layer = Profile(cup.points), .map_v = map_v_of(cup, wall)};
    cavity = cup.points;
  } else if (material.outer.points().front().x < kOnAxisMm && material.outer.points().back().x < kOnAxisMm) {
    shells = {.glass = tidy(material.outer), .layer = tidy(material.layer)};
    cavity.assign(shells.glass.points().rbegin(), shells.glass.points().rend());
  } else {
    const Profile outer = smooth(material.outer, kSmoothing);
    const bool measured =
        !vessel.wall_mm && !material.layer.empty() && material.layer.points() != material.outer.points();
    const double wall_mm = std::max<double>(vessel.wall_mm.value_or(material.wall_mm), 2e-3 * size_mm);
    shells = join_walls(outer, smooth(measured ? material.layer : inset(outer, wall_mm), kSmoothing), size_mm);
    cavity = shells.layer.points();
    if (material.layer.empty() || !vessel.fused) {
      close_glass(shells);
      Points sheet = inset(shells.layer, kSheetGap * size_mm).points();
      sheet.front().x = 0;
      shells.layer = material.layer.empty() ? Profile() : Profile(sheet);
    }
  }
  if (vessel.filling != Filling::kEmpty) add_liquid(shells, cavity, vessel.fill);
  if (const Profile& glass = shells.glass; !glass.empty() && !shells.fused) {
    const auto top = std::max_element(glass.points().begin(), glass.points().end(), by_height);
    shells.lip_v = static_cast<float>(1 - glass.arcs_mm()[top - glass.points().begin()] / glass.length_mm());
  }
  return shells;
}

float layer_v_near(const Shells& shells, dvec2 point) {
  const Points& p = shells.layer.points();
  const std::vector<double>& arcs = shells.layer.arcs_mm();
  double least = HUGE_VAL, v = 0;
  for (size_t i = 1; i < p.size(); ++i) {
    const double t = std::clamp(glm::dot(point - p[i - 1], p[i] - p[i - 1]) / square(arcs[i] - arcs[i - 1]), 0.0, 1.0);
    const double distance = glm::distance(point, glm::mix(p[i - 1], p[i], t));
    if (distance >= least) continue;
    least = distance;
    v = 1 - glm::mix(arcs[i - 1], arcs[i], t) / arcs.back();
  }
  return static_cast<float>(v);
}

}  // namespace milkink
