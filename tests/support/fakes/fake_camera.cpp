#include "tests/support/fakes/fake_camera.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>

#include "core/base/process.h"

namespace milkink::fakes {
namespace {

constexpr uint32_t kQuality = 0x5004, kRawAndJpeg = 7;
constexpr uint32_t kBusy = 0x2019, kStoreFull = 0x200c;
constexpr uint32_t kFolderFormat = 0x3001, kJpegFormat = 0x3801;

}  // namespace

FakeCamera::FakeCamera(FakeCameraOptions options, Mechanism& mechanism)
    : options_(std::move(options)), mechanism_(mechanism), listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* any = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener_, any, size) != 0 || listen(listener_, 16) != 0 || getsockname(listener_, any, &size) != 0) {
    throw Error("The fake camera cannot listen on loopback.");
  }
  port_ = ntohs(address.sin_port);
  add_properties();
  objects_[1] = {.name = "DCIM", .format = kFolderFormat};
  objects_[folder_ = 2] = {.name = "100FAKE", .format = kFolderFormat, .parent = 1};
  thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
}

std::string FakeCamera::port() const { return fmt::format("ptpip:127.0.0.1:{0}:{0}", port_); }

void FakeCamera::inject(CameraFault fault) {
  const std::lock_guard lock(faults_mutex_);
  faults_.push_back(fault);
}

void FakeCamera::at_shutter(std::function<void()> action) {
  const std::lock_guard lock(action_mutex_);
  at_shutter_ = std::move(action);
}

int FakeCamera::pictures_held() {
  const std::lock_guard lock(objects_mutex_);
  return static_cast<int>(
      std::count_if(objects_.begin(), objects_.end(), [](const auto& entry) { return !entry.second.bytes.empty(); }));
}

void FakeCamera::serve(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::array<pollfd, 2> watched{{{commands_, POLLIN, 0}, {listener_, POLLIN, 0}}};
    poll(watched.data(), watched.size(), exposure_ || !pending_events_.empty() ? 1 : 20);
    if (watched[0].revents != 0 && !answer_request()) {
      commands_ = capture::Descriptor();
      events_ = capture::Descriptor();
    } else if (watched[0].revents == 0 && watched[1].revents != 0) {
      accept_channel();
    }
    if (exposure_ && process_age_s() >= exposure_->start_s + exposure_->truth.exposure_s) finish_exposure();
    // Events wait for a connection, as a picture waits in a camera.
    for (int sent = 0; options_.vendor == Vendor::kGeneric && events_ >= 0 && !pending_events_.empty() && sent < 50;
         ++sent) {
      write_packet(events_, kEvent,
                   Wire().u16(pending_events_.front().first).u32(0).u32(pending_events_.front().second));
      pending_events_.pop_front();
    }
  }
}

void FakeCamera::accept_channel() {
  capture::Descriptor channel(accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC));
  const int on = 1;
  setsockopt(channel, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  const auto hello = read_packet(channel);
  if (hello && hello->type == kInitCommand) {
    write_packet(channel, kInitCommandAck, Wire().u32(1).raw(std::string(16, 'g')).u16('F').u16(0).u32(0x10000));
    commands_ = std::move(channel);
    events_ = capture::Descriptor();
  } else if (hello && hello->type == kInitEvent) {
    write_packet(channel, kInitEventAck, {});
    events_ = std::move(channel);
  }
}

bool FakeCamera::answer_request() {
  const auto request = read_packet(commands_);
  if (!request || request->type != kRequest) return false;
  const std::string& body = request->body;
  const uint32_t code = number_at(body, 4, 2), transaction = number_at(body, 6);
  std::string data;
  for (bool more = code == 0x1016 || code == 0x9110; more;) {
    const auto packet = read_packet(commands_);
    if (!packet) return false;
    if (packet->type != kStartData) data += packet->body.substr(4);
    more = packet->type != kEndData;
  }
  ++calls_;
  const Reply reply = operate(code, {number_at(body, 10), number_at(body, 14), number_at(body, 18)}, data);
  std::this_thread::sleep_for(std::chrono::duration<double>(std::exchange(sleep_s_, 0)));
  if (std::exchange(drop_, false)) return false;
  if (reply.data) {
    write_packet(commands_, kStartData, Wire().u32(transaction).number(reply.data->size(), 8));
    write_packet(commands_, kEndData, Wire().u32(transaction).raw(*reply.data));
  }
  char next = 0;
  const bool gone = recv(commands_, &next, 1, MSG_PEEK | MSG_DONTWAIT) == 0;
  return !gone && write_packet(commands_, kResponse, Wire().u16(reply.code).u32(transaction));
}

