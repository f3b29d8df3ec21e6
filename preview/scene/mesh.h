#pragma once

#include "preview/scene/scene.h"

namespace milkink {

/// A generated shape that fills a box of that size about the origin. A sphere's texture coordinates are a map's.
Mesh generate_mesh(Shape shape, vec3 size_mm, int triangles);

/// A circle of a surface of revolution: its (r, y), the normal there, and its texture coordinate.
struct Ring {
  dvec2 point{0}, normal{0};
  float v = 0;
};

/// Joins each ring to the next, facing outwards where they rise. u is a map's.
Mesh revolve_rings(const std::vector<Ring>& rings, unsigned sides);

/// Whether the name has the extension of an OBJ, PLY or glTF file.
bool is_mesh_file(const fs::path& path);

/// Every triangle of an OBJ, PLY or glTF file. glTF's metres become millimetres; the others' units are taken as such.
Mesh read_mesh(const fs::path& path);

}  // namespace milkink
