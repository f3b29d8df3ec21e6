#pragma once

// Owners of OpenGL's textures, buffers and framebuffers. Each needs a current context for all of its life.

#include <glad/gl.h>

#include <functional>
#include <span>
#include <utility>

#include "core/image/image.h"

namespace milkink::gl {

/// The bytes that textures and buffers hold now, and the most that they have held since `forget_peak_bytes()`.
size_t bytes_held();
size_t peak_bytes();
void forget_peak_bytes();

/// Owns the name of one object, and counts its bytes.
class Name {
 public:
  Name() = default;
  /// Takes a pair such as glGenTextures and glDeleteTextures.
  Name(PFNGLGENTEXTURESPROC create, PFNGLDELETETEXTURESPROC destroy, size_t bytes = 0);
  ~Name();
  Name(Name&& other) noexcept { *this = std::move(other); }
  Name& operator=(Name&& other) noexcept;

  operator GLuint() const { return id_; }

 private:
  GLuint id_ = 0;
  PFNGLDELETETEXTURESPROC destroy_ = nullptr;
  size_t bytes_ = 0;
};

/// kOneLevel has mipmaps but reads only the one chosen by `use_level`, which costs far less in software.
enum class Filter { kNearest, kLinear, kOneLevel, kMipmaps, kShadow };

struct TextureShape {
  ivec2 size{0};
  GLenum format = GL_RGBA16F;
  Filter filter = Filter::kLinear;
  GLenum wrap_u = GL_CLAMP_TO_EDGE, wrap_v = GL_CLAMP_TO_EDGE;
  GLenum target = GL_TEXTURE_2D;
  int layers = 1;  // of an array

  bool operator==(const TextureShape&) const = default;
  size_t bytes() const;
};

class Texture {
 public:
  Texture() = default;
  explicit Texture(const TextureShape& shape);

  /// Holds `grid`, whose first row is at v = 0. The shape's size is ignored.
  template <class T>
  Texture(const Grid<T>& grid, TextureShape shape) : Texture((shape.size = grid.size(), shape)) {
    upload(grid.pixels.data(), sizeof(T) / kFloatBytes);
  }

  /// Makes the texture anew unless it has that shape already. Its contents are then undefined.
  void reshape(const TextureShape& shape);
  /// Fills a 2D texture from floats, which are capped at what its format holds, and its mipmaps from that.
  void upload(const void* floats, int channels);
  void make_mipmaps() const;
  /// Has a kOneLevel texture read the coarsest level that is at least that many texels wide.
  void use_level(float width) const;
  /// One level of a 2D texture or of a cube's face, with the row at v = 0 first.
  Grid<vec4> download(int level = 0, int face = 0) const;
  void bind() const { glBindTexture(shape_.target, name_); }

  bool empty() const { return name_ == 0; }
  GLuint id() const { return name_; }
  const TextureShape& shape() const { return shape_; }
  ivec2 size() const { return shape_.size; }

 private:
  static constexpr size_t kFloatBytes = 4;

  /// What calls on a single picture of the texture take as their target.
  GLenum face_target(int face) const;

  TextureShape shape_;
  Name name_;
};

/// A texture to draw into, with the layer of an array or the face of a cube.
struct Attachment {
  const Texture* texture = nullptr;
  int layer = 0;
};

class Framebuffer {
 public:
  Framebuffer() : name_(glGenFramebuffers, glDeleteFramebuffers) {}

  /// Directs drawing to the whole of these. Either may be absent, and the depth test is on if there is a depth.
  void draw_into(Attachment colour, Attachment depth = {}) const;

 private:
  Name name_;
};

class Buffer {
 public:
  Buffer() = default;
  /// Leaves the buffer bound to `target`.
  Buffer(GLenum target, std::span<const std::byte> bytes);

 private:
  Name name_;
};

/// Has a capability such as GL_BLEND on for the rest of the scope.
class Enabled {
 public:
  explicit Enabled(GLenum capability) : capability_(capability) { glEnable(capability); }
  ~Enabled() { glDisable(capability_); }
  Enabled(const Enabled&) = delete;
  Enabled& operator=(const Enabled&) = delete;

 private:
  GLenum capability_;
};

/// Calls `draw` for each of about that many bands of a picture's rows, and lets the driver end one before the next.
/// A driver takes a card that is busy with one job for seconds to have hung, and resets it.
void in_bands(ivec2 size, int bands, const std::function<void()>& draw);

/// Fills the colour that is being drawn into, and sets its depth to the far plane.
void clear(vec4 colour);

}  // namespace milkink::gl
