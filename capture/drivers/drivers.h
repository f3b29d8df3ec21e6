#pragma once

#include "capture/rig.h"

// None of these touches its device before `connect`.

namespace milkink::capture {

std::unique_ptr<Camera> make_gphoto_camera(const CameraRig& rig);
/// Takes the pictures that a maker's tethering program puts in a folder, and leaves the originals alone.
std::unique_ptr<Camera> make_folder_camera(const CameraRig& rig);

/// GRBL 1.1, grblHAL and FluidNC.
std::unique_ptr<Gantry> make_grbl_gantry(const GantryRig& rig);
std::unique_ptr<Gantry> make_marlin_gantry(const GantryRig& rig);
/// Asks the operator for each move.
std::unique_ptr<Gantry> make_manual_gantry(const GantryRig& rig);

struct DetectedCamera {
  std::string model, port;
};

/// The cameras that libgphoto2 finds plugged in.
std::vector<DetectedCamera> detect_cameras();

struct CameraSetting {
  std::string name, value;
  std::vector<std::string> choices;
};

/// Every setting of the rig's libgphoto2 camera. It changes none.
std::vector<CameraSetting> list_camera_settings(const CameraRig& rig);

}  // namespace milkink::capture
