#pragma once

#include <sys/types.h>

#include "tests/support/fakes/fake_camera.h"
#include "tests/support/fakes/fake_controller.h"
#include "tests/support/harness.h"

namespace milkink::fakes {

struct FakeRigOptions {
  FakeCameraOptions camera;
  Firmware firmware = Firmware::kGrbl;
  double steps_a_turn = 3200, backlash_deg = 0.4;
  std::optional<double> move_s = 0.002;  // absent: by the feed
  /// Lines for the rig file's tables.
  std::string camera_keys = "timeout_s = 2", gantry_keys = "timeout_s = 4\nsettle_s = 0";
  std::string table_keys = "speed_deg_s = 10000\naccel_deg_s2 = 1e6";
  std::string more;
};

/// A `milkink` that is running. It is killed with this object.
class Running {
 public:
  /// Its files are `folder`/in, out and err. A write past its file size limit fails, as on a full disk.
  Running(std::vector<std::string> arguments, const fs::path& folder, const std::string& input);
  ~Running();
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;

  pid_t pid() const { return pid_; }
  bool ended();
  Outcome wait();

 private:
  fs::path folder_;
  pid_t pid_ = 0;
  std::optional<int> status_;
};

/// A fake camera and a fake controller on one mechanism, and a rig file that names them.
class FakeRig {
 public:
  explicit FakeRig(const FakeRigOptions& options = {});

  Scratch scratch;
  Mechanism mechanism;
  FakeController controller;
  FakeCamera camera;

  fs::path shoot() const { return scratch / "shoot"; }
  fs::path rig_file() const { return scratch / "rig.toml"; }

  /// Given the capture's process. See `FakeCamera::at_shutter`.
  using AtShutter = std::function<void(pid_t)>;

  /// `milkink capture` on this rig, with `input` to read. `at_shutter` is kept until the next start.
  std::unique_ptr<Running> start(std::vector<std::string> arguments, const std::string& input = "",
                                 const AtShutter& at_shutter = {});
  Outcome capture(std::vector<std::string> arguments, const std::string& input = "", const AtShutter& at_shutter = {});

  /// The pictures in the shoot's passes.
  int files_saved() const;
  /// Returns when the shoot has that many, or the capture has ended.
  void await_files(Running& capture, int count) const;

 private:
  int runs_ = 0;
};

/// What the pictures themselves say of a pass.
struct Audit {
  std::vector<std::string> problems;  // frames that are missing, doubled, smeared, unlisted or of the wrong filling
  double worst_error_deg = 0;         // of a journal angle, from the true one
  double worst_spacing_deg = 0;       // of a true angle, from its place in the plan
};

Audit audit_pass(const fs::path& shoot, const std::string& pass, int frames);

}  // namespace milkink::fakes
