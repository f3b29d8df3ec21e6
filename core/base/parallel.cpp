#include "core/base/parallel.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <optional>
#include <utility>

#ifdef MILKINK_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace milkink {
namespace {

/// The thread sanitizer cannot see inside TBB, so it is told that what one thread did before `give()` is visible to
/// another after `take()`.
struct Handover {
#ifdef MILKINK_THREAD_SANITIZER
  void give() { __tsan_release(this); }
  void take() { __tsan_acquire(this); }
#else
  void give() {}
  void take() {}
#endif
};

}  // namespace

void set_thread_count(int threads) {
  static std::optional<tbb::global_control> limit;
  limit.reset();
  if (threads > 0) limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
}

int thread_count() {
  return static_cast<int>(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
}

void parallel_for(int count, const std::function<void(int)>& body) {
  // Isolation keeps a thread that waits for an inner loop from starting another item of the outer one.
  Handover started, finished;
  started.give();
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(0, count, [&](int i) {
      started.take();
      body(i);
      finished.give();
    });
  });
  finished.take();
}

void parallel_in_order(int count, const std::function<std::function<void()>(int)>& produce) {
  using Step = std::function<void()>;
  int next = 0;
  const auto number = [&](tbb::flow_control& flow) {
    if (next == count) flow.stop();
    return next++;
  };
  Handover started, produced;
  const auto make = [&](int i) {
    started.take();
    Step step = produce(i);
    produced.give();
    return step;
  };
  const auto finish = [&](Step step) {
    produced.take();
    std::exchange(step, {})();
    produced.give();
  };
  started.give();
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_pipeline(thread_count() + 1,
                           tbb::make_filter<void, int>(tbb::filter_mode::serial_in_order, number) &
                               tbb::make_filter<int, Step>(tbb::filter_mode::parallel, make) &
                               tbb::make_filter<Step, void>(tbb::filter_mode::serial_in_order, finish));
  });
  produced.take();
}

}  // namespace milkink
