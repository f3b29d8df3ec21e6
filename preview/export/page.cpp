// Puts page.html, page.js, the shader and the vessel into one file.

#include <nlohmann/json.hpp>

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/image/write.h"
#include "core/optics/lathe.h"
#include "preview/export/writers.h"
#include "preview/scene/shells.h"

namespace milkink {

std::string_view page_source(std::string_view file_name);

namespace {

/// Coarser than the renderers', since a phone tries every span for every ray.
constexpr double kTolerance = 3e-4;
constexpr int kTableWidth = 1024;

/// page.frag says what the rows hold.
nlohmann::json describe_shape(const Vessel& vessel) {
  const Shells shells = shells_of(vessel);
  const std::vector<Profile> parts = {shells.glass, shells.layer};
  const Lathe lathe(parts, kTolerance);
  std::vector<float> spans, table;
  const auto add = [](std::vector<float>& numbers, vec4 v) { numbers.insert(numbers.end(), {v.x, v.y, v.z, v.w}); };
  for (const LatheSpan& span : lathe.spans()) {
    add(spans, span.quadric);
    add(spans, span.range);
    add(table, vec4(span.arc / static_cast<float>(parts[span.part].length_mm()), span.part));
  }
  table.resize(4UL * kTableWidth);
  for (int i = 0; i < kTableWidth; ++i) {
    const auto normal = [&](const Profile& part) {
      return part.empty() ? vec2(0) : vec2(part.normal_at(part.length_mm() * i / (kTableWidth - 1)));
    };
    add(table, vec4(normal(shells.glass), normal(shells.layer)));
  }
  return {{"spans", spans},
          {"table", table},
          {"uniforms",
           {{"bounds", {lathe.radius_mm(), lathe.top_mm()}},
            {"map_v", {shells.map_v.x, shells.map_v.y}},
            {"clearance", {lathe.clearance_mm()}},
            {"ior", {vessel.ior}},
            {"layer_eta", {shells.fused ? vessel.ior : 1.0F}},
            {"backlight", {vessel.backlight}},
            {"opaque", {vessel.material->opaque ? 1 : 0}}}}};
}

}  // namespace

std::string as_page(const Exhibit& exhibit) {
  const Material& material = *exhibit.vessel.material;
  const std::array maps = {&material.diffuse, &material.transmission, &material.reflection};
  std::vector<std::string> pictures(maps.size());
  parallel_for(maps.size(),
               [&](int i) { pictures[i] = "data:image/jpeg;base64," + to_base64(encode_image(*maps[i], ".jpg")); });
  std::string shader;
  for (const char* name : {"fresnel.glsl", "lathe.glsl", "layer.glsl", "tone.glsl", "page.frag"})
    shader += page_source(name);
  nlohmann::json vessel = describe_shape(exhibit.vessel);
  vessel["maps"] = pictures;
  vessel["shader"] = shader;

  const std::string size = exhibit.true_scale
                               ? fmt::format("{:.0f} mm high, {:.0f} mm wide", exhibit.size_mm.y, exhibit.size_mm.x)
                               : "Its size was not measured";
  // The page's blanks are names between at signs, so every second piece is one.
  const std::map<std::string_view, std::string> blanks = {
      {"generator", fmt::format("{} {}", kExportMark, MILKINK_VERSION)},
      {"name", escape_html(exhibit.name)},
      {"size", size},
      {"vessel", vessel.dump()},
      {"script", std::string(page_source("page.js"))}};
  std::string page;
  bool blank = false;
  for (const std::string_view piece : split(page_source("page.html"), '@')) {
    page += blank ? std::string_view(blanks.at(piece)) : piece;
    blank = !blank;
  }
  return page;
}

}  // namespace milkink
