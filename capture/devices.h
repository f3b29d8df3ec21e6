#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"

namespace milkink::capture {

/// The camera failed, or its pictures are in doubt. Connecting again may cure it.
class CameraFault : public Error {
 public:
  using Error::Error;
};

/// The controller's position can no longer be believed. Connecting again may bring the controller back.
class PositionLost : public Error {
 public:
  using Error::Error;
};

using CameraSettings = std::map<std::string, std::string>;

/// One release of the shutter, and how the rig stands for it.
struct Shot {
  std::string pass;  // "milk" or "ink"
  double table_deg = 0;
  std::optional<double> lamp_deg;  // if it has a motor
  double stops = 0;                // from the locked exposure
  bool test = false;               // it is for checks/, and is no frame
  bool careful = false;            // take the time to be sure that no other picture follows this one
};

constexpr int kMaxPictureMb = 2048;

struct Picture {
  std::string extension;  // in lower case, with its dot
  std::string bytes;
  std::string handle;  // for `Camera::release`
};

struct CameraStatus {
  std::string name;
  CameraSettings locked;  // as read back
  std::optional<double> exposure_s, battery_percent;
  std::optional<double> other_stops;  // a bracket step that the camera has, if its shutter can be set
  std::vector<std::string> concerns;
};

/// Every call ends within a deadline, and throws `CameraFault` for what another try may cure.
class Camera {
 public:
  virtual ~Camera() = default;

  /// Starts afresh: drops any connection and any waiting picture, and applies `settings`.
  virtual CameraStatus connect(const CameraSettings& settings) = 0;
  /// Returns once the exposure has ended, and as soon after as it can.
  virtual void expose(const Shot& shot) = 0;
  /// Every file of the last shot.
  virtual std::vector<Picture> collect() = 0;
  /// Throws if a picture has come that nobody asked for. It also keeps the camera awake, so call it while waiting.
  virtual void expect_quiet() {}
  /// Our copy is durable, so the camera may delete its own.
  virtual void release(const std::string& /*handle*/) {}
};

enum class Axis { kTable, kLamp, kCamera };

struct GantryStatus {
  bool absolute = false;  // its readings are true angles, which it cannot lose
  std::vector<std::string> concerns;
};

/// A motion controller. Readings are degrees of the axis itself, from the controller's own zero.
class Gantry {
 public:
  virtual ~Gantry() = default;

  /// Starts afresh, and homes if the rig says so.
  virtual GantryStatus connect() = 0;
  virtual double reading_deg(Axis axis) const = 0;
  /// Returns once the controller says that the axis stands there. Ctrl-C stops the motion.
  virtual void move_to(Axis axis, double reading_deg) = 0;
  /// The controller would not carry out a shorter move.
  virtual double least_move_deg(Axis /*axis*/) const { return 0; }
};

struct Devices {
  std::unique_ptr<Camera> camera;
  std::unique_ptr<Gantry> gantry;
};

}  // namespace milkink::capture
