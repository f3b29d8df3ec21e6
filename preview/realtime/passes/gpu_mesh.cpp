#include "preview/realtime/passes/gpu_mesh.h"

#include <meshoptimizer.h>

namespace milkink {
namespace {

constexpr size_t kFewestIndices = 120;
/// Above this, collapsing edges one by one would hold up the first picture, so vertices are merged on a grid.
constexpr size_t kMostCarefulIndices = 300000;

/// About a quarter of the triangles, and how far they stray.
std::vector<unsigned> coarsen(const Mesh& mesh, std::span<const unsigned> indices, float& error) {
  std::vector<unsigned> fewer(indices.size());
  const float* positions = &mesh.positions.front().x;
  const size_t wanted = indices.size() / 12 * 3;
  fewer.resize(indices.size() > kMostCarefulIndices
                   ? meshopt_simplifySloppy(fewer.data(), indices.data(), indices.size(), positions,
                                            mesh.positions.size(), sizeof(vec3), wanted, 1, &error)
                   : meshopt_simplify(fewer.data(), indices.data(), indices.size(), positions, mesh.positions.size(),
                                      sizeof(vec3), wanted, 0.2F, 0, &error));
  return fewer;
}

}  // namespace

GpuMesh::GpuMesh(const Mesh& mesh) : array_(glGenVertexArrays, glDeleteVertexArrays) {
  glBindVertexArray(array_);
  const auto add_attribute = [&](GLuint location, const auto& values) {
    if (values.empty()) return;
    buffers_.emplace_back(GL_ARRAY_BUFFER, std::as_bytes(std::span(values)));
    glVertexAttribPointer(location, values.front().length(), GL_FLOAT, GL_FALSE, 0, nullptr);
    glEnableVertexAttribArray(location);
  };
  add_attribute(0, mesh.positions);
  add_attribute(1, mesh.normals);
  add_attribute(2, mesh.uvs);

  const unsigned* corners = &mesh.triangles.front().x;
  std::vector<unsigned> indices(corners, corners + 3 * mesh.triangles.size());
  levels_.push_back({.count = indices.size()});
  while (levels_.back().count > kFewestIndices) {
    const Level finer = levels_.back();
    float error = 0;
    const std::vector<unsigned> fewer = coarsen(mesh, std::span(indices).subspan(finer.first), error);
    if (fewer.empty() || fewer.size() > finer.count * 3 / 4) break;
    levels_.push_back({indices.size(), fewer.size(), finer.error + error});
    indices.insert(indices.end(), fewer.begin(), fewer.end());
  }
  buffers_.emplace_back(GL_ELEMENT_ARRAY_BUFFER, std::as_bytes(std::span(indices)));
}

void GpuMesh::draw(float pixels_across) const {
  auto level = levels_.rbegin();
  while (level->error * pixels_across > 0.5F) ++level;
  glBindVertexArray(array_);
  glDrawElements(GL_TRIANGLES, static_cast<GLsizei>(level->count), GL_UNSIGNED_INT,
                 reinterpret_cast<const void*>(level->first * sizeof(unsigned)));
}

}  // namespace milkink
