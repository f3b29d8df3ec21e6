#pragma once

#include "preview/scene/scene_file.h"

namespace milkink {

/// A folder of materials stands for its first. Anything else stands for itself.
fs::path first_to_show(const fs::path& path);

/// The scene that the window shows, and the files that it came from.
class Document {
 public:
  /// Takes what `load_scene` takes, or a folder of materials.
  Document(const fs::path& path, SceneOverrides overrides);

  const fs::path& path() const { return path_; }
  /// The material that many places on from this one in its folder, wrapping round, if there is another.
  std::optional<fs::path> neighbour(int steps) const;

  /// Reads again what has changed on disk, and returns whether anything had. The camera stays. If only materials
  /// changed, every edit stays too. A failure is thrown once, and leaves the scene as it was.
  bool reload_changed();

  Scene scene;
  /// As it was opened.
  View first_camera;

 private:
  using Stamps = std::vector<fs::file_time_type>;
  /// Of the scene file, and then of each vessel's material.
  Stamps stamps() const;

  fs::path path_;
  SceneOverrides overrides_;
  Stamps stamps_;
};

}  // namespace milkink
