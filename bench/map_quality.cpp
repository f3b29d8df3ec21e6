// Builds simulated shoots and prints how far each material is from the truth.
//   map_quality FOLDER frames             one vase at each frame count, beside one column a frame
//   map_quality FOLDER vessels FIRST LAST  a random vessel and rig for each seed

#include "core/base/random.h"
#include "datasets/simulator.h"
#include "datasets/truth.h"
#include "mapbuild/build.h"

namespace milkink {
namespace {

Departure build(const Simulator& simulator, const fs::path& folder, BuildOptions options = {}) {
  options.force = true;
  build_material(folder, folder / "material", options);
  return departure_from(simulator.truth(), read_material(folder / "material"));
}

void by_frame_count(const fs::path& work) {
  constexpr int kMost = 1200;
  const Simulator simulator({.vessel = {.seed = 101}, .size_px = {480, 720}, .seed = 101});
  if (!fs::exists(work / "all/shoot.toml"))
    simulate_shoot(simulator, even_angles(kMost), even_angles(kMost), work / "all");
  fmt::print("frames  PSNR dB  diffuse  transmission  profile mm  wall mm  one column a frame: PSNR dB\n");
  for (const int frames : {24, 40, 75, 150, 300, 600, kMost}) {
    const fs::path folder = work / fmt::format("{}", frames);
    fs::remove_all(folder);
    for (const char* pass : {"milk", "ink"}) {
      fs::create_directories(folder / pass);
      for (int i = 0; i < kMost; i += kMost / frames) {
        const fs::path name = fs::path(pass) / fmt::format("{:04}.jpg", i + 1);
        fs::create_hard_link(work / "all" / name, folder / name);
      }
    }
    write_shoot_settings(folder, simulator.settings());
    const Departure ours = build(simulator, folder, {.every_frame = true});
    const int rows = read_material(folder / "material").diffuse.height;
    fmt::print("{:6} {:8.1f} {:8.3f} {:13.3f} {:11.2f} {:+8.2f} {:28.1f}\n", frames, ours.psnr_db, ours.diffuse,
               ours.transmission, ours.profile_mm, ours.wall_mm,
               build(simulator, folder, {.width = frames, .height = rows}).psnr_db);
  }
}

void random_vessel(const fs::path& work, int seed) {
  Random random(seed, 7);
  SimulatorOptions options{.vessel = {.shape = static_cast<VesselShape>(seed % 6), .seed = static_cast<uint64_t>(seed)},
                           .seed = static_cast<uint64_t>(seed)};
  const bool bowl = options.vessel.shape == VesselShape::kBowl;
  options.vessel.height_mm = bowl ? random.uniform(80, 130) : random.uniform(150, 260);
  options.vessel.wall_mm = random.uniform(2, 0.04 * options.vessel.height_mm + 1);
  options.size_px = bowl ? ivec2(960, 640) : ivec2(640, 960);
  options.pitch_deg = random.uniform(0, 16);
  options.lamp_azimuth_deg = random.uniform(30, 50) * (random.uniform() < 0.5 ? 1 : -1);
  options.backdrop = static_cast<float>(std::exp(random.uniform(std::log(0.01), std::log(0.7))));
  const auto frames = static_cast<int>(random.uniform(36, 50));
  const double turn_deg = random.uniform() < 0.5 ? 360 : -360;
  const Simulator simulator(options);
  const fs::path folder = work / fmt::format("vessel_{}", seed);
  if (!fs::exists(folder / "shoot.toml"))
    simulate_shoot(simulator, even_angles(frames, turn_deg), even_angles(frames, turn_deg), folder);
  fmt::print("{:4} {:6} {:7.1f} {:6.0f} {:9.2f} ", seed, frames, options.vessel.wall_mm, options.pitch_deg,
             options.backdrop);
  try {
    const Departure ours = build(simulator, folder);
    fmt::print("{:8.1f} {:8.3f} {:13.3f} {:11.2f} {:+8.2f}\n", ours.psnr_db, ours.diffuse, ours.transmission,
               ours.profile_mm, ours.wall_mm);
  } catch (const Error& error) {
    fmt::print("refused: {}\n", error.what());
  }
  std::fflush(stdout);
}

}  // namespace
}  // namespace milkink

int main(int argc, char** argv) {
  if (argc == 3) {
    milkink::by_frame_count(argv[1]);
  } else if (argc == 5) {
    std::puts("seed frames wall mm  pitch  backdrop  PSNR dB  diffuse  transmission  profile mm  wall mm");
    for (int seed = std::stoi(argv[3]); seed <= std::stoi(argv[4]); ++seed) milkink::random_vessel(argv[1], seed);
  }
  return argc == 3 || argc == 5 ? 0 : 2;
}
