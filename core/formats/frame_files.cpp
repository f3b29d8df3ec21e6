#include "core/formats/frame_files.h"

#include <algorithm>
#include <functional>
#include <map>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/image/video.h"

namespace milkink {
namespace {

std::vector<fs::path> list_entries(const fs::path& folder,
                                   const std::function<bool(const fs::directory_entry&)>& wanted) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename();
    const bool hidden = name.starts_with('.') || name == "__MACOSX" || name == "@eaDir";
    if (!hidden && wanted(entry)) paths.push_back(entry.path());
  }
  if (error) throw Error("{}: cannot be read ({}). Check the name and its permissions.", folder, error.message());
  std::sort(paths.begin(), paths.end(),
            [](const fs::path& a, const fs::path& b) { return natural_less(a.native(), b.native()); });
  return paths;
}

bool is_frame_file(const fs::directory_entry& entry) {
  // `calibrate` writes NAME.PART.jpg and NAME.PART.exr beside NAME.toml, which may be among the photographs.
  const fs::path stem = entry.path().stem();
  const std::array parts = {".lens", ".axis", ".colour", ".flat", ".dark"};
  const bool of_calibration = std::count(parts.begin(), parts.end(), stem.extension()) > 0 &&
                              fs::exists(entry.path().parent_path() / fs::path(stem).replace_extension(".toml"));
  return !entry.is_directory() && is_image_file(entry.path()) && !of_calibration;
}

/// Of the files of one picture, which to prefer: the one that has lost least.
int fidelity(const fs::path& file) {
  const std::string extension = extension_of(file);
  return is_raw_file(file)               ? 4
         : extension == ".exr"           ? 3
         : extension.starts_with(".tif") ? 2
         : extension == ".png"           ? 1
                                         : 0;
}

/// One file for each name, all of the best kind that every picture has, so that no frame differs in colour.
std::vector<fs::path> one_file_each(const std::vector<fs::path>& files) {
  std::map<std::string, std::map<int, fs::path>> kinds;
  std::vector<std::string> names;
  for (const fs::path& file : files) {
    const std::string name = lower_case(file.stem().string());
    if (!kinds.contains(name)) names.push_back(name);
    kinds[name].emplace(fidelity(file), file);
  }
  int common = 4;
  const auto all_have = [&](int kind) {
    return std::all_of(kinds.begin(), kinds.end(), [&](const auto& picture) { return picture.second.contains(kind); });
  };
  while (common >= 0 && !all_have(common)) --common;
  std::vector<fs::path> chosen;
  for (const std::string& name : names) {
    chosen.push_back(common >= 0 ? kinds[name][common] : kinds[name].rbegin()->second);
    if (is_raw_file(chosen.back()) != is_raw_file(chosen.front())) {
      throw Error(
          "{} and {}: one is RAW and the other is not, so their colours differ. Copy the missing file, or keep one "
          "kind.",
          chosen.front(), chosen.back());
    }
  }
  return chosen;
}

/// The four digits that end a camera's file name, or -1.
int counter_of(const fs::path& file) {
  const std::string stem = file.stem();
  if (stem.size() < 4 || stem.find_first_not_of("0123456789", stem.size() - 4) != std::string::npos) return -1;
  return std::stoi(stem.substr(stem.size() - 4));
}

/// When the counter has rolled over, its two ends are nearer to each other than the two sides of a gap in between.
void undo_roll_over(std::vector<fs::path>& files) {
  std::vector<int> counters(files.size());
  std::transform(files.begin(), files.end(), counters.begin(), counter_of);
  if (files.empty() || counters.front() < 0 || !std::is_sorted(counters.begin(), counters.end())) return;
  const int across_ends = counters.front() + 10000 - counters.back();
  for (size_t i = 1; i < files.size(); ++i) {
    if (counters[i] - counters[i - 1] <= std::max(1000, 10 * across_ends)) continue;
    std::rotate(files.begin(), files.begin() + static_cast<long>(i), files.end());
    return;
  }
}

}  // namespace

std::vector<fs::path> list_frame_files(const fs::path& folder) {
  std::vector<fs::path> files = one_file_each(list_entries(folder, is_frame_file));
  undo_roll_over(files);
  return files;
}

std::vector<fs::path> list_video_files(const fs::path& folder) {
  return list_entries(folder, [](const auto& entry) { return !entry.is_directory() && is_video_file(entry.path()); });
}

std::vector<fs::path> list_folders(const fs::path& folder) {
  return list_entries(folder, [](const auto& entry) { return entry.is_directory(); });
}

}  // namespace milkink
