#pragma once

#include "core/formats/material.h"
#include "mapbuild/measure.h"

namespace milkink {

/// Reduced copies of what was written.
struct ReportPictures {
  std::array<Image, 3> maps;
  std::vector<Image> rollouts;
  Image coverage;
};

/// The text of report.html.
std::string report_page(const Shoot& shoot, const MeasuredShoot& measured, const Material& material,
                        const ReportPictures& pictures);

}  // namespace milkink
