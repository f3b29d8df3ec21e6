#include "tests/support/fakes/ptp_wire.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

namespace milkink::fakes {

std::optional<Packet> read_packet(int socket) {
  const auto get = [&](size_t size) {
    const int on = 1;  // or each call waits 40 ms for an acknowledgement
    setsockopt(socket, IPPROTO_TCP, TCP_QUICKACK, &on, sizeof on);
    std::string bytes(size, '\0');
    const bool whole = size == 0 || recv(socket, bytes.data(), size, MSG_WAITALL) == std::ssize(bytes);
    return whole ? std::optional(bytes) : std::nullopt;
  };
  const auto header = get(8);
  if (!header || number_at(*header, 0) < 8 || number_at(*header, 0) > 1 << 20) return {};
  const auto body = get(number_at(*header, 0) - 8);
  return body ? std::optional(Packet{number_at(*header, 4), *body}) : std::nullopt;
}

bool write_packet(int socket, uint32_t type, const Wire& body) {
  const std::string bytes = Wire().u32(body.bytes.size() + 8).u32(type).raw(body.bytes).bytes;
  return send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

}  // namespace milkink::fakes
