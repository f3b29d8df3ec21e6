#include <algorithm>

#include "tests/support/fakes/fake_camera.h"

namespace milkink::fakes {
namespace {

constexpr uint32_t kStorage = 0x10001, kRoot = ~0U, kNikonMemory = 0xffff0001;
constexpr uint32_t kNotSupported = 0x2005, kNoSuchObject = 0x2009, kNoSuchProperty = 0x200a, kBusy = 0x2019;
constexpr std::array kShutterS = {0.005, 0.01, 0.02, 0.05, 0.1, 0.2};

}  // namespace

void FakeCamera::add_properties() {
  const bool automatic = options_.automatic;
  if (options_.vendor == Vendor::kCanon) {
    properties_ = {{0xd101, {2, 0x38, {0x30, 0x38, 0x40}}},                 // aperture
                   {0xd102, {2, 0, {0x75, 0x6d, 0x65, 0x5b, 0x53, 0x4b}}},  // shutter
                   {0xd103, {2, 0x48, {0, 0x48, 0x50}}},                    // ISO
                   {0xd105, {2, 3}},                                        // exposure mode
                   {0xd108, {4, automatic ? 0U : 3U, {0, 3}}},              // focus mode
                   {0xd109, {1, automatic ? 23U : 1U, {0, 1, 23}}},         // white balance
                   {0xd10a, {4, 5600, {5500, 5600}}},                       // colour temperature
                   {0xd11b, {4, 1000}},                                     // shots left
                   {0xd11c, {4, 4, {2, 4}}},                                // destination
                   {0xd1b0, {4, 0}}};                                       // live view
  } else {
    properties_ = {{0x5001, {1, static_cast<uint32_t>(options_.battery_percent)}},
                   {0x5005, {2, automatic ? 2U : 4U, {2, 4}}},         // white balance
                   {0x5007, {2, 800, {560, 800, 1100}}},               // aperture
                   {0x500a, {2, automatic ? 2U : 1U, {1, 2}}},         // focus mode
                   {0x500d, {4, 0, {50, 100, 200, 500, 1000, 2000}}},  // shutter
                   {0x500e, {2, automatic ? 2U : 1U, {1, 2}}},         // exposure program
                   {0x500f, {2, 100, {100, 200}}},                     // ISO
                   {0x5013, {2, automatic ? 2U : 1U, {1, 2}}}};        // single shots or bursts
  }
  properties_[0x5004] = {1, options_.raw_too ? 7U : 2U, {2, 7}};  // image quality
  Property& shutter = properties_[shutter_code()];
  shutter.value =
      shutter.choices.at(std::find(kShutterS.begin(), kShutterS.end(), options_.exposure_s) - kShutterS.begin());
}

double FakeCamera::exposure_s() const {
  const Property& shutter = properties_.at(shutter_code());
  return kShutterS.at(std::find(shutter.choices.begin(), shutter.choices.end(), shutter.value) -
                      shutter.choices.begin());
}

std::string FakeCamera::device_info() const {
  std::vector<uint32_t> operations = {0x1001, 0x1002, 0x1003, 0x1004, 0x1005, 0x1007,
                                      0x1008, 0x1009, 0x100b, 0x1014, 0x1016};
  const std::array<std::vector<uint32_t>, 3> own = {
      {{0x100e},
       {0x100e, 0x90c2, 0x9207, 0x90c7, 0x90c8},
       {0x101b, 0x9101, 0x9102, 0x9110, 0x9114, 0x9115, 0x9116, 0x9117, 0x911d, 0x9128, 0x9129}}};
  const auto vendor = static_cast<size_t>(options_.vendor);
  operations.insert(operations.end(), own[vendor].begin(), own[vendor].end());
  std::vector<uint32_t> properties;
  for (const auto& [code, property] : properties_) {
    if (code < 0xd000) properties.push_back(code);
  }
  Wire info;
  info.u16(100).u32(std::array{0, 0xa, 0xb}[vendor]).u16(100).text("").u16(0).array(operations, 2);
  info.array({0x4002, 0x400a, 0x400d}, 2).array(properties, 2).array({0x3801}, 2).array({0x3000, 0x3001, 0x3801}, 2);
  return info.text(std::array{"Fake", "Nikon Corporation", "Canon Inc."}[vendor])
      .text("Fake")
      .text("1")
      .text("1")
      .bytes;
}

FakeCamera::Reply FakeCamera::operate(uint32_t code, const Parameters& given, const std::string& data) {
  if (code >= 0x9000)
    return options_.vendor == Vendor::kCanon ? operate_canon(code, given, data) : operate_nikon(code, given);
  if ((code == 0x1014 || code == 0x1016) && !properties_.contains(given[0])) return {kNoSuchProperty};
  switch (code) {
    case 0x1001:
      return {.data = device_info()};
    case 0x1002:  // OpenSession
    case 0x1003:  // CloseSession
      return {};
    case 0x1004:  // GetStorageIDs
      return {.data = Wire().array({kStorage}, 4).bytes};
    case 0x1005:  // GetStorageInfo
      return {
          .data =
              Wire().u16(4).u16(2).u16(0).number(1UL << 36, 8).number(1UL << 35, 8).u32(9999).text("").text("").bytes};
    case 0x100e:  // InitiateCapture
      return shoot(false);
    case 0x1014: {  // GetDevicePropDesc
      const auto& [size, value, choices] = properties_.at(given[0]);
      Wire description;
      description.u16(given[0]).u16(size == 4 ? 6 : 2 * size).u8(1).number(value, size).number(value, size);
      description.u8(choices.empty() ? 0 : 2);
      if (!choices.empty()) description.u16(choices.size());
      for (const uint32_t choice : choices) description.number(choice, size);
      return {.data = description.bytes};
    }
    case 0x1016:  // SetDevicePropValue
      if (!options_.stubborn) set_property(given[0], number_at(data, 0));
      return {};
    default:
      return operate_on_object(code, given);
  }
}

FakeCamera::Reply FakeCamera::operate_on_object(uint32_t code, const Parameters& given) {
  const std::lock_guard lock(objects_mutex_);
  if (code == 0x1007) {  // GetObjectHandles
    std::vector<uint32_t> handles;
    for (const auto& [handle, object] : objects_) {
      const bool wanted = given[2] == 0 || object.parent == (given[2] == kRoot ? 0 : given[2]);
      if (wanted && object.parent != kRoot) handles.push_back(handle);
    }
    return {.data = Wire().array(handles, 4).bytes};
  }
  const bool from_memory = given[0] == kNikonMemory && !memory_.empty();
  const uint32_t handle = from_memory ? memory_.front() : given[0];
  if (!objects_.contains(handle)) return {kNoSuchObject};
  const Object object = objects_.at(handle);
  if ((code == 0x1009 && from_memory) || code == 0x9117 || (code == 0x100b && !std::exchange(refuse_delete_, false))) {
    objects_.erase(handle);
    std::erase(memory_, handle);
  }
  if (code == 0x1009 || code == 0x101b) sleep_s_ = options_.download_s;
  switch (code) {
    case 0x1008: {  // GetObjectInfo
      const bool folder = object.bytes.empty();
      Wire info;
      info.u32(from_memory ? 0 : kStorage).u16(object.format).u16(0).u32(object.announced).u16(folder ? 0 : 0x3801);
      info.raw(std::string(24, '\0')).u32(from_memory ? 0 : object.parent).u16(folder ? 1 : 0).u32(0).u32(0);
      return {.data = info.text(object.name).text("").text("").text("").bytes};
    }
    case 0x1009:  // GetObject
      return {.data = object.bytes};
    case 0x101b:  // GetPartialObject
      if (given[1] >= object.bytes.size()) return {kNoSuchObject};
      return {.data = object.bytes.substr(given[1], given[2])};
    case 0x100b:  // DeleteObject
      return {objects_.contains(handle) ? 0x200fU : 0x2001U};
    case 0x9117:  // TransferComplete
      return {};
    default:
      return {kNotSupported};
  }
}

FakeCamera::Reply FakeCamera::operate_nikon(uint32_t code, const Parameters& given) {
  if (code == 0x9207) return shoot(given[1] == 1);
  if (code == 0x90c8) return {exposure_ ? kBusy : 0x2001};  // DeviceReady
  if (code != 0x90c7) return {code == 0x90c2 ? 0x2001 : kNotSupported};
  Wire events;
  events.u16(pending_events_.size());
  for (const auto& [event, parameter] : std::exchange(pending_events_, {})) events.u16(event).u32(parameter);
  return {.data = events.bytes};
}

void FakeCamera::add_canon_record(uint32_t type, const Wire& body) {
  canon_records_ += Wire().u32(body.bytes.size() + 8).u32(type).raw(body.bytes).bytes;
}

FakeCamera::Reply FakeCamera::operate_canon(uint32_t code, const Parameters& given, const std::string& data) {
  switch (code) {
    case 0x9101:  // GetStorageIDs
    case 0x9102:  // GetStorageInfo
      return operate(code - 0x9101 + 0x1004, given, data);
    case 0x9110:  // SetDevicePropValueEx
      if (!options_.stubborn) set_property(number_at(data, 4), number_at(data, 8));
      return {};
    case 0x9115:  // SetEventMode
      for (const auto& [number, property] : properties_) {
        if (number < 0xd100) continue;
        set_property(number, property.value);
        add_canon_record(0xc18a, Wire().u32(number).u32(3).array(property.choices, 4));
      }
      return {};
    case 0x9116:  // GetEvent
      pending_events_.clear();
      return {.data = Wire().raw(std::exchange(canon_records_, "")).u32(8).u32(0).bytes};
    case 0x9117:
      return operate_on_object(code, given);
    case 0x9128:  // RemoteReleaseOn: half-way, which a real body answers with events, and then fully
      if (given[0] == 1) set_property(0xd11b, properties_[0xd11b].value);
      return given[0] == 1 ? Reply{} : shoot(properties_[0xd11c].value == 4);
    default:
      return {};
  }
}

}  // namespace milkink::fakes
