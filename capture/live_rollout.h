#pragma once

#include "capture/measures.h"
#include "core/base/error.h"

namespace milkink::capture {

/// A rough rollout that grows as frames arrive, for the operator to watch. It knows nothing of refraction.
class LiveRollout {
 public:
  /// With `resume`, it goes on from what `file` shows.
  LiveRollout(fs::path file, double step_deg, bool resume);
  /// Saves what it has, however the shooting ended.
  ~LiveRollout();

  /// Writes the file, if the last time was a while ago.
  void add(Image thumbnail, double table_deg);

 private:
  void save();
  void paste_waiting();

  fs::path file_;
  double step_deg_, saved_s_ = 0;
  Image rollout_;
  std::optional<Outline> outline_;
  std::vector<std::pair<Image, double>> waiting_;
};

}  // namespace milkink::capture
