// Binary glTF 2.0, with Khronos's extensions for glass.

#include <bit>
#include <nlohmann/json.hpp>

#include "core/base/parallel.h"
#include "core/image/colour.h"
#include "core/image/write.h"
#include "preview/export/parts.h"
#include "preview/export/writers.h"

namespace milkink {
namespace {

static_assert(std::endian::native == std::endian::little);

using Json = nlohmann::ordered_json;

constexpr float kMetresPerMm = 1e-3F;
constexpr int kUnsignedInt = 5125, kFloat = 5126, kVertexBuffer = 34962, kIndexBuffer = 34963;
constexpr int kLinear = 9729, kLinearMipmaps = 9987, kRepeat = 10497, kClampToEdge = 33071;
constexpr int kColourTexture = 0, kTransmissionTexture = 1;

struct Gltf {
  Json json;
  std::string buffer;

  /// Adds an item to one of the file's lists, and returns its index.
  size_t add(const char* list, const Json& item) {
    json[list].push_back(item);
    return json[list].size() - 1;
  }

  size_t add_view(std::string_view bytes, Json view = Json::object()) {
    view.update({{"buffer", 0}, {"byteOffset", buffer.size()}, {"byteLength", bytes.size()}});
    buffer += bytes;
    buffer.resize((buffer.size() + 3) / 4 * 4);
    return add("bufferViews", view);
  }

