#pragma once

#include <functional>

#include "capture/frame_store.h"
#include "capture/plan.h"
#include "capture/stage.h"

namespace milkink::capture {

/// The devices and the shoot's folder at work on a pass, with the recovery from the camera's faults.
class Studio {
 public:
  Studio(const fs::path& shoot, const RigFile& rig_file, const Devices& devices, const CaptureOptions& wanted);

  const RigFile& rig;
  const CaptureOptions& options;
  Camera& camera;
  FrameStore store;
  Stage stage;
  std::string pass;

  /// Connects the camera, which from now on keeps `settings` and whatever else it locks. Only a camera that has
  /// answered before gets further tries.
  void connect_camera(const CameraSettings& settings);
  const CameraStatus& camera_status() const { return status_; }

  /// Runs `work`, and after each `CameraFault` reconnects and runs it again. Gives up after several faults in a row
  /// with no picture kept.
  void with_camera(const std::function<void()>& work);
  void picture_kept() { faults_in_a_row_ = 0; }

  Shot shot(double stops, bool careful) const;
  /// A test picture of the rig as it stands.
  Inspected check(bool careful = false);

  /// Asks the operator, and keeps the camera awake meanwhile.
  std::string ask(const std::string& question);
  /// Tells the operator now, and once more in the summary.
  void warn(const std::string& concern);
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// Notes a fault and waits, for longer with each in a row. Throws when there have been too many.
  void recover_from(const Error& fault, int in_a_row, double first_wait_s);
  int recoveries() const { return recoveries_; }

 private:
  Inspected take_check(double stops, bool careful);
  void check_in_step();

  CameraSettings settings_;
  CameraStatus status_;
  bool camera_ready_ = false, camera_answered_ = false;
  int faults_in_a_row_ = 0, recoveries_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace milkink::capture
