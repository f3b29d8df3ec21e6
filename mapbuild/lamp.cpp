#include "mapbuild/lamp.h"

namespace milkink {
namespace {

constexpr double kFarMm = 1e7;
constexpr float kClearHighlight = 0.4F;

/// The way to the lamp that the outer surface mirrors in the brightest highlight.
std::optional<dvec3> towards_highlight(const RigFit& fit, const Profile& layer, const Lighting& lighting) {
  const Plane& highlight = lighting.highlight;
  const auto peak = std::max_element(highlight.pixels.begin(), highlight.pixels.end());
  if (*peak < kClearHighlight) return {};
  const ivec2 top((peak - highlight.pixels.begin()) % highlight.width,
                  (peak - highlight.pixels.begin()) / highlight.width);
  dvec3 sum(0);
  for (int y = std::max(top.y - 20, 0); y < std::min(top.y + 21, highlight.height); ++y) {
    for (int x = 0; x < highlight.width; ++x) sum += dvec3(x, y, 1) * std::max(highlight(x, y) - 0.5 * *peak, 0.0);
  }
  const Wall& wall = fit.rig.wall;
  const dvec3 eye = camera_of(fit.rig.lens, fit.rig.viewpoint).eye;
  const LayerPlace place{(sum.x / sum.z - Lighting::kHalfColumns) * Lighting::kColumnAngle,
                         outer_y_over(wall, layer.point_at(layer.arc_at_v((sum.y / sum.z + 0.5) / highlight.height)))};
  const dvec3 point = crossing_towards(wall, place, eye).point;
  return glm::reflect(glm::normalize(point - eye),
                      glm::normalize(revolve({1, -wall.outer.at(point.y).slope}, std::atan2(point.x, point.z))));
}

/// Under a lamp at azimuth a, the shading across the centre line has the slope tan a.
double azimuth_from_shading(const Lighting& lighting) {
  constexpr double kAngle = 0.3;
  std::vector<double> slopes(lighting.shading.height);
  for (int y = 0; y < lighting.shading.height; ++y) {
    const double v = (y + 0.5) / lighting.shading.height;
    slopes[y] = (lighting.shading_at(kAngle, v) - lighting.shading_at(-kAngle, v)) / (2 * std::sin(kAngle));
  }
  return std::atan(median(slopes));
}

}  // namespace

LampFit find_lamp(const Shoot& shoot, RigFit& fit, const Profile& layer, const Lighting& lighting) {
  const ShootSettings::Lamp& told = shoot.settings.lamp;
  const std::optional<dvec3> mirrored = towards_highlight(fit, layer, lighting);
  const double azimuth_deg = told.azimuth_deg.value_or(
      degrees(mirrored ? std::atan2(mirrored->x, mirrored->z) : azimuth_from_shading(lighting)));
  const double elevation_deg =
      told.elevation_deg.value_or(degrees(mirrored ? std::asin(mirrored->y) : fit.rig.viewpoint.pitch));
  LampFit found{lamp_at(azimuth_deg, elevation_deg, fit.true_scale ? told.distance_mm.value_or(kFarMm) : kFarMm,
                        {0, fit.rig.wall.outer.height_mm / 2, 0}),
                told.azimuth_deg.has_value()};
  if (const auto& card = shoot.settings.card.rect_px) {
    const Camera camera = camera_of(fit.rig.lens, fit.rig.viewpoint);
    const dvec3 ray = ray_through(
        camera, fit.survey.from_full_size(dvec2(card->x, card->y) + dvec2(card->width, card->height) / 2.0));
    found.on_card = irradiance(found.lamp, camera.eye - ray * (camera.eye.z / ray.z), -camera.world_from_camera[2]);
    if (found.on_card < 0.1)
      throw Error(
          "{}: a lamp at azimuth_deg = {:.0f} hardly lights the grey card or the centre line. Correct it, or shoot "
          "with the lamp 30° to 50° from the camera.",
          shoot.path, azimuth_deg);
  }
  if (shoot.opaque() && !found.given) return found;
  fit.findings.values.push_back({"lamp_azimuth_deg", "Lamp azimuth", azimuth_deg,
                                 found.given ? "shoot.toml"
                                 : mirrored  ? "estimated from a highlight"
                                             : "estimated from the shading"});
  fit.findings.values.push_back({"lamp_elevation_deg", "Lamp elevation", elevation_deg,
                                 told.elevation_deg ? "shoot.toml"
                                 : mirrored         ? "estimated from a highlight"
                                                    : "assumed"});
  const double seen_deg = degrees(azimuth_from_shading(lighting));
  if (found.given && seen_deg * azimuth_deg < 0 && std::min(std::abs(seen_deg), std::abs(azimuth_deg)) > 12) {
    fit.findings.notes.push_back(fmt::format(
        "The vessel is lit from the {}, but shoot.toml has azimuth_deg = {:.0f}. Positive is to the camera's right.",
        seen_deg > 0 ? "right" : "left", azimuth_deg));
  }
  return found;
}

void advise_on_highlights(const Lighting& lighting, Findings& findings) {
  const Plane& highlight = lighting.highlight;
  int widest = 0;
  for (int y = 0; y < highlight.height; ++y) {
    // How far the highlight must move to be off the centre line, whichever way is shorter.
    int reach = 0;
    const auto bright = [&](int away) { return highlight(Lighting::kHalfColumns + away, y) > kClearHighlight; };
    while (reach < Lighting::kHalfColumns && bright(reach) && bright(-reach)) ++reach;
    widest = std::max(widest, reach);
  }
  // A highlight moves half as far as its lamp.
  const double move_deg = 5 * std::ceil(2 * (degrees(widest * Lighting::kColumnAngle) + 3) / 5);
  if (widest > 0)
    findings.notes.push_back(fmt::format(
        "A highlight touches the centre line: move the lamp {:.0f}° further out. Neighbouring frames stand in there.",
        move_deg));
}

}  // namespace milkink