  template <class T>
  size_t add_accessor(const std::vector<T>& values, Json accessor = Json::object()) {
    constexpr bool kIndices = std::is_same_v<T, glm::uvec3>;
    const std::string_view bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
    accessor.update({{"bufferView", add_view(bytes, {{"target", kIndices ? kIndexBuffer : kVertexBuffer}})},
                     {"componentType", kIndices ? kUnsignedInt : kFloat},
                     {"count", values.size() * (kIndices ? 3 : 1)},
                     {"type", kIndices ? "SCALAR" : fmt::format("VEC{}", T::length())}});
    return add("accessors", accessor);
  }
};

/// glTF has one colour, which a number shares out between diffuse and transmitted light. The two's sum is kept in
/// each channel, and their ratio in brightness.
Image glass_texture(const Material& material, int which) {
  Image texture = material.diffuse;
  parallel_for(texture.height, [&](int y) {
    for (int x = 0; x < texture.width; ++x) {
      const vec3 through = glm::max(material.transmission(x, y), 0.0F), sum = glm::max(texture(x, y), 0.0F) + through;
      // The share is stored as it is, so this undoes the encoder's sRGB curve.
      texture(x, y) =
          which == kColourTexture ? sum : vec3(linear_from_srgb(luminance(through) / std::max(luminance(sum), 1e-6F)));
    }
  });
  return texture;
}

/// glTF takes a texture's colour space from its use, and a browser that heeds these chunks would change the numbers.
std::string without_colour_chunks(std::string_view png) {
  std::string kept(png.substr(0, 8));
  for (size_t at = 8; at < png.size();) {
    size_t size = 0;
    for (const char byte : png.substr(at, 4)) size = size << 8 | static_cast<uint8_t>(byte);
    const std::string_view type = png.substr(at + 4, 4);
    if (type != "sRGB" && type != "gAMA" && type != "cHRM") kept += png.substr(at, size + 12);
    at += size + 12;
  }
  return kept;
}

void add_textures(Gltf& gltf, const Material& material) {
  std::vector<std::string> files(material.opaque ? 1 : 2);
  parallel_for(static_cast<int>(files.size()), [&](int i) {
    files[i] =
        without_colour_chunks(encode_image(material.opaque ? material.diffuse : glass_texture(material, i), ".png"));
  });
  gltf.add("samplers",
           {{"magFilter", kLinear}, {"minFilter", kLinearMipmaps}, {"wrapS", kRepeat}, {"wrapT", kClampToEdge}});
  for (const std::string& file : files) {
    const size_t image = gltf.add("images", {{"bufferView", gltf.add_view(file)}, {"mimeType", "image/png"}});
    gltf.add("textures", {{"sampler", 0}, {"source", image}});
  }
}

Json material_of(const Part& part, const Vessel& vessel) {
  const bool wall = part.kind == Part::kTexturedWall || part.kind == Part::kClearWall;
  Json material = {{"name", part.name()}, {"doubleSided", !wall}};
  Json surface = {{"metallicFactor", 0}, {"roughnessFactor", part.kind == Part::kOpaque ? 0.6 : 0.0}};
  Json transmission = {{"transmissionFactor", 1}};
  if (part.kind != Part::kClearWall) {
    surface["baseColorTexture"]["index"] = kColourTexture;
    transmission["transmissionTexture"]["index"] = kTransmissionTexture;
  }
  material["pbrMetallicRoughness"] = surface;
  if (part.kind == Part::kOpaque) return material;
  Json& extensions = material["extensions"];
  extensions["KHR_materials_transmission"] = transmission;
  if (wall) {
    extensions["KHR_materials_ior"]["ior"] = vessel.ior;
    // Any thickness above 0 tells a path tracer that the mesh is solid.
    extensions["KHR_materials_volume"]["thicknessFactor"] = std::max(vessel.material->wall_mm, 0.5) * kMetresPerMm;
  } else {
    // So it reflects nothing, which the wall's inner face does for it, and bends nothing, which Blender would.
    extensions["KHR_materials_ior"]["ior"] = 1;
  }
  return material;
}

size_t add_node(Gltf& gltf, Part part, const Vessel& vessel) {
  Mesh& mesh = part.mesh;
  for (vec3& position : mesh.positions) position *= kMetresPerMm;
  const vec3 low = mesh.low * kMetresPerMm, high = mesh.high * kMetresPerMm;
  Json primitive;
  primitive["attributes"]["POSITION"] =
      gltf.add_accessor(mesh.positions, {{"min", {low.x, low.y, low.z}}, {"max", {high.x, high.y, high.z}}});
  primitive["attributes"]["NORMAL"] = gltf.add_accessor(mesh.normals);
  primitive["attributes"]["TEXCOORD_0"] = gltf.add_accessor(mesh.uvs);
  primitive["indices"] = gltf.add_accessor(mesh.triangles);
  const Json material = material_of(part, vessel), extensions = material.value("extensions", Json::object());
  primitive["material"] = gltf.add("materials", material);
  for (const auto& extension : extensions.items()) {
    const Json used = gltf.json.value("extensionsUsed", Json::array());
    if (std::find(used.begin(), used.end(), extension.key()) == used.end()) gltf.add("extensionsUsed", extension.key());
  }
  const size_t index = gltf.add("meshes", {{"name", part.name()}, {"primitives", Json::array({primitive})}});
  return gltf.add("nodes", {{"name", part.name()}, {"mesh", index}});
}

std::string word(size_t value) {
  const auto bytes = std::bit_cast<std::array<char, 4>>(static_cast<uint32_t>(value));
  return {bytes.begin(), bytes.end()};
}

}  // namespace

std::string as_glb(const Exhibit& exhibit, bool two_shells) {
  Gltf gltf;
  gltf.json["asset"] = {{"version", "2.0"},
                        {"generator", fmt::format("{} {}", kExportMark, MILKINK_VERSION)},
                        {"extras", {{"scale", exhibit.true_scale ? "measured" : "assumed"}}}};
  add_textures(gltf, *exhibit.vessel.material);
  Json nodes = Json::array();
  for (Part& part : parts_of(exhibit.vessel, two_shells))
    nodes.push_back(add_node(gltf, std::move(part), exhibit.vessel));
  const size_t scene = gltf.add("scenes", {{"name", exhibit.name}, {"nodes", nodes}});
  gltf.json["scene"] = scene;
  gltf.add("buffers", {{"byteLength", gltf.buffer.size()}});

  std::string text = gltf.json.dump(-1, ' ', false, Json::error_handler_t::replace);
  text.resize((text.size() + 3) / 4 * 4, ' ');
  return "glTF" + word(2) + word(28 + text.size() + gltf.buffer.size()) + word(text.size()) + "JSON" + text +
         word(gltf.buffer.size()) + std::string("BIN\0", 4) + gltf.buffer;
}

}  // namespace milkink
