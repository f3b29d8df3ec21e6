#include "capture/drivers/gphoto_session.h"

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "capture/numbers.h"
#include "capture/waiting.h"
#include "core/base/text.h"

namespace milkink::capture {
namespace {

/// Loading the library's drivers and opening a camera take a while, whatever the rig's timeout.
constexpr double kOpenS = 5;

const std::vector<std::string> kModes = {"expprogram", "autoexposuremode"};
const std::vector<std::string> kLocked = {"shutterspeed", "f-number",    "aperture",     "iso",
                                          "whitebalance", "imageformat", "imagequality", "imagesize"};

bool among(const std::vector<std::string>& words, const std::string& word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

/// What other makers call the setting.
std::string other_name(const std::string& name) {
  for (const auto& [a, b] : {std::pair{"aperture", "f-number"}, {"imageformat", "imagequality"}}) {
    if (name == a || name == b) return name == a ? b : a;
  }
  return name;
}

/// Besides the plain words: Canon's white balance "AWB White", and the ISO that PTP keeps for automatic.
bool automatic(const std::string& value) {
  return lower_case(value).find("auto") != std::string::npos || value.starts_with("AWB") || value == "65535";
}

/// A self-timer or a quiet shutter is the photographer's to choose, but a release must give one picture.
bool shoots_several(const std::string& drive_mode) {
  const std::string lower = lower_case(drive_mode);
  const auto has = [&](const char* word) { return lower.find(word) != std::string::npos; };
  return has("continuous") || has("burst") || has("bracketing") || has("timelapse") || has("pictures");
}

/// "1/100" is "0.0100s", and "8" is "f/8". Only shutter speeds are rounded by the camera's way of writing them.
bool same_value(const std::string& name, const std::string& a, const std::string& b) {
  const auto x = setting_number(a), y = setting_number(b);
  const double tolerance = name.starts_with("shutterspeed") ? 0.03 : 1e-6;
  return x && y ? std::abs(*x - *y) <= tolerance * *x : lower_case(trim(a)) == lower_case(trim(b));
}

std::vector<DetectedCamera> detect_with(GphotoWorker& worker) {
  worker.send({"detect"});
  const Message reply = worker.receive(4 * kOpenS);
  if (reply[0] != "ok") throw CameraFault("Cameras cannot be listed ({}).", reply[2]);
  std::vector<DetectedCamera> cameras;
  for (size_t i = 1; i + 1 < reply.size(); i += 2) cameras.push_back({reply[i], reply[i + 1]});
  return cameras;
}

/// A USB port's name changes each time that the camera is plugged in, so it is looked up on every connection.
DetectedCamera choose_camera(const CameraRig& rig, GphotoWorker& worker) {
  if (!rig.model.empty() && !rig.port.empty()) return {rig.model, rig.port};
  if (rig.port.starts_with("ptpip:")) return {"PTP/IP Camera", rig.port};
  std::vector<DetectedCamera> cameras = detect_with(worker);
  std::erase_if(cameras, [&](const DetectedCamera& camera) {
    return !camera.port.starts_with(rig.port) ||
           lower_case(camera.model).find(lower_case(rig.model)) == std::string::npos;
  });
  if (cameras.size() > 1) {
    throw Error("{} cameras are plugged in. Name one in the rig by model or port: see milkink capture --list.",
                cameras.size());
  }
  if (cameras.empty()) {
    throw CameraFault("No {} is plugged in. Switch it on, set its USB mode to PTP, and see milkink capture --list.",
                      rig.model.empty() ? "camera" : rig.model);
  }
  return cameras.front();
}

/// A lock on a name, which leaves no file and ends with the process.
Descriptor claim(const std::string& port) {
  Descriptor socket(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  ("milkink-camera-" + port).copy(&address.sun_path[1], sizeof address.sun_path - 1);
  if (bind(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 && errno == EADDRINUSE) {
    throw Error("{}: another capture is using this camera. Let it finish.", port);
  }
  return socket;
}

}  // namespace

GphotoSession::GphotoSession(const CameraRig& rig) : rig_(rig) {
  const DetectedCamera camera = choose_camera(rig, worker_);
  name_ = fmt::format("{} on {}", camera.model, camera.port);
  claim_ = claim(camera.port);
  const Message reply = request({"open", camera.model, camera.port}, kOpenS);
  if (is_held(reply)) {
    throw CameraFault(
        "{}: another program holds the camera, most often the desktop's file manager (gvfs). Eject it there, "
        "or run: gio mount -s gphoto2",
        name_);
  }
  if (reply[0] == "error") {
    throw CameraFault("{}: cannot be opened ({}). Check that it is on and connected, and camera.model and camera.port.",
                      name_, trim(reply[2]));
  }
  names_ = checked(request({"names"}, kOpenS), "listing its settings");
}

Message GphotoSession::request(const Message& words, double extra_s) {
  worker_.send(words);
  return worker_.receive(rig_.timeout_s + extra_s);
}

Message GphotoSession::call(const Message& words, std::string_view doing) { return checked(request(words), doing); }

Message GphotoSession::checked(Message reply, std::string_view doing) const {
  if (reply[0] == "error") throw CameraFault("The camera failed while {} ({}).", doing, trim(reply[2]));
  reply.erase(reply.begin());
  return reply;
}

std::optional<CameraSetting> GphotoSession::get(const std::string& name) {
  if (!among(names_, name)) return {};
  const Message reply = request({"get", name});
  if (reply[0] != "ok") return {};
  return CameraSetting{name, reply[1], {reply.begin() + 2, reply.end()}};
}

bool GphotoSession::set(const CameraSetting& setting, const std::string& value) {
  const auto choice = std::find_if(setting.choices.begin(), setting.choices.end(), [&](const std::string& offered) {
    return same_value(setting.name, offered, value);
  });
  const std::string spelt = choice == setting.choices.end() ? value : *choice;
  Message reply = request({"set", setting.name, spelt});
  // The library keeps what it last read for up to 2 s, so a change that the camera is slow to make shows after that.
  constexpr double kCacheS = 2;
  for (const Deadline deadline(kCacheS + rig_.quiet_s());; pause_for(0.02)) {
    const bool late = deadline.passed();
    if (is_busy(reply)) reply = request({"set", setting.name, spelt});
    if (same_value(setting.name, call({"get", setting.name}, "reading back " + setting.name)[0], spelt)) return true;
    if (late) return false;
  }
}

void GphotoSession::apply(const std::string& name, const std::string& value, CameraSettings& locked) {
  const std::string own = among(names_, name) ? name : other_name(name);
  if (!among(names_, own)) {
    const std::string nearest = nearest_word(name, names_);
    throw Error("{} has no setting called {}. {}", name_, name,
                nearest.empty() ? "See milkink capture --list --rig RIG." : "Did you mean " + nearest + "?");
  }
  const auto setting = get(own);
  if (!setting) throw CameraFault("The camera failed while reading {}.", own);
  const auto offered = [&](const std::string& choice) { return same_value(own, choice, value); };
  if (!offered(setting->value)) {
    if (!setting->choices.empty() && std::none_of(setting->choices.begin(), setting->choices.end(), offered)) {
      throw Error("{} cannot have {} = {}. Its choices are: {}.", name_, own, value, fmt::join(setting->choices, ", "));
    }
    if (!set(*setting, value)) {
      throw CameraFault("{} ignores {} = {}, and stays at {}. Turn its dial to M, or set that on the camera.", name_,
                        own, value, setting->value);
    }
  }
  locked[own] = value;
}

/// Whether the setting is, or could be made, one of `choices`. True for one that the camera lacks.
bool GphotoSession::make_manual(const std::string& name, const std::vector<std::string>& choices) {
  const auto setting = get(name);
  if (!setting || among(choices, setting->value)) return true;
  return std::any_of(choices.begin(), choices.end(), [&](const std::string& choice) {
    return among(setting->choices, choice) && set(*setting, choice);
  });
}

CameraStatus GphotoSession::lock_settings(const CameraSettings& wanted) {
  CameraStatus status{name_};
  // What the camera had metered is the best start for a manual exposure, so it is read before the mode changes.
  CameraSettings settings = wanted;
  for (const std::string& name : kLocked) {
    const bool named = wanted.contains(name) || wanted.contains(other_name(name));
    const auto now = named ? std::nullopt : get(name);
    if (now && !now->value.empty() && !automatic(now->value)) settings[name] = now->value;
  }
  for (const std::string& mode : kModes) {
    if (wanted.contains(mode)) {
      apply(mode, wanted.at(mode), status.locked);
    } else if (!make_manual(mode, {"M", "Manual"})) {
      status.concerns.emplace_back("The camera is not in manual exposure. Turn its dial to M.");
    }
  }
  if (!wanted.contains("focusmode") && !make_manual("focusmode", {"Manual"})) {
    throw Error(
        "{} is on autofocus, which would shift every frame and fails on ink. Focus, then switch to manual focus.",
        name_);
  }
  if (!settings.contains("whitebalance") && !make_manual("whitebalance", {"Daylight"})) {
    throw Error("{} is on automatic white balance, which would change the colours. Choose a fixed one.", name_);
  }
  for (const char* name : {"autoiso", "isoauto"}) make_manual(name, {"Off"});
  for (const char* name : {"drivemode", "capturemode"}) {
    const auto drive = get(name);
    if (drive && shoots_several(drive->value)) make_manual(name, {"Single", "Single Shot"});
  }
  for (const auto& [name, value] : settings) apply(name, value, status.locked);
  for (const char* name : {"iso", "shutterspeed", "whitebalance"}) {
    const auto now = get(name);
    if (!now || now->value.empty()) continue;
    if (automatic(now->value) || among({"bulb", "time"}, lower_case(now->value))) {
      throw Error("{} has {} on {}. Set it in [camera.settings].", name_, name, now->value);
    }
    status.locked[name] = now->value;
  }
  if (const auto battery = get("batterylevel")) {
    status.battery_percent = battery->value == "Low" ? 10 : setting_number(trim(battery->value, "%"));
  }
  return status;
}

std::optional<std::string> shutter_choice(const CameraSetting& shutter, const std::string& base, double stops) {
  const auto base_s = setting_number(base);
  if (!base_s) return {};
  const double wanted_s = *base_s * std::exp2(stops);
  const auto gap = [&](const std::string& choice) {
    return std::abs(std::log2(setting_number(choice).value_or(1e9) / wanted_s));
  };
  const auto best = std::min_element(shutter.choices.begin(), shutter.choices.end(),
                                     [&](const std::string& a, const std::string& b) { return gap(a) < gap(b); });
  const bool near = best != shutter.choices.end() && same_setting(setting_number(*best).value_or(1e9), wanted_s);
  return near ? std::optional(*best) : std::nullopt;
}

std::vector<DetectedCamera> detect_cameras() {
  GphotoWorker worker;
  return detect_with(worker);
}

std::vector<CameraSetting> list_camera_settings(const CameraRig& rig) {
  GphotoSession session(rig);
  std::vector<CameraSetting> settings;
  for (const std::string& name : session.names()) {
    // The library lists each property a second time, under its code.
    if (name.size() == 4 && name.find_first_not_of("0123456789abcdef") == std::string::npos) continue;
    if (auto setting = session.get(name)) settings.push_back(*std::move(setting));
  }
  return settings;
}

}  // namespace milkink::capture
