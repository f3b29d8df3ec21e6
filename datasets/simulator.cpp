#include "datasets/simulator.h"

#include <mutex>

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/image/resize.h"
#include "core/image/write.h"
#include "core/optics/filled_vessel.h"
#include "core/optics/filling.h"

namespace milkink {
namespace {

constexpr double kCardReflectance = 0.18;
constexpr double kLampDistances = 6, kLampRadii = 0.2;  // in vessel heights

/// Frames the vessel, with room for the table and the card.
Camera place_camera(const SimulatorOptions& options, const Profile& outer, Random& random) {
  const double height_mm = outer.points().back().y, radius_mm = outer.max_radius_mm(),
               pitch = radians(options.pitch_deg);
  const double distance_mm = 3.8 * std::max(height_mm, 2 * radius_mm);
  const double px_per_mm = std::min(options.size_px.y / (1.25 * height_mm + 2 * radius_mm * std::abs(std::sin(pitch))),
                                    options.size_px.x / (2.75 * radius_mm));
  const double yaw = options.misalignment * radians(random.uniform(-0.3, 0.3));
  const double roll = options.misalignment * radians(random.uniform(-1.2, 1.2));
  return {{px_per_mm * distance_mm, dvec2(options.size_px) / 2.0},
          dvec3(0, 0.49 * height_mm, 0) + distance_mm * dvec3(0, std::sin(pitch), std::cos(pitch)),
          camera_orientation(pitch, yaw, roll)};
}

/// The layer over a liquid, no finer than the camera can see, so that one ray a pixel does not alias.
FilledVessel fill(const Material& material, const Camera& camera, float liquid) {
  Image reflectance = material.diffuse;
  for (size_t i = 0; i < reflectance.pixels.size(); ++i) {
    reflectance.pixels[i] = layer_over_liquid(material.diffuse.pixels[i], material.transmission.pixels[i], liquid);
  }
  const double around_px = kTurn * material.outer.max_radius_mm() * camera.lens.focal_px / camera.eye.z;
  const ivec2 size(dvec2(reflectance.size()) * std::min(1.0, 1.3 * around_px / reflectance.width));
  return {
      material.outer, material.layer, material.wall_mm, material.opaque ? 1 : material.ior, resize(reflectance, size),
      liquid};
}

/// What surrounds the vessel, in the frame of the room: a dark stone table, a backdrop, and the lamp.
struct Room {
  float table_radius_mm, table_depth_mm, backdrop;
  mat3 table_from_room;
  vec3 lamp_position;
  float lamp_radius_mm, lamp_strength;

  /// Also tells the table's top (1) and its side (2) from the rest (0).
  std::pair<vec3, int> look(vec3 origin, vec3 direction) const {
    const auto stone = [&](vec3 point, float light) {
      const vec3 p = table_from_room * point * (40 / table_radius_mm);
      return vec3(light * (0.04F + 0.012F * std::sin(p.x + 2 * std::sin(0.7F * p.z)) *
                                       std::sin(p.z + p.y + std::sin(0.4F * p.x))));
    };
    if (direction.y < 0 && origin.y > -1) {
      const vec3 point = origin - direction * (origin.y / direction.y);
      if (square(point.x) + square(point.z) < square(table_radius_mm)) return {stone(point, 1), 1};
    }
    const vec2 from(origin.x, origin.z), along(direction.x, direction.z);
    const float a = glm::dot(along, along), b = glm::dot(from, along);
    const float root = b * b - a * (glm::dot(from, from) - square(table_radius_mm));
    if (const float distance_mm = root > 0 ? (-b - std::sqrt(root)) / a : -1; distance_mm > 0) {
      const vec3 point = origin + distance_mm * direction;
      if (point.y < 0 && point.y > -table_depth_mm) return {stone(point, 1.5F + point.x / table_radius_mm), 2};
    }
    const vec3 to_lamp = lamp_position - origin;
    const float spread = square(lamp_radius_mm) / glm::dot(to_lamp, to_lamp) / 2;
    const float off = 2 * (1 - glm::dot(direction, glm::normalize(to_lamp))) / spread;
    const float lamp = off < 14 ? lamp_strength * std::exp(-off) / (static_cast<float>(kPi) * spread) : 0;
    return {vec3(lamp +
                 backdrop * glm::smoothstep(0.0F, 0.5F, -direction.z) * (1 + 0.5F * direction.x + 0.4F * direction.y)),
            0};
  }
};

/// Photon noise and a little read noise. Four summed random bytes are near enough to a bell curve.
void add_noise(Image& image, float noise, Random& random) {
  for (vec3& pixel : image.pixels) {
    const uint64_t bits = random.bits();
    for (int c = 0; c < 3; ++c) {
      const uint64_t part = bits >> (20 * c);
      const auto bell = static_cast<float>((part & 31) + (part >> 5 & 31) + (part >> 10 & 31) + (part >> 15 & 31)) - 62;
      pixel[c] = std::max(pixel[c] + noise * std::sqrt(pixel[c] + 0.002F) * bell / 18.5F, 0.0F);
    }
  }
}

}  // namespace

struct Simulator::State {
  SimulatorOptions options;
  Material truth;
  Camera camera;
  std::array<Seat, 2> seats;
  std::vector<FilledVessel> vessels;
  Rect card_px;

