// The one file that calls libgphoto2. It runs in the worker's process.

#include <fmt/core.h>
#include <gphoto2/gphoto2-port-log.h>
#include <gphoto2/gphoto2.h>

#include <algorithm>
#include <memory>
#include <thread>

#include "capture/drivers/gphoto_worker.h"
#include "capture/waiting.h"

namespace milkink::capture {
namespace {

struct Failure {
  int code;
};

int checked(int result) {
  if (result < GP_OK) throw Failure{result};
  return result;
}

template <class T>
using Owned = std::unique_ptr<T, int (*)(T*)>;

template <class T>
Owned<T> make(int (*create)(T**), int (*destroy)(T*)) {
  T* made = nullptr;
  checked(create(&made));
  return {made, destroy};
}

CameraWidgetType type_of(CameraWidget* widget) {
  CameraWidgetType type = GP_WIDGET_WINDOW;
  checked(gp_widget_get_type(widget, &type));
  return type;
}

/// Once a Nikon has taken the shutter command, the library asks whether it is ready, and then again only every 100 ms.
/// So we hold the first question back until the answer is likely to be yes.
class NikonPacer {
 public:
  void begin(double exposure_s) { exposure_s_ = exposure_s; }
  void shutter_sent() {
    ready_ = Deadline(exposure_s_ + lag_s_);
    questions_ = 0;
  }

  void asking_if_ready() {
    if (ready_ && questions_++ == 0) std::this_thread::sleep_for(std::chrono::duration<double>(ready_->left_s()));
  }

  /// The lag settles where about one first question in thirty comes too soon.
  void end() {
    if (ready_) lag_s_ = std::clamp(lag_s_ + (questions_ > 1 ? 0.01 : -0.0003), 0.0, 0.5);
    ready_.reset();
  }

 private:
  double exposure_s_ = 0, lag_s_ = 0.005;
  std::optional<Deadline> ready_;
  int questions_ = 0;
};

class Server {
 public:
  explicit Server(int socket) : socket_(socket) {
    gp_context_set_error_func(
        context_, [](GPContext*, const char* text, void* self) { static_cast<Server*>(self)->complaint_ = text; },
        this);
    gp_log_add_func(
        GP_LOG_DEBUG,
        [](GPLogLevel, const char*, const char* text, void* self) { static_cast<Server*>(self)->overhear(text); },
        this);
  }

  Message answer(const Message& request) {
    complaint_.clear();
    try {
      Message reply = carry_out(request);
      reply.insert(reply.begin(), "ok");
      return reply;
    } catch (const Failure& failure) {
      return {"error", std::to_string(failure.code),
              complaint_.empty() ? gp_result_as_string(failure.code) : complaint_};
    }
  }

 private:
  Message carry_out(const Message& request) {
    const std::string& verb = request[0];
    awaiting_event_ = verb == "event";
    if (verb == "detect") return detect();
    if (verb == "open") return open(request[1], request[2]);
    if (!camera_) throw Failure{GP_ERROR_MODEL_NOT_FOUND};
    if (verb == "names") return names();
    if (verb == "get") return get(request[1]);
    if (verb == "event") return event();
    if (verb == "fetch") return fetch(request[1].c_str(), request[2].c_str());
    if (verb == "set") set(request[1], request[2]);
    if (verb == "trigger") trigger(std::stod(request[1]));
    if (verb == "delete")
      checked(gp_camera_file_delete(camera_.get(), request[1].c_str(), request[2].c_str(), context_));
    if (verb == "close") checked(gp_camera_exit(camera_.get(), context_));
    return {};
  }

  /// The library's log is the only sign of the operation that it is about to send. If the wording ever changes, frames
  /// merely take longer.
  void overhear(std::string_view text) {
    constexpr std::string_view kSending = "Sending PTP_OC 0x";
    if (!text.starts_with(kSending)) return;
    const std::string_view code = text.substr(kSending.size(), 4);
    if (code == "9207" || code == "90c0" || code == "90cb") pacer_.shutter_sent();  // Nikon's three ways to shoot
    if (code == "90c8") pacer_.asking_if_ready();
    if (awaiting_event_ && (code == "1009" || code == "101b")) {  // GetObject, GetPartialObject
      awaiting_event_ = false;
      write_message(socket_, {"downloading"});
    }
  }

  void trigger(double exposure_s) {
    pacer_.begin(exposure_s);
    const int result = gp_camera_trigger_capture(camera_.get(), context_);
    pacer_.end();
    checked(result);
  }

  static Message flatten(CameraList* list, bool with_values) {
    Message words;
    for (int i = 0; i < gp_list_count(list); ++i) {
      const char* text = nullptr;
      checked(gp_list_get_name(list, i, &text));
      words.emplace_back(text);
      if (!with_values) continue;
      checked(gp_list_get_value(list, i, &text));
      words.emplace_back(text);
    }
    return words;
  }

  Message detect() {
    const auto list = make(gp_list_new, gp_list_free);
    checked(gp_camera_autodetect(list.get(), context_));
    return flatten(list.get(), true);
  }

