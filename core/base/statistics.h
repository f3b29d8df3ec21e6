#pragma once

#include <algorithm>
#include <vector>

namespace milkink {

/// The value that a share of the values are below, or 0 if there are none.
template <class T>
T quantile(std::vector<T> values, double share) {
  if (values.empty()) return 0;
  const auto chosen =
      values.begin() + std::min(static_cast<long>(share * static_cast<double>(values.size())), std::ssize(values) - 1);
  std::nth_element(values.begin(), chosen, values.end());
  return *chosen;
}

inline double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

/// How far the top of the parabola through three evenly spaced values lies from the middle one.
inline double peak_offset(double before, double peak, double after) {
  const double bend = 2 * peak - before - after;
  return bend > 0 ? std::clamp((after - before) / (2 * bend), -0.5, 0.5) : 0;
}

}  // namespace milkink
