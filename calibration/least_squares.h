#pragma once

#include <functional>
#include <vector>

#include "core/base/statistics.h"

namespace milkink {

using Numbers = std::vector<double>;

/// The few parameters, near `start`, that minimise the sum of the squared residuals. Derivatives are central
/// differences over `step`, so scale the parameters alike.
Numbers least_squares(Numbers start, double step, const std::function<Numbers(const Numbers&)>& residuals,
                      int most_rounds = 100);

}  // namespace milkink
