#pragma once

#include <array>
#include <memory>
#include <optional>

#include "core/formats/shoot_settings.h"
#include "core/optics/camera.h"
#include "datasets/vessels.h"

namespace milkink {

enum class Liquid { kMilk, kInk };

struct SimulatorOptions {
  VesselOptions vessel;
  ivec2 size_px{480, 720};
  uint64_t seed = 1;        // picks the rig's misalignments, and the noise
  double misalignment = 1;  // 0 is a perfect rig; 1 is a casual one, a degree and a millimetre or so out
  double pitch_deg = 6;
  double lamp_azimuth_deg = 42, lamp_elevation_deg = 12;
  double noise = 0.006;   // of a white pixel
  double flicker = 0.02;  // of each frame's exposure
  double oval = 0;        // how far the glass is out of round, as a share of its radius
  float backdrop = 0.2F;
};

/// One press of the shutter.
struct Shot {
  Liquid liquid = Liquid::kMilk;
  double table_deg = 0;  // positive: the near side moves right
  std::optional<double> lamp_azimuth_deg;
  double gain = 1;      // at 1, the grey card reads its own reflectance
  uint64_t serial = 0;  // picks this frame's noise and flicker
  dvec2 bump_px{0};     // the camera has been knocked, and the picture has moved by this much
};

/// Photographs a procedural vessel on a turntable, with a grey card, and keeps the truth. Any thread may call it.
class Simulator {
 public:
  explicit Simulator(const SimulatorOptions& options = {});
  /// The same rig with another vessel on it.
  Simulator(const SimulatorOptions& options, Material vessel);
  ~Simulator();

  Image photograph(const Shot& shot) const;

  /// What a photographer would write in shoot.toml.
  ShootSettings settings() const;

  const Material& truth() const;
  const Camera& camera() const;
  /// How the vessel was put down for a pass: turned by `start_deg`, and off the axis by (x, z) when the table is at 0.
  struct Seat {
    double start_deg = 0;
    dvec2 offset_mm{0};
  };
  Seat seat(Liquid liquid) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Photographs one pass at the table angles given, straight into FOLDER/0001.jpg and so on.
void simulate_pass(const Simulator& simulator, Liquid liquid, const std::vector<double>& table_deg,
                   const fs::path& folder);

/// Both passes, and shoot.toml.
void simulate_shoot(const Simulator& simulator, const std::vector<double>& milk_deg, const std::vector<double>& ink_deg,
                    const fs::path& shoot);

/// `count` angles, `turn_deg / count` apart.
std::vector<double> even_angles(int count, double turn_deg = 360);

}  // namespace milkink
