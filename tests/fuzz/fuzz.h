#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string_view>

#include "core/base/error.h"

namespace milkink::fuzz {

/// Ends the run as a finding unless the property holds.
inline void require(bool holds, const char* property) {
  if (holds) return;
  std::fprintf(stderr, "This does not hold: %s\n", property);
  std::abort();
}

/// What the parser returns, or nothing if it throws `Error`. Any other exception is a finding.
template <class Parse>
std::optional<std::invoke_result_t<Parse>> accepted(const Parse& parse) {
  try {
    return parse();
  } catch (const Error&) {
    return {};
  }
}

/// Each target defines it.
void try_input(std::string_view input);

}  // namespace milkink::fuzz

// NOLINTNEXTLINE(misc-definitions-in-headers): each program has one source.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  milkink::fuzz::try_input({reinterpret_cast<const char*>(data), size});
  return 0;
}
