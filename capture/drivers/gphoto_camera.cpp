// gp_camera_capture hangs on several faults, and hands over the wrong picture after others. So we trigger, and watch
// the events by our own clock. A file belongs to a shot only if the camera was silent before the trigger, the file came
// no sooner than this camera's pictures do, and no other follows it.

#include <utility>

#include "capture/drivers/gphoto_session.h"
#include "capture/numbers.h"
#include "capture/waiting.h"
#include "core/base/files.h"
#include "core/base/process.h"
#include "core/base/text.h"
#include "core/image/read.h"

namespace milkink::capture {
namespace {

constexpr double kPollS = 0.002;

struct CameraFile {
  std::string folder, name;
};

class GphotoCamera : public Camera {
 public:
  explicit GphotoCamera(CameraRig rig) : rig_(std::move(rig)) {}

  ~GphotoCamera() override {
    try {
      if (session_ && stops_ != 0) session_->request({"set", "shutterspeed", shutter_->value});
    } catch (const Error&) {
      // The journal has the shutter speed, and the next run sets it.
    }
  }

  CameraStatus connect(const CameraSettings& settings) override {
    session_.reset();
    stops_ = 0;
    ++connection_;
    session_.emplace(rig_);
    files_.clear();
    downloading_ = false;
    drop_strays(std::exchange(shot_open_, false) ? quiet_s() : 0);
    empty_nikon_memory();
    CameraStatus status = session_->lock_settings(settings);
    files_a_shot_ = 0;
    shutter_ = session_->get("shutterspeed");
    status.exposure_s = shutter_ ? setting_number(shutter_->value) : std::nullopt;
    base_exposure_s_ = status.exposure_s.value_or(0);
    const auto offered = [&](double stops) { return shutter_ && shutter_choice(*shutter_, shutter_->value, stops); };
    for (const double stops : rig_.brackets) {
      if (stops == 0 || offered(stops)) continue;
      throw Error("{} has no shutter speed {:g} stops from its own. Change camera.brackets.", status.name, stops);
    }
    for (const double stops : {1, -1}) {
      if (offered(stops)) status.other_stops = stops;
    }
    return status;
  }

  void expose(const Shot& shot) override {
    set_stops(shot.stops);
    const double exposure_s = base_exposure_s_ * std::exp2(shot.stops), triggered_s = trigger(exposure_s);
    // Noise reduction can take as long again as the exposure.
    for (const Deadline deadline(rig_.timeout_s + 2 * exposure_s); files_.empty() && !downloading_;) {
      if (deadline.passed()) throw CameraFault("The camera took no picture within {:g} s.", rig_.timeout_s);
      if (!take_event()) pause_for(kPollS);
    }
    const double delay_s = process_age_s() - triggered_s - exposure_s;
    if (delay_s < 0) pause_for(-delay_s);
    const bool early = delay_s < usual_delay_s_ - std::abs(usual_delay_s_) / 2 - 0.02;
    if (!shot.careful && !early && files_a_shot_ > 0) return;

    // Silence counts only if we look once more at its end, since we may have been the slow ones.
    for (Deadline quiet(quiet_s());;) {
      const bool late = quiet.passed();
      const size_t before = files_.size();
      drain();
      if (files_.size() == before && late) break;
      if (files_.size() != before) quiet = Deadline(quiet_s());
      pause_for(kPollS);
    }
    if (files_.empty()) throw CameraFault("The camera took no picture.");
    if (files_a_shot_ == 0) files_a_shot_ = files_.size();
    usual_delay_s_ = delay_s;
  }

  std::vector<Picture> collect() override {
    std::vector<Picture> pictures;
    for (Deadline deadline(rig_.timeout_s); pictures.size() < std::max(files_a_shot_, files_.size());) {
      if (pictures.size() < files_.size() && !downloading_) {
        pictures.push_back(fetch(files_[pictures.size()]));
        deadline = Deadline(rig_.timeout_s);
      } else if (deadline.passed()) {
        throw CameraFault("The camera gave {} of a shot's {} files.", files_.size(), files_a_shot_);
      } else if (!take_event()) {
        pause_for(kPollS);
      }
    }
    if (pictures.size() > files_a_shot_) throw stray();
    files_.clear();
    shot_open_ = false;
    return pictures;
  }

  void expect_quiet() override {
    drain();
    if (!files_.empty()) throw stray();
    // On some cameras, listening for events sends them nothing, and they fall asleep.
    if (!keep_awake_.passed()) return;
    if (!session_->get("batterylevel")) session_->get("shutterspeed");
    keep_awake_ = Deadline(rig_.timeout_s / 2);
  }

  /// A refused delete also answers OK. It does no harm until the card is full, because we never go by names or
  /// listings.
  void release(const std::string& handle) override {
    const auto parts = split(handle, '\n');
    // Names start again with each connection, so an old one may now be another picture's.
    if (parts[0] != std::to_string(connection_)) return;
    session_->request({"delete", std::string(parts[1]), std::string(parts[2])});
    if (++released_ > 2 * files_a_shot_ + 2) patience_ = 1;
  }

 private:
  double quiet_s() const { return patience_ * rig_.quiet_s(); }

