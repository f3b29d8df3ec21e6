#include "preview/realtime/passes/gpu_vessel.h"

#include <bit>

#include "preview/scene/mesh.h"

namespace milkink {
namespace {

constexpr int kFirstNormalRow = 4;
/// A ring that no ray meets: its least r² is above every other.
constexpr vec4 kNoRing(1e30F, 0, -1, 0);

/// Fills in `node` and all below it, halving the spans across the longer side of their box each time.
void lay_out(std::span<LatheSpan> spans, int node, int first_leaf, const Shells& shells, float margin_mm,
             Grid<vec4>& table) {
  vec2 low(1e30F), high(-1e30F);
  for (const LatheSpan& span : spans) {
    low = glm::min(low, span.low - margin_mm);
    high = glm::max(high, span.high + margin_mm);
  }
  table(node, 0) = spans.empty() ? kNoRing : vec4(square(std::max(low.x, 0.0F)), low.y, square(high.x), high.y);
  if (spans.empty()) return;
  if (node >= first_leaf) {
    const LatheSpan& span = spans.front();
    const Profile& profile = span.part == Shells::kGlass   ? shells.glass
                             : span.part == Shells::kLayer ? shells.layer
                                                           : shells.liquid;
    table(node - first_leaf, 1) = span.quadric;
    table(node - first_leaf, 2) = span.range;
    table(node - first_leaf, 3) = vec4(span.arc / static_cast<float>(profile.length_mm()), span.part);
    return;
  }
  const int axis = high.y - low.y > high.x - low.x ? 1 : 0;
  std::sort(spans.begin(), spans.end(), [&](const LatheSpan& a, const LatheSpan& b) {
    return a.low[axis] + a.high[axis] < b.low[axis] + b.high[axis];
  });
  const size_t half = (spans.size() + 1) / 2;
  lay_out(spans.first(half), 2 * node, first_leaf, shells, margin_mm, table);
  lay_out(spans.subspan(half), 2 * node + 1, first_leaf, shells, margin_mm, table);
}

Grid<vec4> span_table(const Lathe& lathe, const Shells& shells, int first_leaf) {
  const size_t steps = std::max(lathe.normals(Shells::kGlass).size(), lathe.normals(Shells::kLayer).size());
  Grid<vec4> table(static_cast<int>(steps), kFirstNormalRow + 3);
  std::vector<LatheSpan> spans = lathe.spans();
  lay_out(spans, 1, first_leaf, shells, 8 * lathe.clearance_mm(), table);
  for (int part = 0; part < 3; ++part) {
    const std::vector<vec2>& normals = lathe.normals(part);
    for (size_t i = 0; i < normals.size(); ++i) {
      table(static_cast<int>(i), kFirstNormalRow + part) = vec4(normals[i], normals[std::min(i + 1, steps - 1)]);
    }
  }
  return table;
}

/// Up the outside and down the inside, with a ring wherever the wall has turned by a few degrees.
Mesh skin_of(const Shells& shells) {
  constexpr int kSteps = 1024, kLongestRun = 32;
  std::vector<Ring> rings;
  const auto follow = [&](const Profile& profile, bool backwards) {
    for (int i = 0, last = -kLongestRun; i <= kSteps; ++i) {
      const double arc_mm = profile.length_mm() * (backwards ? kSteps - i : i) / kSteps;
      const dvec2 point = profile.point_at(arc_mm), normal = profile.normal_at(arc_mm) * (backwards ? -1.0 : 1.0);
      if (i < kSteps && i - last < kLongestRun && glm::dot(normal, rings.back().normal) > 0.997) continue;
      rings.push_back({point, normal, layer_v_near(shells, point)});
      last = i;
    }
  };
  follow(shells.glass.empty() ? shells.layer : shells.glass, false);
  if (shells.fused) follow(shells.layer, true);
  return revolve_rings(rings, 96);
}

/// Tangents to the profile in a few directions, each cut off by the next.
Mesh hull_of(const Lathe& lathe) {
  constexpr int kTangents = 13, kSides = 16;
  const auto tangent = [&](int i) {
    const dvec2 normal(std::sin(kPi * i / (kTangents - 1)), -std::cos(kPi * i / (kTangents - 1)));
    double reach = -1e30;
    for (const LatheSpan& span : lathe.spans()) {
      reach = std::max(reach, glm::dot(normal, dvec2(span.high.x, normal.y > 0 ? span.high.y : span.low.y)));
    }
    return dvec3(normal, -reach - 50 * lathe.clearance_mm());
  };
  std::vector<Ring> rings = {{.point = {0, tangent(0).z}}};
  for (int i = 1; i < kTangents; ++i) {
    const dvec3 meeting = glm::cross(tangent(i - 1), tangent(i));
    rings.push_back({.point = dvec2(meeting.x / std::cos(kPi / kSides), meeting.y) / meeting.z});
  }
  rings.push_back({.point = {0, rings.back().point.y}});
  return revolve_rings(rings, kSides);
}

}  // namespace

GpuVessel::GpuVessel(const Vessel& vessel)
    : source(vessel),
      shells(shells_of(vessel)),
      lathe(shells.parts()),
      first_leaf(static_cast<int>(std::bit_ceil(std::max<size_t>(lathe.spans().size(), 2)))),
      skin(skin_of(shells)),
      hull(hull_of(lathe)) {
  spans = gl::Texture(span_table(lathe, shells, first_leaf), {.format = GL_RGBA32F, .filter = gl::Filter::kNearest});
}

bool GpuVessel::fits(const Vessel& vessel) const {
  return vessel.material == source.material && vessel.wall_mm == source.wall_mm && vessel.fused == source.fused &&
         vessel.filling == source.filling && vessel.fill == source.fill;
}

}  // namespace milkink
