#pragma once

#include "capture/devices.h"
#include "datasets/simulator.h"

namespace milkink {

/// A camera that photographs the simulator's vessel wherever the gantry says that the table stands. The simulator must
/// outlive it.
std::unique_ptr<capture::Camera> make_simulated_camera(const Simulator& simulator);

/// A gantry that arrives at once.
std::unique_ptr<capture::Gantry> make_simulated_gantry();

/// Shoots both passes into the folder through the capture runner, with no test pictures, prompts or waiting. A shoot
/// that the folder already holds is resumed, so give it a new one for another simulator.
void shoot_simulator(const Simulator& simulator, const fs::path& shoot, int frames);

}  // namespace milkink
