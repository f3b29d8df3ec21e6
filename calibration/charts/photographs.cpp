#include "calibration/charts/photographs.h"

#include "core/formats/frame_files.h"
#include "core/image/read.h"

namespace milkink {

std::vector<fs::path> list_photographs(const std::vector<fs::path>& files_and_folders) {
  std::vector<fs::path> photographs;
  for (const fs::path& path : files_and_folders) {
    if (!fs::exists(path)) throw Error("{}: does not exist. Check the name.", path);
    const std::vector<fs::path> more = fs::is_directory(path) ? list_frame_files(path) : std::vector{path};
    if (more.empty()) throw Error("{}: holds no photographs. Name the folder that does.", path);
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