  std::mutex mutex;
  std::optional<double> lit_azimuth_deg;
  Image direct;

  double height_mm() const { return truth.outer.points().back().y; }

  Lamp lamp(double azimuth_deg) const {
    return lamp_at(azimuth_deg, options.lamp_elevation_deg, kLampDistances * height_mm(), {0, height_mm() / 2, 0});
  }

  /// The card stands in the plane of the axis, square to the camera.
  double card_radiance(const Lamp& from) const {
    const dvec3 ray = ray_through(camera, dvec2(card_px.x, card_px.y) + dvec2(card_px.width, card_px.height) / 2.0);
    return kCardReflectance / kPi *
           irradiance(from, camera.eye - ray * (camera.eye.z / ray.z), -camera.world_from_camera[2]);
  }

  Image direct_light(double azimuth_deg) {
    const std::lock_guard lock(mutex);
    if (lit_azimuth_deg != azimuth_deg) direct = vessels[0].direct_light(lamp(azimuth_deg));
    lit_azimuth_deg = azimuth_deg;
    return direct;
  }
};

Simulator::Simulator(const SimulatorOptions& options) : Simulator(options, art_glass_vase(options.vessel)) {}

Simulator::Simulator(const SimulatorOptions& options, Material vessel) : state_(std::make_unique<State>()) {
  State& s = *state_;
  s.options = options;
  s.truth = std::move(vessel);
  Random random(options.seed);
  s.camera = place_camera(options, s.truth.outer, random);
  for (Seat& seat : s.seats) {
    const double x = random.uniform(-1.5, 1.5), z = random.uniform(-1.5, 1.5);
    seat.offset_mm = options.misalignment * dvec2(x, z);
  }
  s.seats[1].start_deg = options.misalignment * random.uniform(-180, 180);
  for (const double liquid : {kMilkReflectance, 0.0})
    s.vessels.push_back(fill(s.truth, s.camera, static_cast<float>(liquid)));
  const int side = std::max(3, std::min(options.size_px.x, options.size_px.y) / 16);
  s.card_px = {side / 2, side / 2, side, side};
}

Simulator::~Simulator() = default;

Image Simulator::photograph(const Shot& shot) const {
  State& s = *state_;
  const SimulatorOptions& options = s.options;
  const FilledVessel& vessel = s.vessels[static_cast<size_t>(shot.liquid)];
  const double table = radians(shot.table_deg), angle = table + radians(seat(shot.liquid).start_deg);
  const double azimuth_deg = shot.lamp_azimuth_deg.value_or(options.lamp_azimuth_deg);
  const Image light = vessel.light_on_layer(s.direct_light(azimuth_deg), angle);
  const auto exposure = static_cast<float>(kCardReflectance / s.card_radiance(s.lamp(options.lamp_azimuth_deg)));
  const Room room = {static_cast<float>(1.2 * s.truth.outer.max_radius_mm()),
                     static_cast<float>(0.05 * s.height_mm()),
                     options.backdrop,
                     mat3(turn_about_axis(-table)),
                     vec3(s.lamp(azimuth_deg).position),
                     static_cast<float>(kLampRadii * s.height_mm()),
                     exposure};

  const dvec2 offset_mm = seat(shot.liquid).offset_mm;
  const vec3 centre(turn_about_axis(table) * dvec3(offset_mm.x, 0, offset_mm.y));
  const mat3 room_from_vessel(turn_about_axis(angle) * dmat3(1 + options.oval, 0, 0, 0, 1, 0, 0, 0, 1 - options.oval));
  const mat3 vessel_from_room = glm::inverse(room_from_vessel);
  const vec3 eye = vessel_from_room * (vec3(s.camera.eye) - centre);
  const vec3 card(exposure * s.card_radiance(s.lamp(azimuth_deg)));
  const auto look = [&](dvec2 pixel) -> FilledVessel::Sight {
    const dvec2 at = pixel - shot.bump_px;
    const dvec2 on_card = (at - dvec2(s.card_px.x, s.card_px.y)) / static_cast<double>(s.card_px.width);
    if (std::min(on_card.x, on_card.y) > -0.2 && std::max(on_card.x, on_card.y) < 1.2) return {card, -3};
    int behind = 0;
    auto sight = vessel.look(eye, glm::normalize(vessel_from_room * vec3(ray_through(s.camera, at))), light,
                             [&](vec3 origin, vec3 direction) {
                               const auto seen = room.look(room_from_vessel * origin + centre,
                                                           glm::normalize(room_from_vessel * direction));
                               behind = seen.second;
                               return seen.first / exposure;
                             });
    return {sight.radiance * exposure, sight.route > 0 ? sight.route : -behind};
  };

  Image image(options.size_px.x, options.size_px.y);
  Grid<int> routes(image.width, image.height);
  parallel_for(image.height, [&](int y) {
    for (int x = 0; x < image.width; ++x) {
      const auto sight = look(dvec2(x, y) + 0.5);
      image(x, y) = sight.radiance;
      routes(x, y) = sight.route;
    }
  });
  parallel_for(image.height - 2, [&](int row) {
    for (int x = 1, y = row + 1; x < image.width - 1; ++x) {
      const int route = routes(x, y);
      if (route == routes(x - 1, y) && route == routes(x + 1, y) && route == routes(x, y - 1) &&
          route == routes(x, y + 1))
        continue;
      vec3 sum(0);
      for (int i = 0; i < 8; ++i) sum += look(dvec2(x, y) + (dvec2(i, i * 3 % 8) + 0.5) / 8.0).radiance;
      image(x, y) = sum / 8.0F;
    }
  });

  Random random(options.seed, mix_bits(shot.serial) + static_cast<uint64_t>(shot.liquid) + 1);
  const auto gain = static_cast<float>(shot.gain * (1 + options.flicker * random.normal()));
  for (vec3& pixel : image.pixels) pixel *= gain;
  add_noise(image, static_cast<float>(options.noise), random);
  return image;
}

ShootSettings Simulator::settings() const {
  const State& s = *state_;
  return {.vessel = {.height_mm = s.height_mm(), .ior = s.truth.ior},
          .camera = {.focal_px = std::round(s.camera.lens.focal_px)},
          .lamp = {s.options.lamp_azimuth_deg, s.options.lamp_elevation_deg, kLampDistances * s.height_mm(),
                   kLampRadii * s.height_mm()},
          .card = {s.card_px, kCardReflectance},
          .milk = {kMilkReflectance}};
}

const Material& Simulator::truth() const { return state_->truth; }

const Camera& Simulator::camera() const { return state_->camera; }

Simulator::Seat Simulator::seat(Liquid liquid) const { return state_->seats[static_cast<size_t>(liquid)]; }

void simulate_pass(const Simulator& simulator, Liquid liquid, const std::vector<double>& table_deg,
                   const fs::path& folder) {
  fs::create_directories(folder);
  parallel_for(static_cast<int>(table_deg.size()), [&](int i) {
    const Image frame =
        simulator.photograph({.liquid = liquid, .table_deg = table_deg[i], .serial = static_cast<uint64_t>(i)});
    write_image(folder / fmt::format("{:04}.jpg", i + 1), frame, {.jpeg_quality = 95});
  });
}

void simulate_shoot(const Simulator& simulator, const std::vector<double>& milk_deg, const std::vector<double>& ink_deg,
                    const fs::path& shoot) {
  simulate_pass(simulator, Liquid::kMilk, milk_deg, shoot / "milk");
  simulate_pass(simulator, Liquid::kInk, ink_deg, shoot / "ink");
  write_shoot_settings(shoot, simulator.settings());
}

std::vector<double> even_angles(int count, double turn_deg) {
  std::vector<double> angles(count);
  for (int i = 0; i < count; ++i) angles[i] = turn_deg * i / count;
  return angles;
}

}  // namespace milkink
