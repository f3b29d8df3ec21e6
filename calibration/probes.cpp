#include "calibration/probes.h"

namespace milkink {

Station side_station(const RadiusCurve& curve, double y_mm, int side) {
  const auto [radius_mm, slope] = curve.at(y_mm);
  return {{radius_mm, y_mm}, side, slope};
}

std::vector<Station> rim_stations(dvec2 circle, bool lip, double eye_height_mm) {
  constexpr int kPoints = 15;
  const bool far = lip == (eye_height_mm > circle.y);
  std::vector<Station> stations(kPoints, {circle});
  for (int i = 0; i < kPoints; ++i) stations[i].round = (far ? kPi : 0) + radians(160.0) * ((i + 0.5) / kPoints - 0.5);
  return stations;
}

std::optional<Probe> probe_at(const Camera& camera, const Station& station, ivec2 picture_size) {
  const double grazing = (station.point.x + station.slope * (camera.eye.y - station.point.y)) /
                         glm::length(dvec2(camera.eye.x, camera.eye.z));
  if (station.point.x <= 0 || (station.side != 0 && std::abs(grazing) > 0.9)) return {};
  const double angle =
      std::atan2(camera.eye.x, camera.eye.z) + (station.side != 0 ? station.side * std::acos(grazing) : station.round);
  const dvec3 point = revolve(station.point, angle);
  const dvec2 pixel = project(camera, point);
  if (std::min(pixel.x, pixel.y) < 1 || pixel.x > picture_size.x - 1 || pixel.y > picture_size.y - 1) return {};
  // The edge is the picture of a plane through the eye: the tangent plane, or the one that holds the rim's tangent.
  const dvec3 across = station.side != 0 ? revolve({1, -station.slope}, angle)
                                         : glm::cross(point - camera.eye, revolve({1, 0}, angle + kPi / 2));
  const dvec2 normal(across * camera.world_from_camera);
  if (glm::length(normal) < 1e-9) return {};
  return Probe{angle, pixel, glm::normalize(normal)};
}

}  // namespace milkink
