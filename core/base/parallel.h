#pragma once

#include <functional>
#include <vector>

namespace milkink {

/// Caps the threads of every parallel loop in the process. 0 means one a core.
void set_thread_count(int threads);
int thread_count();

/// Calls `body(i)` for each i from 0 to count - 1, in any order. Loops may nest. An exception ends the loop and
/// reaches the caller. Give each call at least a few microseconds of work, such as a row.
void parallel_for(int count, const std::function<void(int)>& body);

/// Calls `body(i, found)` in parallel, and returns what the calls added to `found`, in the order of i.
template <class T, class Body>
std::vector<T> parallel_collect(int count, const Body& body) {
  std::vector<std::vector<T>> each(count);
  parallel_for(count, [&](int i) { body(i, each[i]); });
  std::vector<T> all;
  for (const std::vector<T>& some : each) all.insert(all.end(), some.begin(), some.end());
  return all;
}

/// Runs `produce(i)` in parallel, and the function that each returns one at a time in the order of i. Only a few
/// items are in flight, so memory does not grow with `count`, and the result does not depend on the thread count.
void parallel_in_order(int count, const std::function<std::function<void()>(int)>& produce);

}  // namespace milkink
