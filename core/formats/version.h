#pragma once

#include "core/base/toml.h"

namespace milkink {

/// Reads a file's `format` key, which may be absent, and refuses a file from a later milkink.
inline void check_format_version(const Toml& file, int current) {
  if (file.integer("format", 1, 1000000).value_or(current) > current) {
    throw file.error("format", "this file was written by a newer milkink. Upgrade to open it.");
  }
}

}  // namespace milkink
