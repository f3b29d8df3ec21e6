#pragma once

#include <array>
#include <deque>
#include <mutex>

namespace milkink::fakes {

/// The motors and what they drive: the truth that a controller may lose track of. Axes 0, 1 and 2 are the table, the
/// lamp and the camera. Any thread may call it.
class Mechanism {
 public:
  static constexpr int kAxes = 3;

  Mechanism(double steps_a_turn, double backlash_deg)
      : steps_per_deg_(steps_a_turn / 360), backlash_deg_(backlash_deg) {}

  double steps_per_deg() const { return steps_per_deg_; }

  /// Runs after the moves that are already queued.
  void queue(int axis, long to_steps, double seconds);
  bool moving();
  /// Stops dead, and drops the queue.
  void stop();
  /// The controller's counts become 0 while everything stays put.
  void zero_counts();
  /// Back to where the mechanism was built, where each count becomes this.
  void home(long count);
  /// Turns the table without the controller knowing.
  void slip(double by_deg);

  long count(int axis);
  /// Where the axis's queue ends.
  long planned_count(int axis);
  double true_deg(int axis);
  bool moved_between(double from_s, double to_s);

 private:
  struct Move {
    int axis = 0;
    long from = 0, to = 0;
    double start_s = 0, end_s = 0;
  };

  void advance();
  void set_count(int axis, long count);

  std::mutex mutex_;
  double steps_per_deg_, backlash_deg_;
  std::array<long, kAxes> counts_{};
  std::array<double, kAxes> motor_deg_{}, true_deg_{};
  std::deque<Move> queue_, done_;
};

}  // namespace milkink::fakes
