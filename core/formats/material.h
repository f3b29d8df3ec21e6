#pragma once

#include <array>
#include <map>
#include <string>

#include "core/base/error.h"
#include "core/image/rows.h"
#include "core/optics/profile.h"

namespace milkink {

/// A measured vessel: a clear wall around a thin coloured layer. docs/formats.md describes its folder.
struct Material {
  /// The side walls from the bottom up, open at both ends. The outer one starts at y = 0, and the maps span all of
  /// the layer. An opaque vessel has no wall, so its two profiles are the same.
  Profile outer, layer;
  /// In register, each from 0 to 1. `reflection` tints the Fresnel reflection at the layer.
  Image diffuse, transmission, reflection;
  double ior = 1.5;
  double wall_mm = 0;
  /// What the layer scatters through, as a share of what it scatters back. Two passes cannot measure it.
  double backlight = 0.3;
  bool opaque = false;
  /// How it was made, for people and for telling whether it is up to date.
  std::map<std::string, std::string> made;
};

bool is_material(const fs::path& folder);

Material read_material(const fs::path& folder);
Material read_material_without_maps(const fs::path& folder);

/// Only what material.toml says: no profiles and no maps.
Material read_material_settings(const fs::path& folder);

/// Writes material.toml, the profiles and the maps. Stage the folder (see `Staged`) to have them appear together.
void write_material(const fs::path& folder, const Material& material);

/// The diffuse, transmission and reflection maps.
using MapRows = std::array<ImageRows, 3>;

/// The same, with maps that are made as they are written. Returns them as reduced for looking at.
std::array<Image, 3> write_material(const fs::path& folder, const Material& material, const MapRows& maps);

/// Writes a map or a rollout as NAME.exr, and a reduced copy, which it returns, as NAME.png.
Image write_map(const fs::path& folder, const std::string& name, const ImageRows& map);

}  // namespace milkink
