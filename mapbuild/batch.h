#pragma once

#include "mapbuild/build.h"

namespace milkink {

struct BatchItem {
  fs::path shoot, material;
};

/// Whether the paths are more than one shoot, or a folder of them.
bool is_batch(const std::vector<fs::path>& paths);

/// Every shoot that the paths are or hold, in a fixed order, each with a folder of its own in `out`.
std::vector<BatchItem> plan_batch(const std::vector<fs::path>& paths, const fs::path& out);

struct BatchOutcome {
  BatchItem item;
  BuildResult result;
  std::string error;  // empty if it was built or skipped
};

/// Builds each in turn, whatever becomes of the others, and keeps OUT/index.html up to date. Several processes may
/// build different items into one folder at once.
std::vector<BatchOutcome> build_batch(const std::vector<BatchItem>& items, const fs::path& out,
                                      const BuildOptions& options);

}  // namespace milkink
