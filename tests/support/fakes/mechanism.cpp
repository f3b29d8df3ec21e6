#include "tests/support/fakes/mechanism.h"

#include <algorithm>
#include <cmath>

#include "core/base/process.h"

namespace milkink::fakes {

void Mechanism::set_count(int axis, long count) {
  motor_deg_[axis] += static_cast<double>(count - counts_[axis]) / steps_per_deg_;
  counts_[axis] = count;
  true_deg_[axis] = std::clamp(true_deg_[axis], motor_deg_[axis], motor_deg_[axis] + backlash_deg_);
}

void Mechanism::advance() {
  const double now_s = process_age_s();
  for (; !queue_.empty() && queue_.front().end_s <= now_s; queue_.pop_front()) {
    set_count(queue_.front().axis, queue_.front().to);
    done_.push_back(queue_.front());
    if (done_.size() > 100) done_.pop_front();
  }
  if (queue_.empty() || queue_.front().start_s >= now_s) return;
  const Move& move = queue_.front();
  const double share = (now_s - move.start_s) / (move.end_s - move.start_s);
  set_count(move.axis, move.from + std::lround(share * static_cast<double>(move.to - move.from)));
}

void Mechanism::queue(int axis, long to_steps, double seconds) {
  const long from = planned_count(axis);
  if (from == to_steps) return;
  const std::lock_guard lock(mutex_);
  const double start_s = queue_.empty() ? process_age_s() : queue_.back().end_s;
  queue_.push_back({axis, from, to_steps, start_s, start_s + seconds});
}

bool Mechanism::moving() {
  const std::lock_guard lock(mutex_);
  advance();
  return !queue_.empty();
}

void Mechanism::stop() {
  const std::lock_guard lock(mutex_);
  advance();
  if (!queue_.empty()) done_.push_back({.start_s = queue_.front().start_s, .end_s = process_age_s()});
  queue_.clear();
}

void Mechanism::zero_counts() {
  stop();
  const std::lock_guard lock(mutex_);
  counts_ = {};
}

void Mechanism::home(long count) {
  stop();
  const std::lock_guard lock(mutex_);
  counts_.fill(count);
  motor_deg_ = true_deg_ = {};
}

void Mechanism::slip(double by_deg) {
  const std::lock_guard lock(mutex_);
  motor_deg_[0] += by_deg;
  true_deg_[0] += by_deg;
}

long Mechanism::count(int axis) {
  const std::lock_guard lock(mutex_);
  advance();
  return counts_[axis];
}

long Mechanism::planned_count(int axis) {
  const std::lock_guard lock(mutex_);
  advance();
  const auto last = std::find_if(queue_.rbegin(), queue_.rend(), [&](const Move& move) { return move.axis == axis; });
  return last == queue_.rend() ? counts_[axis] : last->to;
}

double Mechanism::true_deg(int axis) {
  const std::lock_guard lock(mutex_);
  advance();
  return true_deg_[axis];
}

bool Mechanism::moved_between(double from_s, double to_s) {
  const std::lock_guard lock(mutex_);
  const auto overlaps = [&](const Move& move) { return move.start_s < to_s && move.end_s > from_s; };
  return std::any_of(queue_.begin(), queue_.end(), overlaps) || std::any_of(done_.begin(), done_.end(), overlaps);
}

}  // namespace milkink::fakes
