#pragma once

#include <fmt/core.h>

#include <filesystem>
#include <stdexcept>

namespace milkink {

namespace fs = std::filesystem;

/// A failure that the user can act on (exit status 1). The text names the thing, the cause and the remedy.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> text, Args&&... args)
      : std::runtime_error(fmt::format(text, std::forward<Args>(args)...)) {}
};

/// A wrong call (exit status 2).
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace milkink

/// Paths print without quotes.
template <>
struct fmt::formatter<std::filesystem::path> : fmt::formatter<fmt::string_view> {
  auto format(const std::filesystem::path& path, format_context& context) const {
    return formatter<string_view>::format(path.native(), context);
  }
};
