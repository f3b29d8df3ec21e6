#pragma once

#include <array>
#include <functional>

#include "preview/realtime/passes/stage.h"
#include "preview/realtime/settings.h"

namespace milkink {

/// A cube map for each thing that shows its surroundings. They are drawn in rounds. Each round sees the last one's
/// maps in the other things, and so adds a bounce, until a round changes nothing.
class CubeMaps {
 public:
  /// Draws the scene, without the thing of that number, into a face.
  using DrawFace = std::function<void(const Eye&, gl::Attachment, int thing)>;

  /// Gives each thing that needs one a map that suits its size in a picture `height` pixels high, and halves the maps
  /// until they fit in `bytes`. Maps that keep their size keep their contents, and new ones show `guess`.
  void allot(const Stage& stage, GlassMode glass, int height, size_t bytes, vec3 guess);

  /// Something has changed, so the rounds start again.
  void unsettle();
  bool settled() const { return settled_; }
  /// Draws the next face. Returns whether that ended a round.
  bool draw_next(const DrawFace& draw);

  bool has_map(int thing) const { return map_of_[thing] >= 0; }
  bool share_a_map(int a, int b) const { return a >= 0 && map_of_[a] == map_of_[b]; }
  /// Sets the cube map of surroundings.glsl, for a thing that has one.
  void set(const gl::Program& program, int thing) const;

  int count() const { return static_cast<int>(maps_.size()); }
  int rounds() const { return rounds_; }
  int largest_side() const;

 private:
  struct Map {
    int thing = 0;
    vec3 centre_mm{0};
    float near_mm = 1;
    gl::Texture texture;
    /// Its faces' mean colours in the last round.
    std::array<vec3, 6> means{};
  };

  std::vector<Map> maps_;
  std::vector<int> map_of_;
  gl::Framebuffer framebuffer_;
  size_t next_ = 0, drawn_ = 0;
  int face_ = 0, rounds_ = 0;
  /// The map that is being drawn was begun before the last change, so it does not count in this round.
  bool partly_stale_ = false;
  bool settled_ = true, changed_ = false;
};

}  // namespace milkink