FakeCamera::Reply FakeCamera::shoot(bool to_memory) {
  if (exposure_) return {kBusy};
  if (const std::lock_guard lock(action_mutex_); at_shutter_) at_shutter_();
  std::optional<CameraFault> fault;
  if (const std::lock_guard lock(faults_mutex_); !faults_.empty()) {
    fault = faults_.front();
    faults_.pop_front();
  }
  if (fault == CameraFault::kCardFull) card_full_ = true;
  if (card_full_) return {kStoreFull};
  if (fault == CameraFault::kBusy) return {kBusy};
  if (fault == CameraFault::kCardFullEvent) pending_events_.emplace_back(0x400a, 0x10001);
  if (fault == CameraFault::kCardFullEvent || fault == CameraFault::kNoPicture) return {};
  if (fault == CameraFault::kRawPlusJpeg) set_property(kQuality, kRawAndJpeg);
  if (fault == CameraFault::kShutterChange) set_property(shutter_code(), properties_[shutter_code()].choices[2]);
  for (int i = 0; fault == CameraFault::kEventFlood && i < 800; ++i) pending_events_.emplace_back(0x4001, 0);
  refuse_delete_ |= fault == CameraFault::kRefusedDelete;
  drop_ = fault == CameraFault::kDropConnection;
  if (fault == CameraFault::kStall) std::this_thread::sleep_for(std::chrono::duration<double>(options_.stall_s));

  const Truth truth{
      mechanism_.true_deg(0), mechanism_.true_deg(1), exposure_s(), exposure_s() / options_.exposure_s, ++shots_, ink_};
  exposure_ = {truth, process_age_s(), to_memory, fault};
  if (fault == CameraFault::kStalePicture || fault == CameraFault::kStuckInMemory) {
    Exposure old = *exposure_;
    old.truth.table_deg -= 20;
    store(old, fault == CameraFault::kStalePicture);
  }
  return {};
}

void FakeCamera::finish_exposure() {
  Exposure exposure = *std::exchange(exposure_, std::nullopt);
  exposure.truth.smeared = mechanism_.moved_between(exposure.start_s, exposure.start_s + exposure.truth.exposure_s);
  if (exposure.fault == CameraFault::kNewFolder) {
    const std::lock_guard lock(objects_mutex_);
    folder_ = next_handle_++;
    objects_[folder_] = {.name = fmt::format("{}FAKE", folder_), .format = kFolderFormat, .parent = 1};
    announce(folder_, false);
  }
  store(exposure, true);
  if (options_.vendor != Vendor::kCanon) pending_events_.emplace_back(exposure.to_memory ? 0xc102 : 0x400d, 0);
}

void FakeCamera::store(const Exposure& exposure, bool announced) {
  const std::string jpeg = camera_jpeg(options_.subject(exposure.truth), exposure.truth);
  const std::lock_guard lock(objects_mutex_);
  const std::string stem = fmt::format("DSC_{:04}", next_handle_ % 10000);
  std::vector<Object> files = {{stem + ".JPG", jpeg, kJpegFormat, folder_, jpeg.size()}};
  if (exposure.fault == CameraFault::kShortFile) files[0].bytes.resize(jpeg.size() / 2);
  if (exposure.fault == CameraFault::kDamagedFile) std::fill_n(files[0].bytes.rbegin(), jpeg.size() / 2, '\0');
  if (properties_[kQuality].value == kRawAndJpeg) {
    const bool canon = options_.vendor == Vendor::kCanon;
    files.push_back(
        {stem + (canon ? ".CR2" : ".NEF"), "raw" + jpeg, canon ? 0xb103U : 0x3000U, folder_, jpeg.size() + 3});
  }
  for (const Object& file : files) {
    const uint32_t handle = next_handle_++;
    objects_[handle] = file;
    if (exposure.to_memory) objects_[handle].parent = ~0U;
    if (exposure.to_memory) memory_.push_back(handle);
    if (announced) announce(handle, exposure.to_memory);
  }
}

void FakeCamera::announce(uint32_t handle, bool in_memory) {
  const Object& object = objects_.at(handle);
  if (options_.vendor != Vendor::kCanon) {
    pending_events_.emplace_back(in_memory ? 0xc101 : 0x4002, in_memory ? 0xffff0001 : handle);
  } else if (in_memory) {
    add_canon_record(0xc186,
                     Wire().u32(handle).u32(object.format).u32(0).u32(object.announced).u32(0).raw(object.name).u8(0));
  } else {
    Wire record;
    record.u32(handle).u32(0x10001).u32(object.format).u32(0).u32(0).u32(object.announced).u32(object.parent).u32(0);
    add_canon_record(0xc181, record.raw(object.name).u8(0));
  }
}

void FakeCamera::set_property(uint32_t code, uint32_t value) {
  properties_[code].value = value;
  if (code >= 0xd100) add_canon_record(0xc189, Wire().u32(code).u32(value));
}

}  // namespace milkink::fakes
