// What the camera's process sends.

#include "capture/drivers/messages.h"

#include <sys/socket.h>

#include <array>

#include "capture/drivers/descriptor.h"
#include "core/base/text.h"
#include "tests/fuzz/fuzz.h"

namespace milkink::fuzz {
namespace {

using namespace capture;

/// What is read after `send` has written to the other end, which then closes. The socket must hold all of it.
template <class Send>
std::optional<Message> received(const Send& send) {
  std::array<int, 2> ends{};
  require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0, "there is a socket");
  const Descriptor ours(ends[0]);
  require(send(Descriptor(ends[1])), "it is sent");
  return read_message(ours);
}

}  // namespace

void try_input(std::string_view input) {
  const auto raw = received([&](int socket) { return write(socket, input.data(), input.size()) == std::ssize(input); });
  require(!raw || !raw->empty(), "a message has a first word");
  Message message;
  for (const std::string_view part : split(input, '\n')) {
    if (message.size() < 16) message.emplace_back(part);
  }
  require(received([&](int socket) { return write_message(socket, message); }) == message, "it reads back the same");
}

}  // namespace milkink::fuzz
