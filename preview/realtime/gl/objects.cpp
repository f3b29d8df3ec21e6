#include "preview/realtime/gl/objects.h"

#include <array>
#include <bit>

#include "preview/realtime/gl/context.h"

namespace milkink::gl {
namespace {

constexpr float kLargestHalf = 65504;

size_t held = 0, peak = 0;

bool has_mipmaps(Filter filter) { return filter == Filter::kMipmaps || filter == Filter::kOneLevel; }

int faces_of(const TextureShape& shape) { return shape.target == GL_TEXTURE_CUBE_MAP ? 6 : 1; }

int levels_of(const TextureShape& shape) {
  const auto longest = static_cast<unsigned>(std::max(shape.size.x, shape.size.y));
  return has_mipmaps(shape.filter) ? static_cast<int>(std::bit_width(longest)) : 1;
}

size_t texel_bytes(GLenum format) {
  switch (format) {
    case GL_RGBA32F:
      return 16;
    case GL_RGBA16F:
      return 8;
    default:
      return 4;
  }
}

void set_sampling(const TextureShape& shape) {
  const auto set = [&](GLenum key, GLenum value) { glTexParameteri(shape.target, key, static_cast<GLint>(value)); };
  const GLenum near = shape.filter == Filter::kNearest ? GL_NEAREST : GL_LINEAR;
  set(GL_TEXTURE_MAG_FILTER, near);
  set(GL_TEXTURE_MIN_FILTER, shape.filter == Filter::kMipmaps ? GL_LINEAR_MIPMAP_LINEAR : near);
  set(GL_TEXTURE_WRAP_S, shape.wrap_u);
  set(GL_TEXTURE_WRAP_T, shape.wrap_v);
  set(GL_TEXTURE_MAX_LEVEL, levels_of(shape) - 1);
  if (shape.filter == Filter::kShadow) set(GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
}

void attach(GLenum point, Attachment attachment) {
  const Texture* texture = attachment.texture;
  if (texture == nullptr || texture->shape().target == GL_TEXTURE_2D) {
    glFramebufferTexture2D(GL_FRAMEBUFFER, point, GL_TEXTURE_2D, texture != nullptr ? texture->id() : 0, 0);
  } else if (texture->shape().target == GL_TEXTURE_CUBE_MAP) {
    glFramebufferTexture2D(GL_FRAMEBUFFER, point, GL_TEXTURE_CUBE_MAP_POSITIVE_X + attachment.layer, texture->id(), 0);
  } else {
    glFramebufferTextureLayer(GL_FRAMEBUFFER, point, texture->id(), 0, attachment.layer);
  }
}

}  // namespace

size_t bytes_held() { return held; }
size_t peak_bytes() { return peak; }
void forget_peak_bytes() { peak = held; }

Name::Name(PFNGLGENTEXTURESPROC create, PFNGLDELETETEXTURESPROC destroy, size_t bytes)
    : destroy_(destroy), bytes_(bytes) {
  create(1, &id_);
  held += bytes;
  peak = std::max(peak, held);
}

Name::~Name() {
  if (id_ != 0) destroy_(1, &id_);
  held -= bytes_;
}

Name& Name::operator=(Name&& other) noexcept {
  std::swap(id_, other.id_);
  std::swap(destroy_, other.destroy_);
  std::swap(bytes_, other.bytes_);
  return *this;
}

size_t TextureShape::bytes() const {
  const size_t top = texel_bytes(format) * size.x * size.y * layers * faces_of(*this);
  return has_mipmaps(filter) ? top * 4 / 3 : top;
}

Texture::Texture(const TextureShape& shape) : shape_(shape), name_(glGenTextures, glDeleteTextures, shape.bytes()) {
  if (const int most = limit(GL_MAX_TEXTURE_SIZE); std::max(shape.size.x, shape.size.y) > most) {
    throw Error("{} holds pictures of at most {} pixels a side. Ask for a smaller --size.", device_name(), most);
  }
  // Unit 0 is kept for changing textures, so that those which a program has bound stay bound.
  glActiveTexture(GL_TEXTURE0);
  bind();
  set_sampling(shape);
  const auto format = static_cast<GLint>(shape.format);
  const GLenum layout = shape.format == GL_DEPTH_COMPONENT32F ? GL_DEPTH_COMPONENT : GL_RGBA;
  if (shape.target == GL_TEXTURE_2D_ARRAY) {
    glTexImage3D(shape.target, 0, format, shape.size.x, shape.size.y, shape.layers, 0, layout, GL_FLOAT, nullptr);
    return;
  }
  // Every level, since a driver may refuse to draw into a texture that lacks some.
  for (int level = 0; level < levels_of(shape); ++level) {
    const ivec2 size = glm::max(shape.size >> level, 1);
    for (int face = 0; face < faces_of(shape); ++face) {
      glTexImage2D(face_target(face), level, format, size.x, size.y, 0, layout, GL_FLOAT, nullptr);
    }
  }
}

GLenum Texture::face_target(int face) const {
  return shape_.target == GL_TEXTURE_CUBE_MAP ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + face : shape_.target;
}

void Texture::reshape(const TextureShape& shape) {
  if (shape == shape_) return;
  *this = Texture();  // first, so that the old and the new are never held together
  *this = Texture(shape);
}

void Texture::upload(const void* floats, int channels) {
  constexpr std::array<GLenum, 4> kLayouts = {GL_RED, GL_RG, GL_RGB, GL_RGBA};
  // A card turns what a half float cannot hold into infinity, and filtering turns that into no number.
  const std::span values(static_cast<const float*>(floats), static_cast<size_t>(channels) * size().x * size().y);
  std::vector<float> capped;
  if (shape_.format == GL_RGBA16F &&
      std::any_of(values.begin(), values.end(), [](float x) { return x > kLargestHalf; })) {
    for (const float value : values) capped.push_back(std::min(value, kLargestHalf));
    floats = capped.data();
  }
  glActiveTexture(GL_TEXTURE0);
  bind();
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, size().x, size().y, kLayouts[channels - 1], GL_FLOAT, floats);
  if (has_mipmaps(shape_.filter)) make_mipmaps();
}

void Texture::make_mipmaps() const {
  glActiveTexture(GL_TEXTURE0);
  bind();
  glGenerateMipmap(shape_.target);
}

void Texture::use_level(float width) const {
  int level = 0;
  while (static_cast<float>(size().x >> (level + 1)) >= std::max(width, 1.0F)) ++level;
  glActiveTexture(GL_TEXTURE0);
  bind();
  glTexParameteri(shape_.target, GL_TEXTURE_BASE_LEVEL, level);
}

Grid<vec4> Texture::download(int level, int face) const {
  Grid<vec4> grid(std::max(1, size().x >> level), std::max(1, size().y >> level));
  glActiveTexture(GL_TEXTURE0);
  bind();
  glGetTexImage(face_target(face), level, GL_RGBA, GL_FLOAT, grid.pixels.data());
  return grid;
}

void Framebuffer::draw_into(Attachment colour, Attachment depth) const {
  glBindFramebuffer(GL_FRAMEBUFFER, name_);
  attach(GL_COLOR_ATTACHMENT0, colour);
  attach(GL_DEPTH_ATTACHMENT, depth);
  const GLenum buffer = colour.texture != nullptr ? GL_COLOR_ATTACHMENT0 : GL_NONE;
  glDrawBuffer(buffer);
  glReadBuffer(buffer);  // one that names an absent attachment makes the framebuffer incomplete
  const ivec2 size = (colour.texture != nullptr ? colour : depth).texture->size();
  glViewport(0, 0, size.x, size.y);
  (depth.texture != nullptr ? glEnable : glDisable)(GL_DEPTH_TEST);
}

Buffer::Buffer(GLenum target, std::span<const std::byte> bytes) : name_(glGenBuffers, glDeleteBuffers, bytes.size()) {
  glBindBuffer(target, name_);
  glBufferData(target, static_cast<GLsizeiptr>(bytes.size()), bytes.data(), GL_STATIC_DRAW);
}

void in_bands(ivec2 size, int bands, const std::function<void()>& draw) {
  const Enabled scissors(GL_SCISSOR_TEST);
  const int rows = (size.y + bands - 1) / bands;
  for (int bottom = 0; bottom < size.y; bottom += rows) {
    if (bottom > 0) glFinish();
    glScissor(0, bottom, size.x, rows);
    draw();
  }
}

void clear(vec4 colour) {
  glClearColor(colour.r, colour.g, colour.b, colour.a);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}

}  // namespace milkink::gl
