#pragma once

#include <optional>
#include <string>
#include <vector>

namespace milkink::capture {

/// One or more parts, of any bytes.
using Message = std::vector<std::string>;

/// False if the other end has gone.
bool write_message(int socket, const Message& message);

/// Nothing if the other end has gone, or has sent what is no message, as a process with damaged memory may.
std::optional<Message> read_message(int socket);

}  // namespace milkink::capture
