#pragma once

#include "preview/scene/scene.h"

namespace milkink {

/// A generated shape that fills a box of that size about the origin. A sphere's texture coordinates are a map's.
Mesh generate_mesh(Shape shape, vec3 size_mm, int triangles);

/// Every triangle of an OBJ, PLY or glTF file. glTF's metres become millimetres; the others' units are taken as such.
Mesh read_mesh(const fs::path& path);

}  // namespace milkink
