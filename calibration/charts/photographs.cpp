#include "calibration/charts/photographs.h"

#include <set>

#include "core/base/text.h"
#include "core/image/read.h"

namespace milkink {
namespace {

bool made_by_calibrate(const fs::path& path) {
  static const std::set<std::string> parts = {".lens", ".axis", ".colour", ".flat", ".dark"};
  return parts.contains(path.stem().extension().string());
}

std::vector<fs::path> pictures_in(const fs::path& folder) {
  std::vector<fs::path> pictures;
  std::set<fs::path> raw_stems;
  for (const auto& entry : fs::directory_iterator(folder)) {
    const fs::path& path = entry.path();
    if (!is_image_file(path) || path.filename().string().starts_with('.') || made_by_calibrate(path)) continue;
    pictures.push_back(path);
    if (is_raw_file(path)) raw_stems.insert(path.stem());
  }
  std::erase_if(pictures, [&](const fs::path& path) { return !is_raw_file(path) && raw_stems.contains(path.stem()); });
  std::sort(pictures.begin(), pictures.end(),
            [](const fs::path& a, const fs::path& b) { return natural_less(a.native(), b.native()); });
  if (pictures.empty()) throw Error("{}: holds no photographs. Name the folder that does.", folder);
  return pictures;
}

}  // namespace

std::vector<fs::path> list_photographs(const std::vector<fs::path>& files_and_folders) {
  std::vector<fs::path> photographs;
  for (const fs::path& path : files_and_folders) {
    if (!fs::exists(path)) throw Error("{}: does not exist. Check the name.", path);
    const std::vector<fs::path> more = fs::is_directory(path) ? pictures_in(path) : std::vector{path};
    photographs.insert(photographs.end(), more.begin(), more.end());
  }
  return photographs;
}

ivec2 common_size(const std::vector<fs::path>& photographs) {
  const ivec2 first = read_image_info(photographs.at(0)).size;
  for (const fs::path& path : photographs) {
    if (const ivec2 size = read_image_info(path).size; size != first) {
      throw Error("{}: is {}x{}, but {} is {}x{}. Keep the picture size and the camera's orientation the same.", path,
                  size.x, size.y, photographs[0].filename(), first.x, first.y);
    }
  }
  return first;
}

}  // namespace milkink
