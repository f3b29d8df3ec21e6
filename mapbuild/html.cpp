#include "mapbuild/html.h"

#include <fmt/core.h>

#include <array>
#include <tuple>

#include "core/base/text.h"

namespace milkink {
namespace {

constexpr std::string_view kStyle = R"(
:root { color-scheme: light dark; --rule: #8884; --soft: #777; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 1180px; margin: 2rem auto; padding: 0 1rem; }
h1 { margin-bottom: 0; overflow-wrap: anywhere; }
h2 { margin-top: 2rem; border-bottom: 1px solid var(--rule); }
figure { margin: 0; }
figcaption, .soft { color: var(--soft); }
img, svg { display: block; width: 100%; height: auto; }
img { outline: 1px solid var(--rule); }
li, .failed { overflow-wrap: anywhere; white-space: pre-line; }
.failed { border-left: 4px solid #d1495b; padding-left: .7rem; }
.grid { display: grid; gap: 1.2rem; grid-template-columns: repeat(auto-fill, minmax(340px, 1fr)); align-items: start; }
.over { position: relative; }
.over svg { position: absolute; inset: 0; }
.wide { grid-column: span 2; }
table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; padding: .2rem .6rem; border-bottom: 1px solid var(--rule); }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap; }
svg text { font-size: 12px; fill: var(--soft); }
)";

/// 1, 2 or 5 times a power of ten, so that about four of them cover the span.
double tick_for(double span) {
  const double power = std::pow(10, std::floor(std::log10(span / 4))), rough = span / 4 / power;
  return power * (rough < 1.5 ? 1 : rough < 3.5 ? 2 : rough < 7.5 ? 5 : 10);
}

}  // namespace

std::string html_page(const std::string& title, const std::string& body) {
  return fmt::format(
      "<!doctype html>\n<html lang=en><meta charset=utf-8><meta name=viewport content='width=device-width'>\n"
      "<title>{0}</title><style>{1}</style>\n<h1>{0}</h1>\n{2}</html>\n",
      escape_html(title), kStyle, body);
}

std::string html_plot(const std::string& title, const std::string& x_label, const std::vector<Series>& series,
                      double least_span) {
  dvec2 low(1e30, -least_span / 2), high(-1e30, least_span / 2);
  for (const Series& line : series) {
    for (const dvec2 point : line.points) std::tie(low, high) = std::pair(glm::min(low, point), glm::max(high, point));
  }
  const auto place = [&](dvec2 point) { return dvec2(44, 176) + (point - low) / (high - low) * dvec2(324, -152); };
  std::string svg;
  const dvec2 tick(tick_for(high.x - low.x), tick_for(high.y - low.y));
  for (auto i = static_cast<int>(std::ceil(low.y / tick.y)); i * tick.y <= high.y; ++i) {
    svg +=
        fmt::format("<path d='M44 {0:.1f}H368' stroke='#8884'/><text x=38 y={0:.1f} dy=4 text-anchor=end>{1:g}</text>",
                    place({0, i * tick.y}).y, i * tick.y);
  }
  for (auto i = static_cast<int>(std::ceil(low.x / tick.x)); i * tick.x <= high.x; ++i) {
    svg += fmt::format("<text x={:.1f} y=193 text-anchor=middle>{:g}</text>", place({i * tick.x, 0}).x, i * tick.x);
  }
  const std::array colours = {"#e08a1e", "#3b7dd8"};
  for (size_t i = 0; i < series.size(); ++i) {
    svg += fmt::format(
        "<text x={} y=13 style='fill:{}'>{}</text><polyline fill=none stroke-width=1.6 stroke='{}' points='",
        44 + 50 * i, colours[i % 2], escape_html(series[i].name), colours[i % 2]);
    for (const dvec2 point : series[i].points) svg += fmt::format("{:.1f},{:.1f} ", place(point).x, place(point).y);
    svg += "'/>";
  }
  return fmt::format(
      "<figure><svg viewBox='0 0 380 214' role=img>{}<text x=206 y=209 "
      "text-anchor=middle>{}</text></svg><figcaption>{}</figcaption></figure>\n",
      svg, escape_html(x_label), escape_html(title));
}

}  // namespace milkink
