#pragma once

#include <string>
#include <vector>

#include "core/base/math.h"

namespace milkink {

/// A whole page that needs no other file. `title` is plain text, and `body` is HTML.
std::string html_page(const std::string& title, const std::string& body);

struct Series {
  std::string name;
  std::vector<dvec2> points;
};

/// A line chart as a figure. Its y axis spans at least `least_span`.
std::string html_plot(const std::string& title, const std::string& x_label, const std::vector<Series>& series,
                      double least_span);

}  // namespace milkink