  /// Perhaps the camera is slower with a shot's second file than we allowed for, so next time we wait longer.
  CameraFault stray() {
    patience_ = std::min(2 * patience_, 16);
    released_ = 0;
    shot_open_ = true;
    return CameraFault("The camera sent a picture that does not belong to this shot.");
  }

  void set_stops(double stops) {
    if (stops == stops_) return;
    const auto choice = shutter_ ? shutter_choice(*shutter_, shutter_->value, stops) : std::nullopt;
    if (!choice) throw Error("{} has no shutter speed {:g} stops from its own.", session_->name(), stops);
    stops_ = stops;
    if (!session_->set(*shutter_, *choice)) throw CameraFault("The camera ignores the shutter speed {}.", *choice);
  }

  /// Returns the time at which the camera was asked, on the try that it accepted.
  double trigger(double exposure_s) {
    for (const Deadline deadline(rig_.timeout_s / 2);; pause_for(0.02)) {
      keep_awake_ = Deadline(rig_.timeout_s / 2);
      expect_quiet();
      shot_open_ = true;
      const double asked_s = process_age_s();
      const Message reply = session_->request({"trigger", std::to_string(exposure_s)}, 2 * exposure_s);
      if (reply[0] == "ok") return asked_s;
      if (is_busy(reply) && !deadline.passed()) continue;
      throw CameraFault("The camera would not shoot ({}). Check its card and battery.", trim(reply[2]));
    }
  }

  /// Takes in one event, and says whether there was one.
  bool take_event() {
    if (!downloading_) session_->worker().send({"event"});
    const Message reply = session_->worker().receive(rig_.timeout_s);
    downloading_ = reply[0] == "downloading";
    if (downloading_) return true;
    const Message event = session_->checked(reply, "we waited for it");
    if (event[0] == "other" && event[1].starts_with("PTP Event 400a")) {
      throw CameraFault("The camera's card is full. Make room on it.");
    }
    if (event[0] == "file" && is_image_file(event[2])) {
      const bool second = std::any_of(files_.begin(), files_.end(), [&](const CameraFile& file) {
        return extension_of(file.name) == extension_of(event[2]);
      });
      files_.push_back({event[1], event[2]});
      if (second && shot_open_) throw stray();
    }
    return event[0] != "none";
  }

  void drain() {
    for (Deadline deadline(rig_.timeout_s); take_event();) {
      stop_if_interrupted();
      if (downloading_ && shot_open_) deadline = Deadline(2 * rig_.timeout_s);  // it has a deadline of its own
      if (deadline.passed()) throw CameraFault("The camera sends events without end.");
    }
  }

  /// Strays on the card stay there: we have no copy, and they may be somebody's photographs.
  void drop_strays(double silence_s) {
    const Deadline limit(rig_.timeout_s + silence_s);
    for (Deadline quiet(silence_s); drain(), !quiet.passed() || !files_.empty(); pause_for(kPollS)) {
      if (limit.passed()) throw CameraFault("The camera keeps sending pictures. Switch its interval timer off.");
      if (!files_.empty()) quiet = Deadline(silence_s);
      files_.clear();
    }
  }

  /// A picture whose event was lost stays at the head of a Nikon's memory, and would be handed over as the next shot.
  /// GetObjectInfo says whether there is one, and GetObject takes it out.
  void empty_nikon_memory() {
    const auto maker = session_->get("manufacturer");
    if (!maker || !lower_case(maker->value).starts_with("nikon")) return;
    const auto works = [&](const char* operation) {
      return session_->request({"set", "opcode", operation})[0] == "ok";
    };
    constexpr int kMostHeld = 100;
    for (int held = 0; held < kMostHeld && works("0x1008,0xffff0001") && works("0x1009,0xffff0001");) ++held;
  }

  Picture fetch(const CameraFile& file) {
    Message reply = session_->call({"fetch", file.folder, file.name}, "sending a picture");
    if (reply[1].empty() || (reply[0] != "0" && reply[0] != std::to_string(reply[1].size()))) {
      throw CameraFault("The camera announced {} bytes and sent {}.", reply[0], reply[1].size());
    }
    return {extension_of(file.name), std::move(reply[1]),
            fmt::format("{}\n{}\n{}", connection_, file.folder, file.name)};
  }

  CameraRig rig_;
  std::optional<GphotoSession> session_;
  int connection_ = 0;
  std::optional<CameraSetting> shutter_;  // at 0 stops
  double base_exposure_s_ = 0, stops_ = 0;

  std::vector<CameraFile> files_;  // of the shot in hand
  bool downloading_ = false;       // the library is fetching a file that it has yet to name
  bool shot_open_ = false;         // the camera may still have a picture to give
  size_t files_a_shot_ = 0;        // learnt from each connection's first shot
  double usual_delay_s_ = 0;       // from the end of an exposure to its first file
  Deadline keep_awake_{0};
  int patience_ = 1;
  size_t released_ = 0;  // since the last stray
};

}  // namespace

std::unique_ptr<Camera> make_gphoto_camera(const CameraRig& rig) { return std::make_unique<GphotoCamera>(rig); }

}  // namespace milkink::capture
