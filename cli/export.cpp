#include "preview/export/export.h"

#include <map>

#include "cli/command.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "preview/scene/materials.h"

namespace milkink {
namespace {

struct Arguments {
  std::vector<fs::path> materials;
  fs::path output;
  std::string format;
  ExportOptions options;
};

/// The materials named, with each folder of materials opened up.
std::vector<fs::path> list_materials(const std::vector<fs::path>& named) {
  std::vector<fs::path> materials;
  for (const fs::path& path : named) {
    std::vector<fs::path> inside = materials_in(path);
    if (inside.empty() || is_material(path)) inside = {path};
    materials.insert(materials.end(), inside.begin(), inside.end());
  }
  return materials;
}

void check_options_apply(const ExportOptions& options, const std::string& format) {
  if (options.two_shells && format != "glb" && format != "obj")
    throw UsageError("--two-shells is for .glb and .obj files.");
  if (format == "tif" && options.texture_size != ExportOptions().texture_size) {
    throw UsageError("--texture-size is not for .tif files. Use --dpi.");
  }
  if (format != "tif" && (options.fan || options.dpi || options.pass != ExportOptions().pass)) {
    throw UsageError("--pass, --fan and --dpi are for .tif files.");
  }
}

Summary describe(const fs::path& material, const Exported& exported) {
  Summary summary;
  summary.set("material", material.string())
      .set("files", std::vector<std::string>(exported.files.begin(), exported.files.end()))
      .set("scale", std::string(exported.true_scale ? "measured" : "assumed"));
  if (exported.true_scale) {
    summary.set("size_mm", std::vector{exported.size_mm.x, exported.size_mm.y})
        .say("{}: {:.1f} mm wide and {:.1f} mm high.", exported.files[0], exported.size_mm.x, exported.size_mm.y);
  } else {
    summary.say("{}: not to scale, since the vessel's size is not known. Build it with --height-mm for that.",
                exported.files[0]);
  }
  if (const auto& stretch = exported.stretch) {
    summary.set("stretch", std::vector{stretch->x, stretch->y})
        .say("Its rows are {:.0f}% to {:.0f}% of their length on the vessel.", 100 * stretch->x, 100 * stretch->y);
  }
  return summary;
}

Summary export_batch(const std::vector<fs::path>& materials, const Arguments& arguments) {
  if (arguments.format.empty())
    throw UsageError("{}: give --format, to export each material into this folder.", arguments.output);
  std::map<std::string, fs::path> by_name;
  for (const fs::path& material : materials) {
    if (const auto [first, fresh] = by_name.emplace(name_of(material), material); !fresh) {
      throw UsageError("{} and {} would get the same file. Export them to different folders.", first->second, material);
    }
  }
  Summary summary;
  std::vector<Summary> items;
  Progress progress("Exporting", static_cast<double>(materials.size()), "materials");
  for (const fs::path& material : materials) {
    const fs::path file = arguments.output / fmt::format("{}.{}", name_of(material), arguments.format);
    try {
      items.push_back(describe(material, export_material(material, file, arguments.options)));
      summary.say("{}", trim(items.back().text()));
    } catch (const std::runtime_error& error) {
      note(error.what());
      items.push_back(Summary().set("material", material.string()).set("error", std::string(error.what())));
      summary.say("{}: failed.", material).failed = true;
    }
    progress.advance();
  }
  return summary.set("exports", items);
}

Summary run_export(const Arguments& arguments) {
  const std::vector<fs::path> materials = list_materials(arguments.materials);
  const std::string format = export_format_of(arguments.output);
  if (format.empty() && (materials.size() > 1 || !arguments.format.empty())) {
    check_options_apply(arguments.options, arguments.format);
    return export_batch(materials, arguments);
  }
  if (materials.size() > 1) {
    throw UsageError("{}: is one file, and there are {} materials. Write: -o FOLDER --format {}", arguments.output,
                     materials.size(), format);
  }
  if (!arguments.format.empty() && arguments.format != format) {
    throw UsageError("{}: is not a .{} file. Leave out --format, or name a folder.", arguments.output,
                     arguments.format);
  }
  if (!format.empty()) check_options_apply(arguments.options, format);
  return describe(materials[0], export_material(materials[0], arguments.output, arguments.options));
}

}  // namespace

Command export_command() {
  const auto a = std::make_shared<Arguments>();
  ExportOptions& options = a->options;
  return {"export",
          "Write a material as a 3D model, a web page or a rollout at true scale",
          "milkink export vase -o vase.glb",
          {{"MATERIAL", &a->materials, "Materials, or folders of them", true},
           {"-o,--output", &a->output, "A .glb, .obj, .html or .tif file, or with --format a folder", true},
           choice("--format", a->format, "Export each material to OUTPUT/NAME.FORMAT", kExportFormats),
           {"--two-shells", &options.two_shells, "A clear wall around a textured layer, for path tracers (.glb, .obj)"},
           {.name = "--texture-size",
            .value = &options.texture_size,
            .help = "The longest side of a texture, in pixels",
            .least = 16,
            .most = 16384},
           choice("--pass", options.pass, "Which rollout (.tif)", {"milk", "ink"}),
           {"--fan", &options.fan, "Unroll the nearest cone in place of a cylinder (.tif)"},
           {.name = "--dpi",
            .value = &options.dpi,
            .help = "Pixels an inch (.tif; default: the rollout's own)",
            .least = 10,
            .most = 10000}},
          [a] { return run_export(*a); }};
}

}  // namespace milkink
