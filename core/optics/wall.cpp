#include "core/optics/wall.h"

#include <algorithm>

#include "core/optics/fresnel.h"

namespace milkink {
namespace {

dvec2 flat_normal(double slope) { return dvec2(1, -slope) / std::sqrt(1 + slope * slope); }

double distance_from_axis(dvec3 point) { return std::sqrt(point.x * point.x + point.z * point.z) + 1e-12; }

/// An (r, y) direction, at a point's own angle about the axis.
dvec3 around(dvec2 direction, dvec3 point) {
  const double scale = direction.x / distance_from_axis(point);
  return {point.x * scale, direction.y, point.z * scale};
}

/// The outer surface near a point: its normal, and how far outside it the point is.
struct Nearby {
  dvec3 normal;
  double gap_mm;
};

Nearby outer_near(const Wall& wall, dvec3 point, double swell_mm) {
  const auto [radius_mm, slope] = wall.outer.at(point.y);
  const dvec2 normal = flat_normal(slope);
  return {around(normal, point), (distance_from_axis(point) - radius_mm - swell_mm) * normal.x};
}

/// Newton's steps divide by a cosine. This keeps them short where a ray grazes.
double at_least_oblique(double cosine) { return std::max(cosine, 0.1); }

}  // namespace

dvec2 layer_point(const Wall& wall, double outer_y_mm) {
  const auto [radius_mm, slope] = wall.outer.at(outer_y_mm);
  return dvec2(radius_mm, outer_y_mm) - wall.thickness_mm * flat_normal(slope);
}

double outer_y_over(const Wall& wall, dvec2 point) {
  double y_mm = point.y;
  for (int i = 0; i < 12; ++i) {
    const auto [radius_mm, slope] = wall.outer.at(y_mm);
    y_mm += glm::dot(point - dvec2(radius_mm, y_mm), dvec2(slope, 1)) / (1 + slope * slope);
  }
  return y_mm;
}

Crossing crossing_towards(const Wall& wall, LayerPlace place, dvec3 target) {
  const dvec3 start = revolve(layer_point(wall, place.outer_y_mm), place.angle);
  dvec3 point = revolve({wall.outer.at(place.outer_y_mm).radius_mm, place.outer_y_mm}, place.angle);
  for (int i = 0;; ++i) {
    const Nearby surface = outer_near(wall, point, 0);
    const dvec3 away = glm::normalize(target - point);
    const dvec3 sideways = (away - glm::dot(away, surface.normal) * surface.normal) / wall.ior;
    const double inner_cosine = at_least_oblique(std::sqrt(std::max(1 - glm::dot(sideways, sideways), 0.0)));
    // Refract at the present guess, and follow that direction from the layer to the tangent plane there.
    const double depth_mm = glm::dot(point - start, surface.normal) - surface.gap_mm;
    const dvec3 next = start + depth_mm * (surface.normal + sideways / inner_cosine);
    if (i == 12 || glm::distance(next, point) < 1e-7 * wall.outer.height_mm)
      return {next, glm::dot(away, surface.normal)};
    point = next;
  }
}

bool is_in_view(const Wall& wall, const Crossing& crossing, dvec3 target) {
  const double height_mm = wall.outer.height_mm;
  if (crossing.cosine <= 0 || crossing.point.y < 0 || crossing.point.y > height_mm) return false;
  const dvec3 step = glm::normalize(target - crossing.point) * (height_mm / 64);
  dvec3 point = crossing.point + step;
  for (int i = 0; i < 48 && point.y > 0 && point.y < height_mm; ++i, point += step) {
    if (distance_from_axis(point) < wall.outer.at(point.y).radius_mm) return false;
  }
  return true;
}

LayerPlace trace_to_layer(const Wall& wall, dvec3 origin, dvec3 direction, double distance_mm, WallChange change) {
  dvec3 point = origin + distance_mm * direction;
  Nearby surface{};
  for (int i = 0; i < 3; ++i) {
    surface = outer_near(wall, point, change.radius_mm);
    point += direction * (surface.gap_mm / at_least_oblique(-glm::dot(direction, surface.normal)));
  }
  const dvec3 inside = glm::refract(direction, surface.normal, 1 / wall.ior);
  const double thickness_mm = wall.thickness_mm + change.thickness_mm;
  double y_mm = point.y;
  for (int i = 0; i < 4 && thickness_mm != 0; ++i) {
    const auto [radius_mm, slope] = wall.outer.at(y_mm);
    const dvec2 normal = flat_normal(slope), over(radius_mm + change.radius_mm, y_mm);
    const auto offset = [&] { return dvec2(distance_from_axis(point), point.y) - over; };
    point += inside *
             ((glm::dot(offset(), normal) + thickness_mm) / at_least_oblique(-glm::dot(inside, around(normal, point))));
    y_mm += glm::dot(offset(), dvec2(-normal.y, normal.x)) * normal.x;
  }
  return {std::atan2(point.x, point.z), y_mm};
}

Lamp lamp_at(double azimuth_deg, double elevation_deg, double distance_mm, dvec3 aim) {
  const double elevation = radians(elevation_deg);
  return {aim + distance_mm * revolve({std::cos(elevation), std::sin(elevation)}, radians(azimuth_deg)), aim};
}

double irradiance(const Lamp& lamp, dvec3 point, dvec3 normal) {
  const double distance_mm = glm::distance(lamp.position, point);
  return std::max(glm::dot(lamp.position - point, normal) / distance_mm, 0.0) *
         square(glm::distance(lamp.position, lamp.aim) / distance_mm);
}

double irradiance_on_layer(const Wall& wall, LayerPlace place, const Lamp& lamp) {
  const Crossing crossing = crossing_towards(wall, place, lamp.position);
  if (crossing.cosine <= 0) return 0;
  // The light on a small patch of the layer is the light that entered through the matching patch of the outer surface.
  const double step = 2e-3, step_mm = step * wall.outer.height_mm;
  const auto crossed = [&](double turn, double rise_mm) {
    return crossing_towards(wall, {place.angle + turn, place.outer_y_mm + rise_mm}, lamp.position).point;
  };
  const dvec3 outer_patch =
      glm::cross(crossed(step, 0) - crossed(-step, 0), crossed(0, step_mm) - crossed(0, -step_mm));
  const double layer_area =
      2 * step * layer_point(wall, place.outer_y_mm).x *
      glm::distance(layer_point(wall, place.outer_y_mm + step_mm), layer_point(wall, place.outer_y_mm - step_mm));
  const double kept = 1 - fresnel(static_cast<float>(crossing.cosine), static_cast<float>(wall.ior));
  return layer_area > 0 ? kept * irradiance(lamp, crossing.point, glm::normalize(outer_patch)) *
                              glm::length(outer_patch) / layer_area
                        : 0;
}

}  // namespace milkink
