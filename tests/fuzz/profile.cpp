// A profile's CSV file.

#include <cmath>

#include "core/formats/profile_csv.h"
#include "tests/fuzz/fuzz.h"

void milkink::fuzz::try_input(std::string_view input) {
  const auto profile = accepted([&] { return parse_profile(input, "profile.csv"); });
  if (!profile) return;
  const std::vector<double>& arcs_mm = profile->arcs_mm();
  for (size_t i = 0; i < arcs_mm.size(); ++i) {
    require(profile->points()[i].x >= 0, "no radius is negative");
    for (const double arc_mm : {arcs_mm[i], (arcs_mm[i] + arcs_mm[i > 0 ? i - 1 : 0]) / 2}) {
      require(std::isfinite(glm::length(profile->point_at(arc_mm))), "points are finite");
      require(std::abs(glm::length(profile->normal_at(arc_mm)) - 1) < 1e-6, "normals have unit length");
    }
  }
  const auto again = accepted([&] { return parse_profile(profile_text(*profile), "again.csv"); });
  require(again && again->points() == profile->points(), "it reads back the same");
}
