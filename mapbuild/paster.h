#pragma once

#include "core/formats/frame_stream.h"
#include "mapbuild/unwrap.h"

namespace milkink {

/// The part of a frame that is needed, and what it shows.
struct Strip {
  struct Part {
    Rect texels;
    std::vector<float> weights;  // of its columns
  };

  FramePixels frame;
  cv::Matx23f to_crop;  // from the survey's pixels
  Pose pose;
  Part own;
  std::optional<Part> wider;  // in place of `own` in rows that clip, to stand in for the neighbours
  std::vector<Part> detours;
};

/// Adds strips to a rollout, with their shading taken out, and with little weight where they cannot be believed.
class Paster {
 public:
  explicit Paster(const UnwrapJob& job);

  void paste(const Strip& strip, Rollout& rollout) const;

 private:
  void paste_part(const Strip& strip, const Strip::Part& part, const Strip::Part* wider, Rollout& rollout) const;
  void light_row(const Strip& strip, const Strip::Part& part, int row, std::span<vec4> samples) const;

  const UnwrapJob& job_;
  std::vector<bool> row_seen_;
  Grid<vec2> corrections_;  // over the lighting's grid: one over the shading, and the fourth root of the trust
};

}  // namespace milkink
