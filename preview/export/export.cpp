#include "preview/export/export.h"

#include "core/base/files.h"
#include "core/image/read.h"
#include "core/image/resize.h"
#include "core/image/write.h"
#include "preview/export/rollout_sheet.h"
#include "preview/export/writers.h"
#include "preview/scene/materials.h"

namespace milkink {
namespace {

void read_textures(const fs::path& folder, int longest, bool with_reflection, Material& material) {
  read_maps(folder, longest, material, with_reflection);
  const std::array maps = {&material.diffuse, &material.transmission, &material.reflection};
  for (Image* map : maps) {
    if (std::max(map->width, map->height) > longest) *map = shrink_to(*map, longest);
  }
  // A map that is the same everywhere may be stored as one pixel.
  const ivec2 size = glm::max(material.diffuse.size(), material.transmission.size());
  for (Image* map : {&material.diffuse, &material.transmission}) {
    if (map->size() != size) *map = resize(*map, size);
  }
}

Exported export_rollout(const fs::path& folder, const Material& material, bool true_scale, const fs::path& file,
                        const ExportOptions& options) {
  check_image_destination(file);
  if (material.opaque && options.pass != ExportOptions().pass) {
    throw Error("{}: is opaque, so it has no {} pass. Leave out --pass.", folder, options.pass);
  }
  const fs::path source = folder / (material.opaque ? "rollout.exr" : fmt::format("rollout_{}.exr", options.pass));
  if (!fs::exists(source)) throw Error("{}: is missing. Build the material from its shoot with mapbuild.", source);
  if (options.dpi && !true_scale) {
    throw Error("{}: the vessel's size is not known, so --dpi has no meaning. Build it again with --height-mm.",
                folder);
  }
  const Cone cone = options.fan ? cone_of(material.layer) : cylinder_of(material.layer);
  const std::optional<double> pixels_per_mm = options.dpi ? std::optional(*options.dpi / 25.4) : std::nullopt;
  const double longest_mm = std::max(kTurn * material.layer.max_radius_mm(), material.layer.length_mm());
  Image rollout =
      pixels_per_mm ? read_reduced(source, static_cast<int>(longest_mm * *pixels_per_mm)).pixels : read_image(source);
  const RolloutSheet sheet = lay_flat(std::move(rollout), cone, material.layer.max_radius_mm(), pixels_per_mm);
  write_image(file, sheet.picture, {.pixels_per_mm = true_scale ? sheet.pixels_per_mm : 0});
  return {{file}, true_scale, dvec2(sheet.picture.size()) / sheet.pixels_per_mm, stretch_of(cone, material.layer)};
}

}  // namespace

std::string export_format_of(const fs::path& file) {
  const std::string extension = extension_of(file);
  for (const std::string& format : kExportFormats) {
    if (extension == "." + format) return format;
  }
  return extension == ".tiff" ? "tif" : extension == ".htm" ? "html" : "";
}

Exported export_material(const fs::path& folder, const fs::path& file, const ExportOptions& options) {
  const std::string format = export_format_of(file);
  if (format.empty())
    throw UsageError("{}: end the name with .glb, .obj, .html or .tif, or give --format for a folder.", file);
  Material material = read_material_without_maps(folder);
  const auto scale = material.made.find("scale");
  const bool true_scale = scale == material.made.end() || scale->second == "measured";
  if (format == "tif") return export_rollout(folder, material, true_scale, file, options);

  check_replaceable(file, kExportMark);
  Exhibit exhibit{.name = name_of(folder), .true_scale = true_scale};
  exhibit.size_mm.x = 2 * material.outer.max_radius_mm();
  for (const dvec2 point : material.outer.points()) exhibit.size_mm.y = std::max(exhibit.size_mm.y, point.y);
  read_textures(folder, options.texture_size, format != "glb", material);
  exhibit.vessel = vessel_of(std::move(material));
  Exported exported{{file}, true_scale, exhibit.size_mm};
  if (format == "obj") {
    exported.files = write_obj(file, exhibit, options.two_shells);
  } else {
    write_file(file, format == "glb" ? as_glb(exhibit, options.two_shells) : as_page(exhibit));
  }
  return exported;
}

}  // namespace milkink
