#include "preview/export/parts.h"

#include "preview/scene/shells.h"

namespace milkink {
namespace {

constexpr int kAround = 128;
constexpr double kBend = kTurn / kAround * 1.5;
constexpr double kLongestStep = 0.01;  // of the profile, so that the maps do not slide on a straight wall

/// The lengths along the profile that get a ring of vertices: close together where it bends.
std::vector<double> ring_arcs(const Profile& profile) {
  const std::vector<double>& arcs = profile.arcs_mm();
  const double longest_mm = kLongestStep * profile.length_mm();
  std::vector<double> rings = {0};
  for (size_t i = 1; i < arcs.size(); ++i) {
    while (arcs[i] - rings.back() > 1.5 * longest_mm) rings.push_back(rings.back() + longest_mm);
    const bool last = i + 1 == arcs.size();
    if (last || arcs[i + 1] - rings.back() > longest_mm ||
        glm::dot(profile.normal_at(arcs[i + 1]), profile.normal_at(rings.back())) < std::cos(kBend)) {
      rings.push_back(arcs[i]);
    }
  }
  return rings;
}

/// The maps' v where the layer is nearest, which is what shows through the wall from straight ahead.
float map_v_near(const Shells& shells, dvec2 point) {
  const std::vector<dvec2>& p = shells.layer.points();
  const std::vector<double>& arcs = shells.layer.arcs_mm();
  double least = HUGE_VAL, arc_mm = 0;
  for (size_t i = 1; i < p.size(); ++i) {
    const double t = std::clamp(glm::dot(point - p[i - 1], p[i] - p[i - 1]) / square(arcs[i] - arcs[i - 1]), 0.0, 1.0);
    const double distance = glm::distance(point, glm::mix(p[i - 1], p[i], t));
    if (distance >= least) continue;
    least = distance;
    arc_mm = glm::mix(arcs[i - 1], arcs[i], t);
  }
  return std::clamp(shells.map_v.x + shells.map_v.y * static_cast<float>(1 - arc_mm / arcs.back()), 0.0F, 1.0F);
}

Mesh revolved(const Profile& profile, const Shells& shells) {
  Mesh mesh;
  Bounds bounds;
  bool was_on_axis = false;
  for (const double arc_mm : ring_arcs(profile)) {
    dvec2 point = profile.point_at(arc_mm);
    const bool on_axis = point.x < 1e-3;
    if (on_axis) point.x = 0;
    const float v = map_v_near(shells, point);
    const auto ring = static_cast<uint32_t>(mesh.positions.size());
    for (uint32_t i = 0; i <= kAround; ++i) {
      const double angle = kTurn * (i % kAround) / kAround;
      bounds.add(mesh.positions.emplace_back(revolve(point, angle)));
      mesh.normals.emplace_back(revolve(profile.normal_at(arc_mm), angle));
      mesh.uvs.emplace_back(static_cast<float>(i) / kAround, v);
      if (ring == 0 || i == kAround) continue;
      const uint32_t here = ring + i, before = here - kAround - 1;
      if (!was_on_axis) mesh.triangles.emplace_back(before, before + 1, here);
      if (!on_axis) mesh.triangles.emplace_back(before + 1, here + 1, here);
    }
    was_on_axis = on_axis;
  }
  mesh.low = bounds.low;
  mesh.high = bounds.high;
  return mesh;
}

}  // namespace

std::vector<Part> parts_of(const Vessel& vessel, bool two_shells) {
  // Renderers cannot take two surfaces in one place, so the layer stands clear of the wall.
  Vessel parted = vessel;
  parted.fused = false;
  const Shells shells = shells_of(parted);
  if (vessel.material->opaque) return {{Part::kOpaque, revolved(shells.layer, shells)}};
  if (!two_shells) return {{Part::kTexturedWall, revolved(shells.glass, shells)}};
  return {{Part::kLayer, revolved(shells.layer, shells)}, {Part::kClearWall, revolved(shells.glass, shells)}};
}

}  // namespace milkink