  Message open(const std::string& model, const std::string& port) {
    auto camera = make(gp_camera_new, gp_camera_unref);
    const auto models = make(gp_abilities_list_new, gp_abilities_list_free);
    checked(gp_abilities_list_load(models.get(), context_));
    CameraAbilities abilities;
    const int known_model = checked(gp_abilities_list_lookup_model(models.get(), model.c_str()));
    checked(gp_abilities_list_get_abilities(models.get(), known_model, &abilities));
    checked(gp_camera_set_abilities(camera.get(), abilities));

    const auto ports = make(gp_port_info_list_new, gp_port_info_list_free);
    checked(gp_port_info_list_load(ports.get()));
    GPPortInfo info = nullptr;
    checked(gp_port_info_list_get_info(ports.get(), checked(gp_port_info_list_lookup_path(ports.get(), port.c_str())),
                                       &info));
    checked(gp_camera_set_port_info(camera.get(), info));
    checked(gp_camera_init(camera.get(), context_));
    camera_ = std::move(camera);
    return {};
  }

  Message names() {
    const auto list = make(gp_list_new, gp_list_free);
    checked(gp_camera_list_config(camera_.get(), list.get(), context_));
    return flatten(list.get(), false);
  }

  Owned<CameraWidget> widget_of(const std::string& name) {
    CameraWidget* widget = nullptr;
    checked(gp_camera_get_single_config(camera_.get(), name.c_str(), &widget, context_));
    if (widget == nullptr) throw Failure{GP_ERROR_BAD_PARAMETERS};
    return {widget, gp_widget_free};
  }

  template <class T>
  static T value_of(CameraWidget* widget) {
    T value{};
    checked(gp_widget_get_value(widget, &value));
    return value;
  }

  Message get(const std::string& name) {
    const auto widget = widget_of(name);
    const CameraWidgetType type = type_of(widget.get());
    if (type == GP_WIDGET_RANGE) return {fmt::format("{:g}", value_of<float>(widget.get()))};
    if (type == GP_WIDGET_TOGGLE || type == GP_WIDGET_DATE) return {std::to_string(value_of<int>(widget.get()))};
    if (type != GP_WIDGET_TEXT && type != GP_WIDGET_RADIO && type != GP_WIDGET_MENU) return {""};
    const char* text = value_of<const char*>(widget.get());
    Message reply = {text == nullptr ? "" : text};
    for (int i = 0; type != GP_WIDGET_TEXT && i < gp_widget_count_choices(widget.get()); ++i) {
      checked(gp_widget_get_choice(widget.get(), i, &text));
      reply.emplace_back(text);
    }
    return reply;
  }

  void set(const std::string& name, const std::string& text) {
    const auto widget = widget_of(name);
    const CameraWidgetType type = type_of(widget.get());
    const float number = std::strtof(text.c_str(), nullptr);
    const int whole = std::atoi(text.c_str());
    const void* value = text.c_str();
    if (type == GP_WIDGET_RANGE) value = &number;
    if (type == GP_WIDGET_TOGGLE || type == GP_WIDGET_DATE) value = &whole;
    checked(gp_widget_set_value(widget.get(), value));
    checked(gp_camera_set_single_config(camera_.get(), name.c_str(), widget.get(), context_));
  }

  /// The library's own waits are of no use: some return at once, and others sleep in steps of up to 200 ms.
  Message event() {
    CameraEventType type = GP_EVENT_UNKNOWN;
    void* data = nullptr;
    checked(gp_camera_wait_for_event(camera_.get(), 1, &type, &data, context_));
    const std::unique_ptr<void, void (*)(void*)> owned(data, std::free);
    if (type == GP_EVENT_TIMEOUT) return {"none"};
    const auto* path = static_cast<const CameraFilePath*>(data);
    if (type == GP_EVENT_FILE_ADDED) return {"file", path->folder, path->name};
    return {"other", type == GP_EVENT_UNKNOWN && data != nullptr ? static_cast<const char*>(data) : ""};
  }

  Message fetch(const char* folder, const char* name) {
    CameraFileInfo info{};
    const bool announced = gp_camera_file_get_info(camera_.get(), folder, name, &info, context_) == GP_OK &&
                           (info.file.fields & GP_FILE_INFO_SIZE) != 0;
    const auto file = make(gp_file_new, gp_file_unref);
    checked(gp_camera_file_get(camera_.get(), folder, name, GP_FILE_TYPE_NORMAL, file.get(), context_));
    const char* bytes = nullptr;
    unsigned long size = 0;
    checked(gp_file_get_data_and_size(file.get(), &bytes, &size));
    Message reply = {std::to_string(announced ? info.file.size : 0)};
    reply.emplace_back(bytes, bytes + size);
    return reply;
  }

  int socket_;
  GPContext* context_ = gp_context_new();
  Owned<::Camera> camera_{nullptr, gp_camera_unref};
  std::string complaint_;
  bool awaiting_event_ = false;
  NikonPacer pacer_;
};

}  // namespace

bool is_busy(const Message& reply) { return reply[0] == "error" && reply[1] == std::to_string(GP_ERROR_CAMERA_BUSY); }
bool is_held(const Message& reply) { return reply[0] == "error" && reply[1] == std::to_string(GP_ERROR_IO_USB_CLAIM); }

void serve_gphoto(int socket) {
  Server server(socket);
  while (const auto request = read_message(socket)) write_message(socket, server.answer(*request));
}

}  // namespace milkink::capture
