#include "calibration/strips.h"

#include <opencv2/imgproc.hpp>

#include "core/base/parallel.h"

namespace milkink {
namespace {

// Rays are traced at nodes this far apart, and interpolated between them.
constexpr double kNodeAngle = 0.04;
constexpr int kNodeRows = 120;

LayerPlace warped(const Rig& rig, int pass, const Pose& pose, LayerPlace place) {
  const Warp& warp = rig.passes[pass].warp;
  const double from_centre = place.angle + pose.angle, height_mm = rig.wall.outer.height_mm;
  const auto lookup = [&](const Grid<vec2>& field) {
    return field.empty() ? dvec2(0)
                         : dvec2(sample_map(field, vec2(place.angle / kTurn, 1 - place.outer_y_mm / height_mm)));
  };
  const dvec2 offset = lookup(warp.offset), change = offset + (from_centre + offset.x) * lookup(warp.slip);
  return {place.angle + change.x, place.outer_y_mm + change.y};
}

/// Positions from 0 to `count` - 1, about `spacing` apart, with both ends.
std::vector<int> nodes_along(int count, double spacing) {
  const int spans = std::clamp(static_cast<int>(std::ceil((count - 1) / spacing)), 1, std::max(count - 1, 1));
  std::vector<int> nodes(spans + 1);
  for (int i = 0; i <= spans; ++i) nodes[i] = i * (count - 1) / spans;
  return nodes;
}

}  // namespace

Rect Layout::strip(const Pose& pose, double half_angle) const {
  const double centre = centre_column(pose), half = std::max(half_angle * columns / kTurn, 0.5);
  const int first = static_cast<int>(std::ceil(centre - half));
  return {first, 0, static_cast<int>(std::floor(centre + half)) - first + 1, rows()};
}

Profile layer_profile(const Wall& wall, double floor_mm) {
  constexpr int kSteps = 300;
  std::vector<dvec2> outer, layer;
  for (int i = 0; i <= kSteps; ++i) {
    const double y_mm = glm::mix(floor_mm, wall.outer.height_mm, 1.0 * i / kSteps);
    outer.emplace_back(std::max(wall.outer.at(y_mm).radius_mm, 0.0), y_mm);
  }
  layer = inset(Profile(outer), wall.thickness_mm).points();
  std::erase_if(layer, [&](dvec2 point) { return point.y < -1e-6 || point.y > wall.outer.height_mm + 1e-6; });
  return Profile(layer);
}

Layout make_layout(const Wall& wall, const Profile& layer, int columns, std::optional<int> rows) {
  const double square_rows = columns * layer.length_mm() / (kTurn * layer.max_radius_mm());
  Layout layout{columns, 0, std::vector<double>(rows.value_or(std::max(2, static_cast<int>(std::lround(square_rows))))),
                layer};
  for (int row = 0; row < layout.rows(); ++row) {
    layout.outer_y_mm[row] = outer_y_over(wall, layer.point_at(layer.arc_at_v((row + 0.5) / layout.rows())));
  }
  return layout;
}

double survey_columns(const Rig& rig) {
  const double radius_mm = rig.wall.outer.max_radius_mm(), distance_mm = rig.viewpoint.distance_mm();
  return kTurn * radius_mm * rig.viewpoint.px_per_mm() * distance_mm /
         std::max(distance_mm - radius_mm, distance_mm / 2);
}

dvec2 texel_position(const Rig& rig, int pass, const Pose& pose, LayerPlace place) {
  return project_layer(rig.wall, frame_camera(rig, pass, pose), warped(rig, pass, pose, place));
}

cv::Mat2f strip_positions(const Rig& rig, int pass, const Pose& pose, const Layout& layout, Rect texels) {
  const Camera camera = frame_camera(rig, pass, pose);
  const std::vector<int> xs = nodes_along(texels.width, std::max(kNodeAngle * layout.columns / kTurn, 4.0));
  const std::vector<int> ys = nodes_along(texels.height, std::max(1.0 * layout.rows() / kNodeRows, 3.0));
  cv::Mat2f positions(texels.height, texels.width);
  for (const int y : ys) {
    auto* row = positions.ptr<vec2>(y);
    for (const int x : xs) {
      const LayerPlace place{layout.angle_of(texels.x + x), layout.outer_y_mm[texels.y + y]};
      row[x] = project_layer(rig.wall, camera, warped(rig, pass, pose, place));
    }
    for (size_t i = 1; i < xs.size(); ++i) {
      const vec2 from = row[xs[i - 1]], step = (row[xs[i]] - from) / static_cast<float>(std::max(xs[i] - xs[i - 1], 1));
      for (int x = xs[i - 1] + 1; x < xs[i]; ++x) row[x] = from + static_cast<float>(x - xs[i - 1]) * step;
    }
  }
  for (size_t i = 1; i < ys.size(); ++i) {
    const float *above = positions.ptr<float>(ys[i - 1]), *below = positions.ptr<float>(ys[i]);
    for (int y = ys[i - 1] + 1; y < ys[i]; ++y) {
      const float t = static_cast<float>(y - ys[i - 1]) / static_cast<float>(ys[i] - ys[i - 1]);
      auto* row = positions.ptr<float>(y);
      for (int x = 0; x < 2 * texels.width; ++x) row[x] = above[x] + t * (below[x] - above[x]);
    }
  }
  return positions;
}

cv::Mat sample_strip(const cv::Mat& picture, const cv::Mat2f& positions, int level) {
  // OpenCV counts from the first pixel's centre, which every level of its pyramids shares.
  cv::Mat moved, strip;
  positions.convertTo(moved, CV_32F, std::ldexp(1, -level), std::ldexp(-0.5, -level));
  cv::remap(picture, strip, moved, {}, cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  return strip;
}

Image strip_light(const Survey& survey, const Rig& rig, int pass, int key, const Layout& layout, Rect texels) {
  const Pose& pose = rig.passes[pass].poses[key];
  return light_of(sample_strip(survey.passes[pass].keys[key].pixels, strip_positions(rig, pass, pose, layout, texels)),
                  survey.white * pose.gain);
}

std::vector<dvec2> gaps_to_neighbours(const std::vector<Pose>& poses) {
  std::vector<double> centres;
  for (const Pose& pose : poses) centres.push_back(wrap_angle(-pose.angle));
  std::vector<double> sorted = centres;
  std::sort(sorted.begin(), sorted.end());
  // A frame taken twice, or again on another turn, shares its work with its twin.
  const double twin = 0.2 * kTurn / static_cast<double>(poses.size());
  std::vector<dvec2> gaps;
  for (const double centre : centres) {
    const auto left = std::lower_bound(sorted.begin(), sorted.end(), wrap_angle(centre - twin));
    const auto right = std::upper_bound(sorted.begin(), sorted.end(), wrap_angle(centre + twin));
    const dvec2 gap(centre - (left == sorted.begin() ? sorted.back() : *(left - 1)),
                    (right == sorted.end() ? sorted.front() : *right) - centre);
    gaps.push_back(glm::max(glm::mod(gap, kTurn), twin));
  }
  return gaps;
}

Image draft_rollout(const Survey& survey, const Rig& rig, int pass, const Layout& layout) {
  const std::vector<Pose>& poses = rig.passes[pass].poses;
  const std::vector<dvec2> gaps = gaps_to_neighbours(poses);
  Image rollout(layout.columns, layout.rows());
  std::vector<float> totals(layout.columns);
  parallel_in_order(static_cast<int>(poses.size()), [&](int key) -> std::function<void()> {
    const Rect texels = layout.strip(poses[key], std::max(gaps[key].x, gaps[key].y));
    return [&, key, texels, strip = strip_light(survey, rig, pass, key, layout, texels)] {
      std::vector<float> shares(texels.width);
      std::vector<int> columns(texels.width);
      for (int x = 0; x < texels.width; ++x) {
        const float weight =
            static_cast<float>(blend_weight(layout.angle_of(texels.x + x) + poses[key].angle, gaps[key])) + 1e-6F;
        columns[x] = wrap(texels.x + x, layout.columns);
        shares[x] = weight / (totals[columns[x]] += weight);
      }
      for (int y = 0; y < texels.height; ++y) {
        for (int x = 0; x < texels.width; ++x)
          rollout(columns[x], y) = glm::mix(rollout(columns[x], y), strip(x, y), shares[x]);
      }
    };
  });
  return rollout;
}

}  // namespace milkink
