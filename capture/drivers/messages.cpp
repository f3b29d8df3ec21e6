#include "capture/drivers/messages.h"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace milkink::capture {
namespace {

/// The longest lists are of a camera's settings and their choices, and run to hundreds.
constexpr size_t kMostParts = 100000;

/// Calls `some` until it has moved all the bytes.
template <class Byte, class Move>
bool move_all(Byte* bytes, size_t size, const Move& some) {
  while (size > 0) {
    const ssize_t count = some(bytes, size);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    bytes += count;
    size -= count;
  }
  return true;
}

}  // namespace

bool write_message(int socket, const Message& message) {
  const auto put = [&](const void* data, size_t size) {
    return move_all(static_cast<const char*>(data), size,
                    [&](const char* at, size_t left) { return ::send(socket, at, left, MSG_NOSIGNAL); });
  };
  std::vector<size_t> header = {message.size()};
  for (const std::string& part : message) header.push_back(part.size());
  bool sent = put(header.data(), header.size() * sizeof(size_t));
  for (const std::string& part : message) sent = sent && put(part.data(), part.size());
  return sent;
}

std::optional<Message> read_message(int socket) {
  const auto get = [&](void* data, size_t size) {
    return move_all(static_cast<char*>(data), size, [&](char* at, size_t left) { return read(socket, at, left); });
  };
  size_t parts = 0;
  if (!get(&parts, sizeof parts) || parts == 0 || parts > kMostParts) return {};
  std::vector<size_t> sizes(parts);
  if (!get(sizes.data(), parts * sizeof(size_t))) return {};
  Message message;
  for (const size_t size : sizes) {
    // Room is made as the bytes come, so that a wrong size costs no memory.
    for (std::string& part = message.emplace_back(); part.size() < size;) {
      const size_t had = part.size();
      part.resize(std::min(size, 8 * had + (1 << 16)));
      if (!get(&part[had], part.size() - had)) return {};
    }
  }
  return message;
}

}  // namespace milkink::capture
