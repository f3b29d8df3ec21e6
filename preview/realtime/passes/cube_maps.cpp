#include "preview/realtime/passes/cube_maps.h"

#include <bit>

#include "core/image/colour.h"

namespace milkink {
namespace {

constexpr int kLeastSide = 4, kMostSide = 512;
/// Drawing them takes time in proportion to maps times things, so the smallest things beyond these borrow a map.
constexpr size_t kMostMaps = 256, kCrowd = 16;
constexpr int kMostRounds = 8;
/// A map has settled when no face's mean changes by more than this share of the map's.
constexpr float kSettled = 0.01F;

gl::TextureShape cube_shape(int side) {
  return {.size = ivec2(side), .filter = gl::Filter::kMipmaps, .target = GL_TEXTURE_CUBE_MAP};
}

/// Traced glass meets the floor and the sky exactly, so it needs a map only for other things.
bool needs_map(const Thing& thing, const Stage& stage, GlassMode glass) {
  if (thing.object != nullptr) return thing.object->surface.finish != Finish::kMatte;
  return glass == GlassMode::kCubeMap || stage.things().size() > 1;
}

int wanted_side(const Thing& thing, const Stage& stage, int height) {
  // Glass shows what is behind it unshrunk, so a vessel needs detail however small it is. Many share the
  // texels that four would have, since each is traced into the maps of all the others.
  const float for_glass = 0.35F / std::sqrt(std::max(static_cast<float>(stage.scene().vessels.size()) / 4, 1.0F));
  const float share =
      std::max(thing.bounds.radius() / stage.bounds().radius(), thing.vessel != nullptr ? for_glass : 0);
  const float pixels = static_cast<float>(height) * share;
  // Detail that gloss would blur away is not drawn.
  const float alpha = thing.object != nullptr ? square(thing.object->surface.roughness) : 0;
  const auto side = std::bit_ceil(static_cast<unsigned>(std::min(pixels, 4 / std::max(alpha, 1e-3F))));
  return std::clamp(static_cast<int>(side), stage.things().size() > kCrowd ? 32 : 64, kMostSide);
}

}  // namespace

void CubeMaps::allot(const Stage& stage, GlassMode glass, int height, size_t bytes, vec3 guess) {
  const std::vector<Thing>& things = stage.things();
  std::vector<int> owners;
  for (int i = 0; i < std::ssize(things); ++i) {
    if (needs_map(things[i], stage, glass)) owners.push_back(i);
  }
  std::vector<int> borrowers;
  if (owners.size() > kMostMaps) {
    std::stable_sort(owners.begin(), owners.end(),
                     [&](int a, int b) { return things[a].bounds.radius() > things[b].bounds.radius(); });
    borrowers.assign(owners.begin() + kMostMaps, owners.end());
    owners.resize(kMostMaps);
  }
  const auto shape_of = [&](int thing, int halvings) {
    return cube_shape(std::max(wanted_side(things[thing], stage, height) >> halvings, kLeastSide));
  };
  int halvings = 0;
  for (; (kMostSide >> halvings) > kLeastSide; ++halvings) {
    // Drawing a face takes a depth buffer and the floor's picture: under half a map of each size.
    size_t total = 0, largest = 0;
    for (const int thing : owners) {
      total += shape_of(thing, halvings).bytes();
      largest = std::max(largest, shape_of(thing, halvings).bytes());
    }
    if (total + largest / 2 <= bytes) break;
  }

  maps_.resize(owners.size());
  map_of_.assign(things.size(), -1);
  for (size_t i = 0; i < maps_.size(); ++i) {
    if (maps_[i].texture.shape() != shape_of(owners[i], halvings)) maps_[i].texture = {};
  }
  for (int i = 0; i < count(); ++i) {
    Map& map = maps_[i];
    map.thing = owners[i];
    map.centre_mm = things[map.thing].bounds.centre();
    map.near_mm = things[map.thing].bounds.radius() / 50;
    map_of_[map.thing] = i;
    if (!map.texture.empty()) continue;
    map.texture = gl::Texture(shape_of(map.thing, halvings));
    for (int face = 0; face < 6; ++face) {
      framebuffer_.draw_into({&map.texture, face});
      gl::clear(vec4(guess, 0));
    }
    map.texture.make_mipmaps();
    unsettle();
  }
  for (const int thing : borrowers) {
    const vec3 centre = things[thing].bounds.centre();
    const auto nearest = std::min_element(maps_.begin(), maps_.end(), [&](const Map& a, const Map& b) {
      return glm::distance(a.centre_mm, centre) < glm::distance(b.centre_mm, centre);
    });
    map_of_[thing] = static_cast<int>(nearest - maps_.begin());
  }
  settled_ |= maps_.empty();
}

void CubeMaps::unsettle() {
  // `next_` goes on from where it was, so that every map has its turn while things keep moving.
  settled_ = maps_.empty();
  partly_stale_ = face_ > 0;
  drawn_ = 0;
  rounds_ = 0;
  changed_ = false;
}

bool CubeMaps::draw_next(const DrawFace& draw) {
  Map& map = maps_[next_ % maps_.size()];
  const int side = map.texture.size().x;
  draw(cube_face_eye(map.centre_mm, face_, side, map.near_mm), {&map.texture, face_}, map.thing);
  if (++face_ < 6) return false;
  face_ = 0;
  ++next_;
  map.texture.make_mipmaps();
  if (std::exchange(partly_stale_, false)) return false;

  float change = 0, mean = 0;
  for (int face = 0; face < 6; ++face) {
    const vec3 now = map.texture.download(std::countr_zero(static_cast<unsigned>(side)), face)(0, 0);
    change = std::max(change, max_channel(glm::abs(now - map.means[face])));
    mean += max_channel(now) / 6;
    map.means[face] = now;
  }
  changed_ |= change > kSettled * mean;

  if (++drawn_ < maps_.size()) return false;
  settled_ = ++rounds_ == kMostRounds || !changed_;
  drawn_ = 0;
  changed_ = false;
  return true;
}

void CubeMaps::set(const gl::Program& program, int thing) const {
  const Map& map = maps_[map_of_[thing]];
  program.set("u_cube", map.texture).set("u_cube_place", vec4(map.centre_mm, map.texture.size().x));
}

int CubeMaps::largest_side() const {
  int side = 0;
  for (const Map& map : maps_) side = std::max(side, map.texture.size().x);
  return side;
}

}  // namespace milkink
