#pragma once

#include "preview/scene/scene.h"

namespace milkink {

/// A mesh of an exported vessel, in millimetres. Its texture coordinates are the maps'.
struct Part {
  enum Kind {
    kTexturedWall,  // closed, and bears the layer on both faces
    kClearWall,     // closed
    kLayer,         // a sheet inside a clear wall
    kOpaque,        // a sheet
  };
  Kind kind = kTexturedWall;
  Mesh mesh;

  const char* name() const { return kind == kClearWall ? "glass" : kind == kLayer ? "layer" : "vessel"; }
};

std::vector<Part> parts_of(const Vessel& vessel, bool two_shells);

}  // namespace milkink
