#include "datasets/truth.h"

#include <tuple>

#include "core/image/colour.h"
#include "core/optics/filling.h"
#include "core/optics/radius_curve.h"

namespace milkink {
namespace {

constexpr int kColumns = 600, kRows = 400;

/// The v at which a rising profile has that height.
float v_at_height(const Profile& profile, double y_mm) {
  const std::vector<dvec2>& points = profile.points();
  const size_t i =
      std::partition_point(points.begin() + 1, points.end() - 1, [&](dvec2 point) { return point.y < y_mm; }) -
      points.begin();
  const double arc_mm = glm::mix(profile.arcs_mm()[i - 1], profile.arcs_mm()[i],
                                 (y_mm - points[i - 1].y) / (points[i].y - points[i - 1].y));
  return static_cast<float>(1 - arc_mm / profile.length_mm());
}

/// Where a point of the compared grid lies in the true maps and in the built ones. `nudge` moves the second in u, and
/// in v at the top and at the bottom.
std::pair<vec2, vec2> places_of(const Material& truth, const Material& built, float left_edge, vec3 nudge,
                                ivec2 point) {
  const vec2 t = (vec2(point) + 0.5F) / vec2(kColumns, kRows), at(t.x, 0.1F + 0.8F * t.y);
  const float v = v_at_height(built.layer, truth.layer.point_at(truth.layer.arc_at_v(at.y)).y);
  return {at, {at.x - left_edge + nudge.x, v + glm::mix(nudge.y, nudge.z, t.y)}};
}

/// At most 0.4% of the map in each of the three.
vec3 best_nudge(const Material& truth, const Material& built, float left_edge) {
  const auto miss = [&](vec3 nudge) {
    float sum = 0;
    for (int i = 0; i < kColumns * kRows; i += 23) {
      const auto [at, built_at] = places_of(truth, built, left_edge, nudge, {i % kColumns, i / kColumns});
      sum += glm::distance(sample_map(truth.transmission, at), sample_map(built.transmission, built_at));
    }
    return sum;
  };
  vec3 best(0);
  float least = miss(best);
  for (const float step : {0.002F, 0.001F, 0.0005F, 0.00025F, 0.00012F}) {
    for (int axis = 0; axis < 3; ++axis) {
      const vec3 centre = best;
      for (const float move : {-step, step}) {
        vec3 nudge = centre;
        nudge[axis] += move;
        if (const float sum = miss(nudge); sum < least) std::tie(least, best) = std::pair(sum, nudge);
      }
    }
  }
  return best;
}

}  // namespace

Departure departure_from(const Material& truth, const Material& built) {
  Departure departure{.wall_mm = built.wall_mm - truth.wall_mm};
  const RadiusCurve outer = radius_curve_of(built.outer);
  for (const dvec2 point : truth.outer.points()) {
    departure.profile_mm +=
        std::abs(outer.at(point.y).radius_mm - point.x) / static_cast<double>(truth.outer.points().size());
  }
  const auto width = static_cast<double>(built.diffuse.width);
  const auto left_edge =
      static_cast<float>((std::round(std::stod(built.made.at("seam_deg")) / 360 * width) - 0.5) / width);
  const vec3 nudge = best_nudge(truth, built, left_edge);
  double squares = 0;
  for (int y = 0; y < kRows; ++y) {
    for (int x = 0; x < kColumns; ++x) {
      const auto [at, built_at] = places_of(truth, built, left_edge, nudge, {x, y});
      const vec3 diffuse = sample_map(truth.diffuse, at), transmission = sample_map(truth.transmission, at);
      const vec3 built_diffuse = sample_map(built.diffuse, built_at),
                 built_transmission = sample_map(built.transmission, built_at);
      const vec3 filled = layer_over_liquid(diffuse, transmission, kMilkReflectance);
      const vec3 built_filled = layer_over_liquid(built_diffuse, built_transmission, kMilkReflectance);
      for (int c = 0; c < 3; ++c) {
        departure.diffuse += std::abs(built_diffuse[c] - diffuse[c]) / (3.0 * kColumns * kRows);
        departure.transmission += std::abs(built_transmission[c] - transmission[c]) / (3.0 * kColumns * kRows);
        squares += square(srgb_from_linear(built_filled[c]) - srgb_from_linear(filled[c])) / (3.0 * kColumns * kRows);
      }
    }
  }
  departure.psnr_db = -10 * std::log10(squares);
  return departure;
}

}  // namespace milkink
