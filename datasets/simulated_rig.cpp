#include "datasets/simulated_rig.h"

#include "capture/runner.h"
#include "core/image/write.h"

namespace milkink {
namespace {

class SimulatedCamera : public capture::Camera {
 public:
  explicit SimulatedCamera(const Simulator& simulator) : simulator_(simulator) {}

  capture::CameraStatus connect(const capture::CameraSettings&) override { return {"simulated camera"}; }

  void expose(const capture::Shot& shot) override {
    shot_ = {.liquid = shot.pass == "ink" ? Liquid::kInk : Liquid::kMilk,
             .table_deg = shot.table_deg,
             .lamp_azimuth_deg = shot.lamp_deg,
             .gain = std::exp2(shot.stops),
             .serial = shot_.serial + 1};
  }

  std::vector<capture::Picture> collect() override {
    return {{".jpg", encode_image(simulator_.photograph(shot_), ".jpg", {.jpeg_quality = 95})}};
  }

 private:
  const Simulator& simulator_;
  Shot shot_;
};

class SimulatedGantry : public capture::Gantry {
 public:
  capture::GantryStatus connect() override { return {.absolute = true}; }
  double reading_deg(capture::Axis axis) const override { return angles_deg_[static_cast<int>(axis)]; }
  void move_to(capture::Axis axis, double to_deg) override { angles_deg_[static_cast<int>(axis)] = to_deg; }

 private:
  std::array<double, 3> angles_deg_{};
};

}  // namespace

std::unique_ptr<capture::Camera> make_simulated_camera(const Simulator& simulator) {
  return std::make_unique<SimulatedCamera>(simulator);
}

std::unique_ptr<capture::Gantry> make_simulated_gantry() { return std::make_unique<SimulatedGantry>(); }

void shoot_simulator(const Simulator& simulator, const fs::path& shoot, int frames) {
  capture::run_capture(shoot, {.facts = simulator.settings()},
                       {make_simulated_camera(simulator), make_simulated_gantry()},
                       {.frames = frames, .checks = false});
}

}  // namespace milkink
