// Wavefront OBJ and MTL.

#include <fmt/format.h>

#include "core/base/files.h"
#include "core/base/parallel.h"
#include "core/image/colour.h"
#include "core/image/write.h"
#include "preview/export/parts.h"
#include "preview/export/writers.h"

namespace milkink {
namespace {

/// Readers split these files' lines at spaces, and end them at '#'.
std::string plain_name(std::string name) {
  for (char& letter : name) {
    if (static_cast<uint8_t>(letter) <= ' ' || letter == '#' || letter == '\\') letter = '_';
  }
  return name.starts_with('-') ? "_" + name : name;
}

/// MTL blends by one opacity. This one lets through the grey part of the transmitted light, and the colour makes up
/// the rest, which is right before a white background.
Image blend_texture(const Material& material, bool opacity) {
  Image texture = material.diffuse;
  for (size_t i = 0; i < texture.pixels.size(); ++i) {
    const vec3 through = glm::clamp(material.transmission.pixels[i], 0.0F, 0.95F);
    const float grey = -max_channel(-through);
    // Opacity is stored as it is, so this undoes the encoder's sRGB curve.
    texture.pixels[i] = opacity ? vec3(linear_from_srgb(1 - grey)) : (texture.pixels[i] + through - grey) / (1 - grey);
  }
  return texture;
}

Image texture_of(const Material& material, const std::string& name) {
  if (name == "colour" || name == "opacity") return blend_texture(material, name == "opacity");
  return name == "diffuse" ? material.diffuse : name == "transmission" ? material.transmission : material.reflection;
}

std::string describe_material(const Part& part, const std::string& stem, float ior) {
  const std::string start = fmt::format("\nnewmtl {}\nKd 1 1 1\n", part.name());
  if (part.kind == Part::kOpaque)
    return start + fmt::format("Ks 0.04 0.04 0.04\nNs 30\nillum 2\nmap_Kd {}.diffuse.png\n", stem);
  const std::string glass = start + fmt::format("Ks 0.5 0.5 0.5\nNs 900\nNi {}\n", ior);
  if (part.kind == Part::kClearWall) return glass + "d 0.05\nTf 1 1 1\nillum 7\n";
  return (part.kind == Part::kLayer ? start + "Ks 0 0 0\n" : glass) +
         fmt::format("illum 4\nmap_Kd {0}.colour.png\nmap_d {0}.opacity.png\n", stem);
}

/// `first` is the number of the part's first vertex. Textures repeat both ways here, so v keeps off their edges.
void add_mesh(std::string& text, const Part& part, uint32_t first, float half_texel) {
  const auto out = std::back_inserter(text);
  fmt::format_to(out, "o {0}\nusemtl {0}\ns 1\n", part.name());
  for (const vec3 p : part.mesh.positions) fmt::format_to(out, "v {:.4f} {:.4f} {:.4f}\n", p.x, p.y, p.z);
  for (const vec2 uv : part.mesh.uvs) {
    fmt::format_to(out, "vt {:.7f} {:.6f}\n", uv.x, std::clamp(1 - uv.y, half_texel, 1 - half_texel));
  }
  for (const vec3 n : part.mesh.normals) fmt::format_to(out, "vn {:.4f} {:.4f} {:.4f}\n", n.x, n.y, n.z);
  for (const glm::uvec3 corners : part.mesh.triangles) {
    fmt::format_to(out, "f {0}/{0}/{0} {1}/{1}/{1} {2}/{2}/{2}\n", first + corners.x, first + corners.y,
                   first + corners.z);
  }
}

}  // namespace

std::vector<fs::path> write_obj(const fs::path& file, const Exhibit& exhibit, bool two_shells) {
  const Material& material = *exhibit.vessel.material;
  const std::string stem = plain_name(file.stem());
  std::vector<std::string> textures = {"diffuse"};
  if (!material.opaque) textures.insert(textures.end(), {"transmission", "reflection", "colour", "opacity"});
  const fs::path library_file = file.parent_path() / (stem + ".mtl");
  const auto texture_file = [&](const std::string& name) {
    return file.parent_path() / fmt::format("{}.{}.png", stem, name);
  };
  std::vector<fs::path> files = {file, library_file};
  check_replaceable(library_file, kExportMark);
  for (const std::string& name : textures) check_image_destination(files.emplace_back(texture_file(name)));

  const std::string heading = fmt::format("# {} {}\n", kExportMark, MILKINK_VERSION);
  std::string library = heading;
  std::string model =
      heading + fmt::format("# Y is up. {}\nmtllib {}.mtl\n",
                            exhibit.true_scale ? "Units are millimetres." : "The size was not measured.", stem);
  uint32_t first = 1;
  for (const Part& part : parts_of(exhibit.vessel, two_shells)) {
    library += describe_material(part, stem, exhibit.vessel.ior);
    add_mesh(model, part, first, 0.5F / static_cast<float>(material.diffuse.height));
    first += part.mesh.positions.size();
  }
  // The OBJ comes last, so that it never names a file that is not there.
  parallel_for(static_cast<int>(textures.size()),
               [&](int i) { write_image(texture_file(textures[i]), texture_of(material, textures[i])); });
  write_file(library_file, library);
  write_file(file, model);
  return files;
}

}  // namespace milkink
