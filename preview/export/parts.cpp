#include "preview/export/parts.h"

#include "preview/scene/mesh.h"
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

Mesh revolved(const Profile& profile, const Shells& shells) {
  std::vector<Ring> rings;
  for (const double arc_mm : ring_arcs(profile)) {
    const dvec2 point = profile.point_at(arc_mm);
    const float v = shells.map_v.x + shells.map_v.y * layer_v_near(shells, point);
    rings.push_back({point, profile.normal_at(arc_mm), std::clamp(v, 0.0F, 1.0F)});
  }
  return revolve_rings(rings, kAround);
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
