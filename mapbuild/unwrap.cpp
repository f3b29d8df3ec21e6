#include "mapbuild/unwrap.h"

#include <opencv2/imgproc.hpp>
#include <utility>

#include "calibration/angles.h"
#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/image/opencv.h"
#include "mapbuild/paster.h"
#include "mapbuild/place_frame.h"

namespace milkink {
namespace {

constexpr float kStandIn = 0.02F;  // the weight of a frame that only stands in for a nearer one
constexpr double kClosestUseful = radians(0.65);

/// Rows in which a highlight covers the centre line, and how far round frames must reach to get past it.
struct Detour {
  int first_row, rows;
  double half_angle;
};

std::vector<Detour> find_detours(const Lighting& lighting, int map_rows, double step) {
  const int centre = Lighting::kHalfColumns,
            near = std::min(static_cast<int>(step / Lighting::kColumnAngle / 2) + 1, centre);
  std::vector<Detour> detours;
  for (int y = 0; y < lighting.highlight.height; ++y) {
    const auto clear = [&](int from, int to) {
      return trust_under(*std::max_element(&lighting.highlight(from, y), &lighting.highlight(to, y) + 1)) > 0.5F;
    };
    // One side must be clear for a whole step, so that every texel finds a frame there.
    int away = near;
    if (clear(centre - near, centre + near)) continue;
    while (away < centre - 8 && !clear(centre + away - 2 * near, centre + away) &&
           !clear(centre - away, centre - away + 2 * near))
      ++away;
    const int first = y * map_rows / lighting.highlight.height, end = (y + 1) * map_rows / lighting.highlight.height;
    if (away >= centre - 8) continue;
    if (detours.empty() || detours.back().first_row + detours.back().rows != first) detours.push_back({first, 0, 0});
    detours.back().rows += end - first;
    detours.back().half_angle = std::max(detours.back().half_angle, (away + near) * Lighting::kColumnAngle);
  }
  std::erase_if(detours, [](const Detour& detour) { return detour.rows == 0; });
  return detours;
}

/// Averages in linear light. A JPEG decoder's own reduction does not, and so darkens fine bright threads.
FramePixels reduced(const FramePixels& frame, int factor) {
  RowReducer rows(frame.region, factor);
  for (int y = 0; y < frame.pixels.height; ++y, rows.keep())
    std::copy_n(&frame.pixels(0, y), frame.pixels.width, rows.next_row());
  FramePixels small{rows.finish()};
  if (!frame.clipped.empty()) small.clipped = {small.pixels.width, small.pixels.height};
  for (int y = 0; y < frame.clipped.height; ++y) {
    for (int x = 0; x < frame.clipped.width; ++x) small.clipped(x / factor, y / factor) |= frame.clipped(x, y);
  }
  return small;
}

/// One frame's task.
struct Visit {
  int index;
  std::optional<int> key;
  Pose pose;
  ivec2 bump_px;
  dvec2 gaps;
  double reach = 0;  // how far its angle may be from the pose's
};

class Unwrapper {
 public:
  explicit Unwrapper(const UnwrapJob& job)
      : job_(job), rig_(job.fit.rig), survey_(job.fit.survey), layout_(job.layout) {
    const std::vector<Pose>& poses = rig_.passes[job.pass].poses;
    detours_ = find_detours(job.lighting, layout_.rows(),
                            std::abs(poses.back().angle - poses[0].angle) / static_cast<double>(poses.size() - 1));
    const double px_per_texel =
        survey_.reduction * std::min(survey_columns(rig_) / layout_.columns,
                                     layout_.layer.length_mm() * rig_.viewpoint.px_per_mm() / layout_.rows());
    while (reduction_ < 8 && 1.7 * reduction_ < px_per_texel) reduction_ *= 2;
    blur_px_ = px_per_texel > 1.7 * (job.draft ? survey_.reduction : reduction_) ? 0.4 * px_per_texel : 0;
  }

