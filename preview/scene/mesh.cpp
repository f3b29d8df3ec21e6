#include "preview/scene/mesh.h"

#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/Importer.hpp>
#include <functional>

#include "core/base/files.h"

namespace milkink {
namespace {

constexpr auto kFullTurn = static_cast<float>(kTurn);

struct Vertex {
  vec3 position, normal;
};

/// A sheet over (u, v) from 0 to 1, with u to the right and v downwards as seen from its front.
void add_patch(Mesh& mesh, int columns, int rows, const std::function<Vertex(vec2)>& vertex_at) {
  const auto first = static_cast<unsigned>(mesh.positions.size());
  const auto stride = static_cast<unsigned>(columns + 1);
  for (int y = 0; y <= rows; ++y) {
    for (int x = 0; x <= columns; ++x) {
      const vec2 uv = vec2(x, y) / vec2(columns, rows);
      const Vertex vertex = vertex_at(uv);
      mesh.positions.push_back(vertex.position);
      mesh.normals.push_back(vertex.normal);
      mesh.uvs.push_back(uv);
      if (x == columns || y == rows) continue;
      const unsigned corner = first + y * stride + x;
      mesh.triangles.emplace_back(corner, corner + stride, corner + 1);
      mesh.triangles.emplace_back(corner + 1, corner + stride, corner + stride + 1);
    }
  }
}

/// A whole turn ends exactly where it began.
vec3 around(float u) { return {std::sin(kFullTurn * glm::fract(u)), 0, std::cos(kFullTurn * glm::fract(u))}; }

/// A tube about a closed curve that is never upright.
void add_tube(Mesh& mesh, int triangles, int slenderness, float radius, const std::function<vec3(float)>& curve) {
  const int rows = std::max(3, static_cast<int>(std::sqrt(triangles / (2.0 * slenderness))));
  add_patch(mesh, std::max(3, triangles / (2 * rows)), rows, [&](vec2 uv) {
    const vec3 along = glm::normalize(curve(uv.x + 1e-3F) - curve(uv.x - 1e-3F));
    const vec3 out = glm::normalize(glm::cross(along, vec3(0, 1, 0))), up = glm::cross(out, along);
    const vec3 normal = std::cos(kFullTurn * uv.y) * up + std::sin(kFullTurn * uv.y) * out;
    return Vertex{curve(uv.x) + radius * normal, normal};
  });
}

void add_box(Mesh& mesh) {
  for (int face = 0; face < 6; ++face) {
    vec3 normal(0);
    normal[face / 2] = face % 2 == 0 ? 1 : -1;
    const mat3 frame = frame_towards(normal, vec3(0));
    add_patch(mesh, 1, 1, [&](vec2 uv) { return Vertex{frame * vec3(2 * uv.x - 1, 1 - 2 * uv.y, -1), normal}; });
  }
}

void add_cylinder(Mesh& mesh, int triangles) {
  const int columns = std::max(3, triangles / 4);
  const vec3 up(0, 1, 0);
  add_patch(mesh, columns, 1, [&](vec2 uv) { return Vertex{around(uv.x) + up * (1 - 2 * uv.y), around(uv.x)}; });
  // Each end is one fan with the picture laid flat on it, so that it has no seam to keep it from being simplified.
  for (const float side : {1.0F, -1.0F}) {
    const auto centre = static_cast<unsigned>(mesh.positions.size());
    for (int i = 0; i <= columns; ++i) {
      const vec3 point = i == 0 ? vec3(0) : around(static_cast<float>(i) / static_cast<float>(columns));
      mesh.positions.push_back(point + side * up);
      mesh.normals.push_back(side * up);
      mesh.uvs.push_back(0.5F + 0.5F * vec2(point.x, side * point.z));
      const unsigned here = centre + i, next = centre + 1 + i % columns;
      if (i > 0) mesh.triangles.emplace_back(centre, side > 0 ? here : next, side > 0 ? next : here);
    }
  }
}

void add_sphere(Mesh& mesh, int triangles) {
  const int rows = std::max(2, static_cast<int>(std::sqrt(triangles / 16.0)) * 2);
  add_patch(mesh, 2 * rows, rows, [](vec2 uv) {
    const vec3 normal = around(uv.x) * std::sin(kFullTurn * uv.y / 2) + vec3(0, std::cos(kFullTurn * uv.y / 2), 0);
    return Vertex{normal, normal};
  });
}

void find_bounds(Mesh& mesh) {
  Bounds bounds;
  for (const vec3 position : mesh.positions) bounds.add(position);
  mesh.low = bounds.low, mesh.high = bounds.high;
}

bool is_gltf(const fs::path& path) { return extension_of(path) == ".gltf" || extension_of(path) == ".glb"; }

void add_imported(Mesh& mesh, const aiMesh& part, float scale) {
  const auto first = static_cast<unsigned>(mesh.positions.size());
  if (!part.HasNormals()) return;  // points and lines
  for (unsigned i = 0; i < part.mNumVertices; ++i) {
    mesh.positions.push_back(scale * vec3(part.mVertices[i].x, part.mVertices[i].y, part.mVertices[i].z));
    const vec3 normal(part.mNormals[i].x, part.mNormals[i].y, part.mNormals[i].z);
    mesh.normals.push_back(glm::length(normal) > 0 ? glm::normalize(normal) : vec3(0, 1, 0));
    const aiVector3D uv = part.HasTextureCoords(0) ? part.mTextureCoords[0][i] : aiVector3D();
    mesh.uvs.push_back(std::isfinite(uv.x + uv.y) ? vec2(uv.x, 1 - uv.y) : vec2(0));
  }
  for (unsigned i = 0; i < part.mNumFaces; ++i) {
    const unsigned* corners = part.mFaces[i].mIndices;
    if (part.mFaces[i].mNumIndices == 3)
      mesh.triangles.push_back(first + glm::uvec3(corners[0], corners[1], corners[2]));
  }
}

}  // namespace

Mesh generate_mesh(Shape shape, vec3 size_mm, int triangles) {
  Mesh mesh;
  if (shape == Shape::kBox) {
    add_box(mesh);
  } else if (shape == Shape::kCylinder) {
    add_cylinder(mesh, triangles);
  } else if (shape == Shape::kTorus) {
    const float tube = std::min(size_mm.y / size_mm.x, 0.45F);
    add_tube(mesh, triangles, 3, tube, [&](float u) { return (1 - tube) * around(u); });
  } else if (shape == Shape::kKnot) {
    add_tube(mesh, triangles, 10, 0.5F, [](float u) {
      return around(2 * u) * (2 + std::cos(3 * kFullTurn * u)) + vec3(0, std::sin(3 * kFullTurn * u), 0);
    });
  } else {
    add_sphere(mesh, triangles);
  }
  find_bounds(mesh);
  const vec3 stretch = size_mm / (mesh.high - mesh.low), centre = (mesh.low + mesh.high) / 2.0F;
  for (vec3& position : mesh.positions) position = (position - centre) * stretch;
  for (vec3& normal : mesh.normals) normal = glm::normalize(normal / stretch);
  find_bounds(mesh);
  return mesh;
}

Mesh revolve_rings(const std::vector<Ring>& rings, unsigned sides) {
  const auto on_axis = [](const Ring& ring) { return ring.point.x < 1e-3; };
  Mesh mesh;
  for (size_t row = 0; row < rings.size(); ++row) {
    const Ring& ring = rings[row];
    for (unsigned side = 0; side <= sides; ++side) {
      const double angle = kTurn * (side % sides) / sides;
      const auto here = static_cast<unsigned>(mesh.positions.size());
      mesh.positions.emplace_back(revolve({on_axis(ring) ? 0 : ring.point.x, ring.point.y}, angle));
      mesh.normals.emplace_back(revolve(ring.normal, angle));
      mesh.uvs.emplace_back(static_cast<double>(side) / sides, ring.v);
      if (row == 0 || side == sides) continue;
      const unsigned before = here - sides - 1;
      if (!on_axis(rings[row - 1])) mesh.triangles.emplace_back(before, before + 1, here);
      if (!on_axis(ring)) mesh.triangles.emplace_back(before + 1, here + 1, here);
    }
  }
  find_bounds(mesh);
  return mesh;
}

bool is_mesh_file(const fs::path& path) {
  return is_gltf(path) || extension_of(path) == ".obj" || extension_of(path) == ".ply";
}

Mesh read_mesh(const fs::path& path) {
  if (!is_mesh_file(path)) {
    throw Error("{}: is not an OBJ, PLY or glTF file. Export the mesh as one of those.", path);
  }
  if (!fs::is_regular_file(path)) throw Error("{}: there is no such file. Check the path.", path);
  Assimp::Importer importer;
  importer.SetPropertyFloat(AI_CONFIG_PP_GSN_MAX_SMOOTHING_ANGLE, 40);
  const aiScene* file = importer.ReadFile(
      path.string(), aiProcess_ValidateDataStructure | aiProcess_Triangulate | aiProcess_SortByPType |
                         aiProcess_PreTransformVertices | aiProcess_GenSmoothNormals | aiProcess_JoinIdenticalVertices);
  if (file == nullptr) throw Error("{}: cannot be read ({}). Export it again.", path, importer.GetErrorString());
  Mesh mesh;
  for (unsigned i = 0; i < file->mNumMeshes; ++i) add_imported(mesh, *file->mMeshes[i], is_gltf(path) ? 1000 : 1);
  if (mesh.triangles.empty()) throw Error("{}: has no triangles. Export it with faces.", path);
  for (const vec3 position : mesh.positions) {
    if (!(glm::length(position) < 1e9F))
      throw Error("{}: has a vertex that is no usable number. Export it again.", path);
  }
  find_bounds(mesh);
  return mesh;
}

}  // namespace milkink
