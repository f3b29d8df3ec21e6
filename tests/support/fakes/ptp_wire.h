#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// The little-endian encoding of PTP (ISO 15740), and the packets of PTP/IP.

namespace milkink::fakes {

struct Wire {
  std::string bytes;

  Wire& number(uint64_t value, int size) {
    for (int i = 0; i < size; ++i) bytes += static_cast<char>(value >> (8 * i));
    return *this;
  }
  Wire& u8(uint64_t value) { return number(value, 1); }
  Wire& u16(uint64_t value) { return number(value, 2); }
  Wire& u32(uint64_t value) { return number(value, 4); }
  Wire& raw(const std::string& more) {
    bytes += more;
    return *this;
  }
  Wire& text(const std::string& ascii) {
    u8(ascii.empty() ? 0 : ascii.size() + 1);
    for (const char c : ascii) u16(c);
    return ascii.empty() ? *this : u16(0);
  }
  Wire& array(const std::vector<uint32_t>& values, int size) {
    u32(values.size());
    for (const uint32_t value : values) number(value, size);
    return *this;
  }
};

/// Zero past the end.
inline uint32_t number_at(const std::string& bytes, size_t at, size_t size = 4) {
  uint32_t value = 0;
  for (size_t i = 0; i < size && at + i < bytes.size(); ++i)
    value |= uint32_t{static_cast<uint8_t>(bytes[at + i])} << (8 * i);
  return value;
}

enum PacketType : uint32_t {
  kInitCommand = 1,
  kInitCommandAck,
  kInitEvent,
  kInitEventAck,
  kRequest = 6,
  kResponse,
  kEvent,
  kStartData,
  kData,
  kEndData = 12,
};

struct Packet {
  uint32_t type = 0;
  std::string body;
};

/// Nothing once the other side has gone.
std::optional<Packet> read_packet(int socket);
bool write_packet(int socket, uint32_t type, const Wire& body);

}  // namespace milkink::fakes