  std::vector<Visit> plan(const std::vector<int>& dropped) {
    const PassSurvey& surveyed = survey_.passes[job_.pass];
    const PassRig& fitted = rig_.passes[job_.pass];
    const std::vector<Pose> poses = poses_of_all_frames(job_.shoot.passes[job_.pass], surveyed, fitted);
    const double step = usual_step(surveyed, fitted);
    // Glass is smooth, so strips of half a degree already join without a trace. Relief does gain from closer frames,
    // and so does a map that has a column for each.
    const bool thin_out = !job_.every_frame && !job_.shoot.opaque() && layout_.columns > 2 * std::ssize(poses);
    const int stride = thin_out ? std::max(static_cast<int>(kClosestUseful / std::max(std::abs(step), 1e-5)), 1) : 1;
    std::vector<Visit> visits;
    for (int key = 0; key < std::ssize(surveyed.keys); ++key) {
      const KeyFrame& frame = surveyed.keys[key];
      visits.push_back({frame.index, key, fitted.poses[key], frame.bump_px});
      // Frames next to a bump could be on either side of it.
      if (job_.draft || key + 1 == std::ssize(surveyed.keys) || surveyed.keys[key + 1].bump_px != frame.bump_px)
        continue;
      const int next = surveyed.keys[key + 1].index;
      const double irregularity =
          std::abs(fitted.poses[key + 1].angle - fitted.poses[key].angle - step * (next - frame.index));
      for (int index = frame.index + stride; index + stride / 2 < next; index += stride) {
        if (std::count(dropped.begin(), dropped.end(), index) > 0) continue;
        visits.push_back(
            {index, {}, poses[index], frame.bump_px, {}, std::min(irregularity + 0.5 * std::abs(step), radians(15.0))});
      }
    }
    std::vector<Pose> visited;
    for (const Visit& visit : visits) visited.push_back(visit.pose);
    const std::vector<dvec2> gaps = gaps_to_neighbours(visited);
    for (size_t i = 0; i < visits.size(); ++i) visits[i].gaps = glm::max(gaps[i], kTurn / layout_.columns);
    if (visits.size() > surveyed.keys.size()) placer_.emplace(job_.fit, job_.pass);
    return visits;
  }

  /// Null if the frame shows something else.
  std::shared_ptr<Strip> strip_of(const Visit& visit, const FrameDecoding& decode) const {
    // A frame reaches past its neighbours' centre lines when it may have to stand in for them.
    const double gap = std::max(visit.gaps.x, visit.gaps.y), far = std::min((placer_ ? 2.1 : 1.3) * gap, gap + 0.1);
    std::vector<Detour> parts = {{0, layout_.rows(), far}};
    if (visit.key) parts.insert(parts.end(), detours_.begin(), detours_.end());
    FramePixels frame =
        decode({.region = region_of(visit, parts),
                .landmarks = visit.key ? survey_.passes[job_.pass].keys[*visit.key].landmarks : nullptr});
    if (reduction_ > 1 && !job_.draft) frame = reduced(frame, reduction_);
    const float zoom =
        static_cast<float>(survey_.reduction * frame.pixels.width) / static_cast<float>(frame.region.width);
    const vec2 origin = frame.locate(survey_.origin_px + dvec2(visit.bump_px * survey_.reduction));
    const cv::Matx23f to_crop(zoom, 0, origin.x, 0, zoom, origin.y);
    if (blur_px_ > 0)
      cv::GaussianBlur(as_mat(frame.pixels), as_mat(frame.pixels), {}, blur_px_ * zoom / survey_.reduction);

    const auto pose = visit.key ? visit.pose : placer_->place(visit.pose, visit.reach, frame.pixels, to_crop);
    if (!pose) return {};
    const auto part_of = [&](const Detour& rows, double own, bool stands_in) {
      const Rect columns = layout_.strip(*pose, rows.half_angle);
      Strip::Part part{{columns.x, rows.first_row, columns.width, rows.rows}};
      for (int x = 0; x < columns.width; ++x) {
        const double angle = layout_.angle_of(columns.x + x) + pose->angle,
                     stand_in = stands_in ? kStandIn * blend_weight(angle, dvec2(rows.half_angle)) : 1e-6;
        part.weights.push_back(static_cast<float>(own * blend_weight(angle, visit.gaps) + stand_in));
      }
      return part;
    };
    const auto strip = std::make_shared<Strip>(Strip{std::move(frame), to_crop, *pose, part_of(parts[0], 1, true)});
    // A frame that is placed late may yet be dropped, so then its neighbours must always reach over it.
    if (!placer_) strip->wider = std::exchange(strip->own, part_of({0, layout_.rows(), gap}, 1, false));
    for (size_t i = 1; i < parts.size(); ++i) strip->detours.push_back(part_of(parts[i], 0, true));
    return strip;
  }

