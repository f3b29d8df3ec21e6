#include "mapbuild/destination.h"

#include <set>

#include "core/base/files.h"
#include "core/base/random.h"

namespace milkink {
namespace {

bool is_ours(const fs::path& name) {
  static const std::set<std::string> pictures = {"diffuse", "transmission", "reflection",
                                                 "rollout", "rollout_milk", "rollout_ink"};
  return pictures.contains(name.stem()) && (name.extension() == ".exr" || name.extension() == ".png");
}

}  // namespace

void check_destination(const fs::path& folder) {
  if (!fs::exists(folder) || is_material(folder)) return;
  if (!fs::is_directory(folder)) throw Error("{}: is a file, and a material is a folder. Choose another name.", folder);
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().filename().string().starts_with('.')) continue;
    throw Error("{}: has other files in it, and a material needs a folder of its own. Name a new one, such as {}.",
                folder, folder / "material");
  }
}

std::string fingerprint(const Shoot& shoot, const BuildOptions& options) {
  std::string facts = fmt::format("{} {} {} {} {} {} {} {}", MILKINK_VERSION, name_of(options.recipe),
                                  options.width.value_or(0), options.height.value_or(0), options.height_mm.value_or(0),
                                  options.seam_deg, options.draft, options.every_frame);
  const auto add = [&](const fs::path& file) {
    std::error_code absent;
    facts += fmt::format("\n{} {} {}", file.filename(), fs::file_size(file, absent),
                         fs::last_write_time(file, absent).time_since_epoch().count());
  };
  add(find_entry(fs::is_directory(shoot.path) ? shoot.path : fs::absolute(shoot.path).parent_path(), "shoot.toml"));
  add(shoot.settings.vessel.profile.value_or(""));
  add(shoot.settings.camera.calibration.value_or(""));
  for (const Pass& pass : shoot.passes) {
    facts += pass.name;
    add(pass.video ? pass.path : "");
    for (const Frame& frame : pass.frames) {
      facts += fmt::format(" {}", frame.table_deg.value_or(0));
      for (const Exposure& exposure : frame.exposures) add(exposure.file);
    }
  }
  uint64_t hash = 0;
  for (const char c : facts) hash = mix_bits(hash + static_cast<uint8_t>(c));
  return fmt::format("{:016x}", hash);
}

std::optional<Material> previous_material(const fs::path& folder) {
  if (!is_material(folder)) return {};
  Material material = read_material_settings(folder);
  for (const char* name :
       {"diffuse.exr", "transmission.exr", "reflection.exr", "outer.csv", "layer.csv", "report.html"}) {
    if (!fs::exists(folder / name)) material.made.erase("fingerprint");
  }
  return material;
}

void keep_users_files(const fs::path& old_folder, const fs::path& new_folder) {
  if (!fs::exists(old_folder)) return;
  for (auto entry = fs::recursive_directory_iterator(old_folder); entry != fs::recursive_directory_iterator();
       ++entry) {
    const fs::path name = entry->path().lexically_relative(old_folder), copy = new_folder / name;
    if (entry.depth() == 0 && (is_ours(name) || fs::exists(copy))) {
      entry.disable_recursion_pending();
    } else if (entry->is_symlink()) {
      fs::copy_symlink(entry->path(), copy);
    } else if (entry->is_directory()) {
      fs::create_directory(copy, entry->path());
    } else {
      std::error_code no_links;  // as on exFAT
      fs::create_hard_link(entry->path(), copy, no_links);
      if (no_links) fs::copy_file(entry->path(), copy);
    }
  }
}

}  // namespace milkink
