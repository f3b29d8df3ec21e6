#include "mapbuild/batch.h"

#include <map>
#include <set>

#include "core/base/files.h"
#include "core/base/process.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "core/formats/frame_files.h"
#include "core/formats/material.h"
#include "mapbuild/index_page.h"

namespace milkink {
namespace {

constexpr int kDeepest = 4;
constexpr double kIndexEveryS = 20;

std::vector<fs::path> shoots_inside(const fs::path& folder, const fs::path& out, int depth) {
  std::vector<fs::path> shoots = list_video_files(folder);
  for (const fs::path& inner : list_folders(folder)) {
    std::error_code absent;
    if (is_material(inner) || is_batch_folder(inner) || fs::equivalent(inner, out, absent)) continue;
    // A folder with no shoot in it is taken for a broken one, so that it is reported and not passed over.
    const auto deeper =
        looks_like_shoot(inner) || depth == kDeepest ? std::vector<fs::path>() : shoots_inside(inner, out, depth + 1);
    shoots.insert(shoots.end(), deeper.begin(), deeper.end());
    if (deeper.empty()) shoots.push_back(inner);
  }
  return shoots;
}

bool holds_shoots(const fs::path& path) {
  if (!fs::is_directory(path) || is_material(path) || looks_like_shoot(path)) return false;
  const std::vector<fs::path> inside = shoots_inside(path, {}, 1);
  return std::any_of(inside.begin(), inside.end(), looks_like_shoot);
}

/// The last `parts` names of a path, joined.
std::string name_from(const fs::path& shoot, int parts) {
  fs::path rest = fs::weakly_canonical(fs::absolute(shoot));
  std::string name = fs::is_regular_file(shoot) && parts == 1 ? rest.stem() : rest.filename();
  for (int i = 1; i < parts && (rest = rest.parent_path()).has_filename(); ++i)
    name.insert(0, rest.filename().string() + "-");
  return name;
}

}  // namespace

bool is_batch(const std::vector<fs::path>& paths) { return paths.size() > 1 || holds_shoots(paths[0]); }

std::vector<BatchItem> plan_batch(const std::vector<fs::path>& paths, const fs::path& out) {
  std::vector<fs::path> shoots;
  std::set<fs::path> seen;
  for (const fs::path& path : paths) {
    for (const fs::path& shoot : holds_shoots(path) ? shoots_inside(path, out, 1) : std::vector{path}) {
      if (seen.insert(fs::weakly_canonical(fs::absolute(shoot))).second) shoots.push_back(shoot);
    }
  }
  // Shoots of one name are told apart by the folders that they are in.
  std::vector<BatchItem> items(shoots.size());
  for (int parts = 1; parts <= 2 * kDeepest; ++parts) {
    std::map<std::string, int> counts;
    for (const fs::path& shoot : shoots) ++counts[lower_case(name_from(shoot, parts))];
    for (size_t i = 0; i < shoots.size(); ++i) {
      const std::string name = name_from(shoots[i], parts);
      if (items[i].material.empty() && counts[lower_case(name)] == 1) items[i] = {shoots[i], out / name};
    }
  }
  std::set<fs::path> taken;
  for (size_t i = 0; i < shoots.size(); ++i) {
    if (items[i].material.empty() || !taken.insert(items[i].material).second)
      throw Error("{}: another shoot has the same name. Rename one.", shoots[i]);
  }
  return items;
}

std::vector<BatchOutcome> build_batch(const std::vector<BatchItem>& items, const fs::path& out,
                                      const BuildOptions& options) {
  if (is_material(out))
    throw Error("{}: is one material, and a batch needs a folder for several. Choose another name.", out);
  write_index(out);
  double indexed_s = process_age_s();
  std::vector<BatchOutcome> outcomes;
  for (const BatchItem& item : items) {
    BatchOutcome& outcome = outcomes.emplace_back(BatchOutcome{item});
    try {
      outcome.result = build_material(item.shoot, item.material, options);
    } catch (const std::exception& error) {
      outcome.error = error.what();
    }
    record_failure(item.material, outcome.error);
    note(fmt::format("[{}/{}] {}: {}", outcomes.size(), items.size(), item.material.filename(),
                     !outcome.error.empty()   ? "failed\n" + outcome.error
                     : outcome.result.skipped ? "up to date"
                                              : "built"));
    if (process_age_s() - indexed_s < kIndexEveryS) continue;
    write_index(out);
    indexed_s = process_age_s();
  }
  write_index(out);
  return outcomes;
}

}  // namespace milkink
