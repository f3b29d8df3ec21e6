#pragma once

#include "preview/scene/scene.h"

namespace milkink {

/// Near the start of every file that is not a picture, so that a later export may replace it.
constexpr std::string_view kExportMark = "milkink export";

/// A vessel as it is handed out. Its diffuse and transmission maps have one size.
struct Exhibit {
  std::string name;
  Vessel vessel;
  dvec2 size_mm{0};  // width and height
  bool true_scale = true;
};

std::string as_glb(const Exhibit& exhibit, bool two_shells);

/// One page that needs no other file.
std::string as_page(const Exhibit& exhibit);

/// Returns the files: the OBJ, its MTL and their textures.
std::vector<fs::path> write_obj(const fs::path& file, const Exhibit& exhibit, bool two_shells);

}  // namespace milkink
