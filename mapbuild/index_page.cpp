#include "mapbuild/index_page.h"

#include <fstream>
#include <map>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/formats/frame_files.h"
#include "core/formats/material.h"
#include "mapbuild/html.h"

namespace milkink {
namespace {

constexpr std::string_view kFailures = ".milkink-failures";

std::string escape_url(std::string_view name) {
  std::string url;
  for (const char c : name)
    url += std::isalnum(static_cast<uint8_t>(c)) != 0 ? std::string(1, c)
                                                      : fmt::format("%{:02X}", static_cast<uint8_t>(c));
  return url;
}

std::string material_figure(const fs::path& folder) {
  std::string facts;
  bool opaque = false;
  try {
    Material material = read_material_settings(folder);
    opaque = material.opaque;
    facts =
        fmt::format("{} · {} · {} brightness", material.made["size"],
                    opaque ? "opaque" : fmt::format("wall {:.1f} mm", material.wall_mm), material.made["brightness"]);
  } catch (const Error& error) {
    facts = error.what();
  }
  return fmt::format(
      "<figure><a href='{0}/report.html'><img loading=lazy alt='' "
      "src='{0}/{1}.png'><b>{2}</b></a><figcaption>{3}</figcaption></figure>\n",
      escape_url(folder.filename().string()), opaque ? "rollout" : "rollout_milk",
      escape_html(folder.filename().string()), escape_html(facts));
}

}  // namespace

bool is_batch_folder(const fs::path& folder) { return fs::exists(folder / kFailures); }

void record_failure(const fs::path& material, const std::string& error) {
  const fs::path file = material.parent_path() / kFailures / material.filename();
  if (error.empty()) {
    fs::remove(file);
  } else {
    write_file(file, error);
  }
}

void write_index(const fs::path& folder) {
  // Staging takes a lock, so the last process to write has seen what all the others made.
  Staged staged(folder / "index.html");
  if (!is_batch_folder(folder) && fs::exists(folder / "index.html")) {
    throw Error("{}: exists, and is not a batch's index. Choose another folder for the materials.",
                folder / "index.html");
  }
  fs::create_directories(folder / kFailures);
  std::map<std::string, std::string> failures;
  for (const auto& entry : fs::directory_iterator(folder / kFailures)) {
    // Another shard may be clearing it just now.
    std::string error;
    if (entry.is_regular_file() && std::getline(std::ifstream(entry.path()), error, '\0'))
      failures[entry.path().filename()] = error;
  }
  std::vector<fs::path> materials = list_folders(folder);
  std::erase_if(materials, [](const fs::path& inner) { return !is_material(inner); });

  std::string body = fmt::format("<p class=soft>{} built, {} failed</p>\n", materials.size(), failures.size());
  for (const auto& [name, error] : failures) {
    body += fmt::format("<p class=failed><b>{}</b>\n{}</p>\n", escape_html(name), escape_html(error));
  }
  body += "<div class=grid>\n";
  for (const fs::path& material : materials) body += material_figure(material);
  write_file(staged.path(), html_page("Materials", body + "</div>\n"));
  staged.commit();
}

}  // namespace milkink
