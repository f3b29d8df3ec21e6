// Fits a profile with as few quadrics of revolution as the tolerance allows, and tests a ray against all of them at
// once. For a hundred spans that is faster than any tree, because it never branches.

#include "core/optics/lathe.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

#include "core/base/simd.h"

namespace milkink {
namespace {

constexpr int kSteps = 2048;           // of a profile, for the fit and for the normals
constexpr uint32_t kLanes = 16;        // of the widest vectors
constexpr double kMostCurvature = 60;  // of r² against y. Beyond it, floats lose the roots.
constexpr double kLeastCosine = 0.94;  // between the normals along one span
constexpr double kOverlap = 1e-5;      // of the vessel's size, so that no ray slips between spans
constexpr double kClearance = 1.2e-5;  // of the vessel's size

struct Sample {
  dvec2 point, normal;
  double arc_mm;
};

/// A wall is r² as a quadratic in y through three points. A floor is y as a straight line in r².
std::optional<LatheSpan> span_through(std::span<const Sample> samples, bool wall, double overlap_mm) {
  const dvec2 first = samples.front().point, last = samples.back().point, chord = last - first;
  const double middle_y = (first.y + last.y) / 2, rr0 = square(first.x), rr1 = square(last.x);
  const double length = glm::length(chord);
  if (std::abs(wall ? chord.y : chord.x) <= 0.05 * length) return {};
  LatheSpan span;
  if (wall) {
    const dvec2 middle = samples[samples.size() / 2].point;
    const double half = chord.y / 2, h = middle.y - middle_y, slope = (rr1 - rr0) / chord.y, mean = (rr0 + rr1) / 2;
    const double bend = samples.size() > 2 ? (square(middle.x) - mean - slope * h) / (h * h - half * half) : 0;
    if (!(std::abs(bend) <= kMostCurvature)) return {};
    span.quadric = glm::dvec4(1, -bend, -slope / 2, bend * half * half - mean) * glm::sign(chord.y);
    span.range = {0, 1 / (std::abs(half) + overlap_mm * std::abs(chord.y) / length), 0, middle_y};
  } else {
    const double slope = chord.y / (rr1 - rr0), mean = (rr0 + rr1) / 2;
    const double half = std::abs(rr1 - rr0) / 2 + 2 * overlap_mm * std::max(first.x, last.x);
    span.quadric = glm::dvec4(slope, 0, -0.5, -slope * mean) * glm::sign(chord.x);
    span.range = {1 / half, 0, -mean / half, middle_y};
  }
  const dvec2 along = chord * (samples.back().arc_mm - samples.front().arc_mm) / square(length);
  span.arc = {along.x, along.y, samples.front().arc_mm - glm::dot(along, first)};
  span.start_mm = static_cast<float>(samples.front().arc_mm);
  span.low = span.high = first;
  for (const Sample& sample : samples) {
    span.low = glm::min(span.low, vec2(sample.point));
    span.high = glm::max(span.high, vec2(sample.point));
  }
  return span;
}

bool follows(const LatheSpan& span, std::span<const Sample> samples, double tolerance_mm) {
  const glm::dvec4 q = span.quadric, range = span.range;
  return samples.size() == 2 || std::all_of(samples.begin(), samples.end(), [&](const Sample& sample) {
           const double r = sample.point.x, h = sample.point.y - range.w;
           const double value = q.x * r * r + (q.y * h + 2 * q.z) * h + q.w;
           return std::abs(value) <= 2 * tolerance_mm * std::hypot(q.x * r, q.y * h + q.z) &&
                  std::abs(range.x * r * r + range.y * h + range.z) <= 1.001 &&
                  glm::dot(sample.normal, samples.front().normal) >= kLeastCosine;
         });
}

std::vector<Sample> even_samples(const Profile& profile) {
  std::vector<Sample> samples;
  for (int i = 0; i <= kSteps; ++i) {
    const double arc_mm = profile.length_mm() * i / kSteps;
    samples.push_back({profile.point_at(arc_mm), profile.normal_at(arc_mm), arc_mm});
  }
  return samples;
}

/// Each span goes as far as it can, found by doubling and then halving the step.
void add_spans(std::span<const Sample> samples, int part, double tolerance_mm, double overlap_mm,
               std::vector<LatheSpan>& spans) {
  while (samples.size() > 1) {
    std::optional<LatheSpan> best;
    size_t count = 1;
    bool growing = true;
    for (size_t step = 1; step > 0; step = growing ? step * 2 : step / 2) {
      const auto run = samples.first(std::min(count + step, samples.size()));
      const dvec2 chord = glm::abs(run.back().point - run.front().point);
      std::optional<LatheSpan> found;
      for (const bool wall : {chord.y > chord.x, chord.y <= chord.x}) {
        const auto span = span_through(run, wall, overlap_mm);
        if (!found && span && follows(*span, run, tolerance_mm)) found = span;
      }
      growing = growing && found && run.size() < samples.size();
      if (found) best = found, count = run.size();
    }
    if (best) spans.push_back(*best), spans.back().part = part;
    samples = samples.subspan(std::max<size_t>(count - 1, 1));
  }
}

struct Nearest {
  float distance_mm;
  size_t span;
};

VECTOR_CLONES Nearest nearest_span(const Lathe::Rows& table, const vec3& from, const vec3& along, float start_mm) {
  // As unsigned integers, positive floats keep their order, and negative ones and NaNs come after them all. So a root
  // is ruled out by giving it the sign of whatever rules it out.
  constexpr uint32_t kSign = 0x80000000, kSpanBits = Lathe::kMostSpans - 1;
  const auto bits = [](float value) { return std::bit_cast<uint32_t>(value); };
  const vec3 origin = from + start_mm * along, direction = along;
  const auto& rows = table.rows;
  alignas(64) uint32_t distances[Lathe::kMostSpans];
  uint32_t least = UINT32_MAX;
  for (uint32_t i = 0; i < (table.count & -kLanes); ++i) {
    const SpanRoots roots = span_roots({rows[0][i], rows[1][i], rows[2][i], rows[3][i]},
                                       {rows[4][i], rows[5][i], rows[6][i], rows[7][i]}, origin, direction);
    const uint32_t first = bits(roots.t1) | (bits(roots.inside1) & kSign);
    const uint32_t second = bits(roots.t2) | (bits(roots.inside2) & kSign);
    const uint32_t t = (first < second ? first : second) | (bits(roots.discriminant) & kSign);
    const uint32_t key = (t & ~kSpanBits) | i;
    distances[i] = t;
    least = key < least ? key : least;
  }
  const size_t span = least & kSpanBits;
  return {least < bits(kNoHit) ? std::bit_cast<float>(distances[span]) : kNoHit, span};
}

}  // namespace

Lathe::Lathe(const std::vector<Profile>& parts, double tolerance) {
  std::vector<std::vector<Sample>> samples(parts.size());
  parts_.resize(parts.size());
  for (size_t part = 0; part < parts.size(); ++part) {
    if (parts[part].empty()) continue;
    samples[part] = even_samples(parts[part]);
    parts_[part].per_length = static_cast<float>(1 / parts[part].length_mm());
    for (const Sample& sample : samples[part]) {
      parts_[part].points.emplace_back(sample.point);
      parts_[part].normals.emplace_back(sample.normal);
      radius_mm_ = std::max(radius_mm_, static_cast<float>(sample.point.x));
      bottom_mm_ = std::min(bottom_mm_, static_cast<float>(sample.point.y));
      top_mm_ = std::max(top_mm_, static_cast<float>(sample.point.y));
    }
  }
  const double size_mm = std::max({2 * radius_mm_, std::abs(top_mm_), std::abs(bottom_mm_)});
  for (;; tolerance *= 2) {
    spans_.clear();
    for (size_t part = 0; part < parts.size(); ++part) {
      // Wrinkles must not end spans for ever.
      if (tolerance > 1e-3) {
        for (Sample& sample : samples[part]) sample.normal = {1, 0};
      }
      add_spans(samples[part], static_cast<int>(part), tolerance * size_mm, kOverlap * size_mm, spans_);
    }
    if (spans_.size() <= kMostSpans / 2 || tolerance > 1) break;
  }
  spans_.resize(std::min<size_t>(spans_.size(), kMostSpans));
  clearance_mm_ = static_cast<float>(kClearance * size_mm);
  const auto margin_mm = static_cast<float>(4 * (tolerance + kClearance) * size_mm);
  radius_mm_ += margin_mm, bottom_mm_ -= margin_mm, top_mm_ += margin_mm;

  // Spare lanes repeat the last span.
  auto table = std::make_shared<Rows>();
  table->count = (spans_.size() + kLanes - 1) / kLanes * kLanes;
  for (size_t i = 0; i < table->count; ++i) {
    const LatheSpan& span = spans_[std::min(i, spans_.size() - 1)];
    for (int k = 0; k < 4; ++k) table->rows[k][i] = span.quadric[k], table->rows[4 + k][i] = span.range[k];
  }
  table_ = table;
}

inline float Lathe::distance_to_bounds(const vec3& origin, const vec3& direction) const {
  const float a = square(direction.x) + square(direction.z), b = origin.x * direction.x + origin.z * direction.z;
  const float c = square(origin.x) + square(origin.z) - square(radius_mm_);
  if (spans_.empty()) return kNoHit;
  if (c <= 0 && origin.y >= bottom_mm_ && origin.y <= top_mm_) return 0;
  const float discriminant = a * square(radius_mm_) - square(origin.x * direction.z - origin.z * direction.x);
  if (discriminant < 0 || (c > 0 && b >= 0)) return kNoHit;
  const float root = std::sqrt(discriminant), per_y = 1 / direction.y;
  const float low = (bottom_mm_ - origin.y) * per_y, high = (top_mm_ - origin.y) * per_y;
  const float enter = std::max({c > 0 ? c / (root - b) : 0.0F, std::min(low, high), 0.0F});
  const float leave = std::min(a > 0 ? (root - b) / a : kNoHit, std::max(low, high));
  return enter <= leave ? enter : kNoHit;
}

bool Lathe::blocks(const vec3& origin, const vec3& direction, float limit_mm) const {
  const float start = distance_to_bounds(origin, direction);
  return start < limit_mm && start + nearest_span(*table_, origin, direction, start).distance_mm < limit_mm;
}

[[gnu::flatten]] std::optional<LatheHit> Lathe::intersect(const vec3& origin, const vec3& direction,
                                                          float limit_mm) const {
  // Starting at the bounds keeps the quadratics' numbers small.
  const float start = distance_to_bounds(origin, direction);
  if (start >= limit_mm) return {};
  const Nearest nearest = nearest_span(*table_, origin, direction, start);
  if (!(start + nearest.distance_mm < limit_mm)) return {};
  LatheHit hit = hit_on(spans_[nearest.span], origin + start * direction + nearest.distance_mm * direction);
  hit.distance_mm = start + nearest.distance_mm;
  hit.from_front = glm::dot(hit.span_normal, direction) < 0;
  return hit;
}

LatheHit Lathe::surface_at(int part, vec2 uv, bool front) const {
  const float along = std::clamp(1 - uv.y, 0.0F, 1.0F), arc_mm = along / parts_[part].per_length;
  const int step = std::min(static_cast<int>(along * kSteps), kSteps - 1);
  const std::vector<vec2>& points = parts_[part].points;
  const vec2 point = glm::mix(points[step], points[step + 1], along * kSteps - static_cast<float>(step));
  const auto after = std::partition_point(spans_.begin() + 1, spans_.end(), [&](const LatheSpan& span) {
    return span.part < part || (span.part == part && span.start_mm <= arc_mm);
  });
  const float angle = static_cast<float>(kTurn) * uv.x;
  LatheHit hit = hit_on(after[-1], {point.x * std::sin(angle), point.y, point.x * std::cos(angle)});
  hit.from_front = front;
  return hit;
}

inline LatheHit Lathe::hit_on(const LatheSpan& span, vec3 point) const {
  const vec3 gradient = span_gradient(span.quadric, span.range, point);
  const float per_gradient = 1 / std::max(glm::length(gradient), 1e-12F), rr = square(point.x) + square(point.z),
              r = std::sqrt(rr);
  const float h = point.y - span.range.w;
  const float value = span.quadric.x * rr + (gradient.y + span.quadric.z) * h + span.quadric.w;

  LatheHit hit;
  hit.span_normal = gradient * per_gradient;
  hit.point = point - hit.span_normal * (0.5F * value * per_gradient);  // takes out the root's rounding
  hit.part = span.part;
  hit.arc_mm = span.arc.x * r + span.arc.y * point.y + span.arc.z;
  const Part& part = parts_[span.part];
  const float along = std::clamp(hit.arc_mm * part.per_length, 0.0F, 1.0F);
  const int step = std::min(static_cast<int>(along * kSteps), kSteps - 1);
  const vec2 normal = glm::mix(part.normals[step], part.normals[step + 1], along * kSteps - static_cast<float>(step));
  const float outwards = normal.x / std::max(r, 1e-12F);
  hit.normal = {point.x * outwards, normal.y, point.z * outwards};
  hit.v = 1 - along;
  return hit;
}

}  // namespace milkink