 private:
  /// The pixels of the full-size frame that the parts need.
  Rect region_of(const Visit& visit, const std::vector<Detour>& parts) const {
    dvec2 low(1e9), high(-1e9);
    for (const Detour& part : parts) {
      const double half_angle =
          std::max({part.half_angle, kPi / layout_.columns, visit.key ? 0 : placer_->half_angle()});
      for (int i = 0; i < 64; ++i) {
        const int row = part.first_row + (part.rows - 1) * (i / 2) / 31;
        const dvec2 at =
            texel_position(rig_, job_.pass, visit.pose,
                           {(i % 2 == 0 ? half_angle : -half_angle) - visit.pose.angle, layout_.outer_y_mm[row]});
        const dvec2 centre = texel_position(rig_, job_.pass, visit.pose, {-visit.pose.angle, layout_.outer_y_mm[row]});
        low = glm::min(low, glm::min(at, centre));
        high = glm::max(high, glm::max(at, centre));
      }
    }
    const double margin_px =
        3 * (reduction_ + blur_px_) + 0.01 * (high.x - low.x) * survey_.reduction + survey_.reduction;
    const auto full_size = [&](dvec2 at) {
      return (at + dvec2(visit.bump_px)) * static_cast<double>(survey_.reduction) + survey_.origin_px;
    };
    const ivec2 corner(glm::clamp(full_size(low) - margin_px, -1e5, 1e5)),
        end(glm::clamp(full_size(high) + margin_px, -1e5, 1e5));
    return {corner.x, corner.y, end.x - corner.x, end.y - corner.y};
  }

  const UnwrapJob& job_;
  const Rig& rig_;
  const Survey& survey_;
  const Layout& layout_;
  std::vector<Detour> detours_;
  int reduction_ = 1;
  double blur_px_ = 0;  // for a map that is much coarser than the frames
  std::optional<FramePlacer> placer_;
};

/// A key frame as the survey keeps it, in place of its file.
FramePixels survey_pixels(const Survey& survey, const KeyFrame& key) {
  const ivec2 corner = ivec2(survey.origin_px) + key.bump_px * survey.reduction,
              size = survey.size() * survey.reduction;
  return {{light_of(key.pixels, survey.white), {corner.x, corner.y, size.x, size.y}}};
}

}  // namespace

Rollout unwrap(const UnwrapJob& job, std::vector<int>& dropped) {
  Unwrapper unwrapper(job);
  const std::vector<Visit> visits = unwrapper.plan(dropped);
  const Pass& pass = job.shoot.passes[job.pass];
  const Paster paster(job);
  Rollout rollout({job.layout.columns, job.layout.rows()});
  Progress progress("Unwrapping " + pass.path.filename().string(), static_cast<double>(visits.size()), "frames");
  const auto work = [&](int i, const FrameDecoding& decode) -> std::function<void()> {
    return [&, i, strip = unwrapper.strip_of(visits[i], decode)] {
      if (strip) paster.paste(*strip, rollout);
      if (!strip) dropped.push_back(visits[i].index);
      progress.advance();
    };
  };
  if (job.draft) {
    parallel_in_order(static_cast<int>(visits.size()), [&](int i) {
      return work(i, [&](const CropRequest&) {
        return survey_pixels(job.fit.survey, job.fit.survey.passes[job.pass].keys[i]);
      });
    });
  } else {
    std::vector<int> indices;
    for (const Visit& visit : visits) indices.push_back(visit.index);
    stream_frames(job.shoot, pass, indices, work);
  }
  rollout.fill_unseen();
  return rollout;
}

}  // namespace milkink
