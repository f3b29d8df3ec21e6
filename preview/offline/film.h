#pragma once

#include <functional>

#include "preview/offline/camera_path.h"

namespace milkink {

/// The picture so far. It spends each pass's paths where they lower the relative error most.
class Film {
 public:
  /// With `parts`, it keeps the direct and the caustic light apart as well.
  Film(const View& view, uint64_t seed, bool parts);

  /// One path for each few pixels, so that there is a picture whenever the work stops.
  void sketch(const LightField& field);
  /// `amount` paths a pixel on average, which count as much as `weight` against others. A new weight stands for better
  /// light, and every pixel gets to see it. Rows that start after `stop` turns true are left out. Returns the number
  /// of paths.
  long expose(const LightField& field, float amount, float weight, const std::function<bool()>& stop);

  const Image& picture() const { return picture_; }
  const Image& direct() const { return direct_; }
  const Image& caustic() const { return caustic_; }

 private:
  /// A few pixels that get the same number of paths.
  struct Tile {
    int paths = 0;  // in each pixel
    float weight = 0, owed = 0;
    /// Sums over its paths.
    float error = 0, steps = 0;
  };

  void share_out(float amount, bool everywhere);
  CameraPath start_path(ivec2 pixel, int sample) const;
  void expose_tile(const LightField& field, ivec2 at, int count, float weight, std::vector<CameraPath>& paths);

  ThinLens lens_;
  uint64_t seed_;
  Image picture_, direct_, caustic_;
  Grid<Tile> tiles_;
  /// Errors are taken relative to a pixel's brightness, but to no less than this (squared).
  float dark_ = 1;
  float weight_ = 0;
};

}  // namespace milkink
