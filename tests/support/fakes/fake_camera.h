#pragma once

#include <atomic>
#include <map>
#include <thread>

#include "capture/drivers/descriptor.h"
#include "tests/support/fakes/mechanism.h"
#include "tests/support/fakes/photographs.h"
#include "tests/support/fakes/ptp_wire.h"

namespace milkink::fakes {

/// Each takes its own path through libgphoto2.
enum class Vendor { kGeneric, kNikon, kCanon };

enum class CameraFault {
  kBusy,
  kStall,  // no answer to the shutter command in time, and the picture is still taken
  kDropConnection,
  kShortFile,
  kDamagedFile,    // of the size announced
  kRawPlusJpeg,    // somebody changes the image format
  kShutterChange,  // the shutter speed reverts
  kStalePicture,   // an old one comes ahead of the new one
  kStuckInMemory,  // Nikon: an old one with no event, so that each download is the picture before
  kCardFull,       // answered, until `empty_card`
  kCardFullEvent,
  kNoPicture,
  kEventFlood,
  kNewFolder,
  kRefusedDelete,
};

struct FakeCameraOptions {
  Vendor vendor = Vendor::kGeneric;
  double exposure_s = 0.005;  // 0.005, 0.01, 0.02, 0.05, 0.1 or 0.2
  double download_s = 0, stall_s = 0.7;
  bool raw_too = false;
  bool automatic = false;  // it starts on autofocus, automatic white balance, program exposure and bursts
  bool stubborn = false;   // it answers OK to every setting, and changes none
  int battery_percent = 100;
  Subject subject = [](const Truth& truth) { return cylinder_picture(truth); };
};

/// A PTP/IP camera on loopback that photographs the mechanism as it really stands.
class FakeCamera {
 public:
  FakeCamera(FakeCameraOptions options, Mechanism& mechanism);

  /// For libgphoto2.
  std::string port() const;
  /// It strikes at the next shot.
  void inject(CameraFault fault);
  /// It runs at each shutter command, which waits for it. So a test strikes at a frame, however the machine is loaded.
  void at_shutter(std::function<void()> action);
  void empty_card() { card_full_ = false; }
  void fill_with_ink() { ink_ = true; }

  int calls() const { return calls_; }
  int pictures_held();

 private:
  struct Property {
    int size = 2;
    uint32_t value = 0;
    std::vector<uint32_t> choices;
  };
  struct Object {
    std::string name, bytes;
    uint32_t format = 0, parent = 0;
    size_t announced = 0;
  };
  struct Exposure {
    Truth truth;
    double start_s = 0;
    bool to_memory = false;
    std::optional<CameraFault> fault;
  };
  struct Reply {
    uint32_t code = 0x2001;
    std::optional<std::string> data;
  };
  using Parameters = std::array<uint32_t, 3>;

  // fake_camera.cpp: the connection, and what a camera does
  void serve(const std::stop_token& stop);
  void accept_channel();
  bool answer_request();
  Reply shoot(bool to_memory);
  void finish_exposure();
  void store(const Exposure& exposure, bool announce);
  void announce(uint32_t handle, bool in_memory);
  void set_property(uint32_t code, uint32_t value);
  double exposure_s() const;

  // fake_camera_operations.cpp: the data of each operation
  void add_properties();
  Reply operate(uint32_t code, const Parameters& given, const std::string& data);
  Reply operate_nikon(uint32_t code, const Parameters& given);
  Reply operate_canon(uint32_t code, const Parameters& given, const std::string& data);
  Reply operate_on_object(uint32_t code, const Parameters& given);
  std::string device_info() const;
  void add_canon_record(uint32_t type, const Wire& body);
  uint32_t shutter_code() const { return options_.vendor == Vendor::kCanon ? 0xd102 : 0x500d; }

  FakeCameraOptions options_;
  Mechanism& mechanism_;
  capture::Descriptor listener_, commands_, events_;
  int port_ = 0;
  std::atomic<bool> card_full_ = false, ink_ = false;
  std::atomic<int> calls_ = 0;

  std::mutex faults_mutex_, objects_mutex_, action_mutex_;
  std::function<void()> at_shutter_;
  std::deque<CameraFault> faults_;
  std::map<uint32_t, Property> properties_;
  std::map<uint32_t, Object> objects_;
  std::deque<uint32_t> memory_;  // oldest first
  std::deque<std::pair<uint32_t, uint32_t>> pending_events_;
  std::string canon_records_;
  std::optional<Exposure> exposure_;
  uint32_t next_handle_ = 100, folder_ = 0;
  int shots_ = 0;
  double sleep_s_ = 0;  // before the reply in hand
  bool refuse_delete_ = false, drop_ = false;
  std::jthread thread_;
};

}  // namespace milkink::fakes
