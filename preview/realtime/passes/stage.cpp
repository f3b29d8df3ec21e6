#include "preview/realtime/passes/stage.h"

#include "core/image/resize.h"
#include "preview/scene/texture.h"

namespace milkink {
namespace {

constexpr int kLongestSide = 8192, kShortestSide = 64;

mat4 matrix_of(const Placement& placement) {
  mat4 matrix(rotation_of(placement) * placement.scale);
  matrix[3] = vec4(placement.position_mm, 1);
  return matrix;
}

size_t bytes_when_shrunk(const Image& image, int longest) {
  const double scale = std::min(1.0, static_cast<double>(longest) / std::max({image.width, image.height, 1}));
  return gl::TextureShape{.size = dvec2(image.size()) * scale, .filter = gl::Filter::kMipmaps}.bytes();
}

gl::Texture upload(const Image& image, bool is_map, int longest) {
  const gl::TextureShape shape = {.filter = is_map ? gl::Filter::kOneLevel : gl::Filter::kMipmaps,
                                  .wrap_u = GL_REPEAT,
                                  .wrap_v = static_cast<GLenum>(is_map ? GL_CLAMP_TO_EDGE : GL_REPEAT)};
  if (image.empty()) return {Image(1, 1), shape};
  if (std::max(image.width, image.height) > longest) return {shrink_to(image, longest), shape};
  return {image, shape};
}

vec3 mean_of(const Texture& texture) {
  constexpr int kSamples = 64;
  vec3 sum(0);
  for (int i = 0; i < kSamples; ++i) sum += texture ? sample_tiled(*texture.image, spread_point(i, 0)) : vec3(1);
  return sum / static_cast<float>(kSamples);
}

vec3 albedo_of(const Surface& surface) {
  const float mirrored = surface.finish == Finish::kGlossy ? surface.reflectance * mean_of(surface.specular_map).r : 0;
  return glm::mix(surface.colour * mean_of(surface.texture), vec3(1), mirrored);
}

}  // namespace

void Thing::draw(const gl::Program& program, const Eye& eye, float pixels_across) const {
  program.set("u_world_from_local", world_from_local);
  // A file's mesh may be open, or wound either way.
  std::optional<Culling> culling;
  if (object != nullptr && object->shape != Shape::kFile) culling.emplace(eye, false);
  mesh->draw(pixels_across);
}

void Stage::show(Scene scene, size_t picture_bytes) {
  scene_ = std::move(scene);
  bounds_ = bounds_of(scene_);
  floor_albedo_ = scene_.floor ? albedo_of(scene_.floor->surface) : vec3(0);
  const size_t others = gl::bytes_held() - bytes_;
  load_pictures(picture_bytes);
  load_things();
  bytes_ = gl::bytes_held() - others;
}

void Stage::draw_rectangle(const gl::Program& program, vec3 corner, vec3 side_a, vec3 side_b) const {
  program.set("u_world_from_local", mat4(vec4(side_a, 0), vec4(0, 1, 0, 0), vec4(side_b, 0), vec4(corner, 1)));
  square_.draw();
}

void Stage::draw_floor(const gl::Program& program) const {
  const vec2 low = scene_.floor->low_mm, size = scene_.floor->high_mm - low;
  draw_rectangle(program, {low.x, 0, low.y}, {size.x, 0, 0}, {0, 0, size.y});
}

void Stage::load_pictures(size_t bytes) {
  std::map<const Image*, Picture> wanted;
  for (const Vessel& vessel : scene_.vessels) {
    const Material& material = *vessel.material;
    for (const Image* map : {&material.diffuse, &material.transmission, &material.reflection}) {
      wanted[map] = {.image = {vessel.material, map}, .is_map = true};
    }
  }
  const auto add_surface = [&](const Surface& surface) {
    for (const Texture* texture : {&surface.texture, &surface.normal_map, &surface.specular_map}) {
      if (*texture) wanted[texture->image.get()] = {.image = texture->image};
    }
  };
  for (const Object& object : scene_.objects) add_surface(object.surface);
  if (scene_.floor) add_surface(scene_.floor->surface);

  int longest = kLongestSide;
  for (; longest > kShortestSide; longest /= 2) {
    size_t total = 0;
    for (const auto& [image, picture] : wanted) total += bytes_when_shrunk(*image, longest);
    if (total <= bytes) break;
  }
  std::erase_if(pictures_, [&](const auto& entry) { return !wanted.contains(entry.first); });
  pictures_.merge(wanted);
  for (auto& [image, picture] : pictures_) {
    if (picture.texture.empty()) picture.texture = upload(*image, picture.is_map, longest);
  }
}

void Stage::load_things() {
  things_.clear();
  std::vector<std::shared_ptr<const GpuVessel>> shapes;
  for (const Vessel& vessel : scene_.vessels) {
    auto shape = std::find_if(shapes_.begin(), shapes_.end(), [&](const auto& known) { return known->fits(vessel); });
    if (shape == shapes_.end()) shape = shapes_.insert(shape, std::make_shared<const GpuVessel>(vessel));
    shapes.push_back(*shape);
    things_.push_back({.bounds = bounds_of(vessel),
                       .world_from_local = matrix_of(vessel.placement),
                       .mesh = &(*shape)->skin,
                       .vessel = &vessel,
                       .shape = shape->get()});
  }
  shapes_ = std::move(shapes);

  std::map<std::shared_ptr<const Mesh>, GpuMesh> meshes;
  for (const Object& object : scene_.objects) {
    meshes.insert(meshes_.extract(object.mesh));
    things_.push_back({.bounds = bounds_of(object),
                       .world_from_local = matrix_of(object.placement),
                       .mesh = &meshes.try_emplace(object.mesh, *object.mesh).first->second,
                       .object = &object});
  }
  meshes_ = std::move(meshes);
}

}  // namespace milkink
