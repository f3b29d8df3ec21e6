#pragma once

#include <optional>
#include <string>
#include <vector>

namespace milkink {

/// A value that a material rests on.
struct Measurement {
  std::string key;  // with its unit, such as "wall_mm"
  std::string label;
  double value = 0;
  std::string source;               // "measured", "assumed", or the file that gave it
  std::optional<double> deviation;  // one standard deviation, if measured
};

/// What a build has to tell the user.
struct Findings {
  std::vector<Measurement> values;
  /// Whole sentences: what was corrected, what was assumed, and how to shoot better.
  std::vector<std::string> notes;
};

}  // namespace milkink
