#pragma once

#include "capture/drivers/drivers.h"
#include "capture/drivers/gphoto_worker.h"

namespace milkink::capture {

/// One connection to a libgphoto2 camera, and its settings.
class GphotoSession {
 public:
  /// Refuses a camera that another capture has open.
  explicit GphotoSession(const CameraRig& rig);

  const std::string& name() const { return name_; }
  /// Of its settings.
  const std::vector<std::string>& names() const { return names_; }
  GphotoWorker& worker() { return worker_; }

  /// The reply as it comes, "ok" or "error" first.
  Message request(const Message& words, double extra_s = 0);
  /// What follows "ok". An error is a `CameraFault` that says what was being done.
  Message call(const Message& words, std::string_view doing);
  Message checked(Message reply, std::string_view doing) const;

  /// Nothing if the camera has no such setting.
  std::optional<CameraSetting> get(const std::string& name);
  /// Sets it and reads it back, because a camera that ignores a setting still answers OK. False if it did not take.
  bool set(const CameraSetting& setting, const std::string& value);

  /// Applies `wanted`, and makes exposure, white balance and focus manual.
  CameraStatus lock_settings(const CameraSettings& wanted);

 private:
  void apply(const std::string& name, const std::string& value, CameraSettings& locked);
  bool make_manual(const std::string& name, const std::vector<std::string>& choices);

  const CameraRig& rig_;
  std::string name_;
  Descriptor claim_;
  GphotoWorker worker_;
  std::vector<std::string> names_;
};

/// The choice of shutter speed that is `stops` from `base`, if the camera has it.
std::optional<std::string> shutter_choice(const CameraSetting& shutter, const std::string& base, double stops);

}  // namespace milkink::capture
