#pragma once

#include <string>
#include <string_view>

#include "core/base/error.h"

namespace milkink {

/// The whole file. One larger than `limit_mb` is refused unread.
std::string read_file(const fs::path& path, int limit_mb);

/// Replaces the file whole or not at all, durably, and makes its folder if need be.
void write_file(const fs::path& path, std::string_view bytes);

/// Throws if a file stands there that has content but not `mark` near its start, so that it is someone else's.
void check_replaceable(const fs::path& path, std::string_view mark);

/// Returns once the file, or the folder's list of names, is on the disk.
void flush_to_disk(const fs::path& path);

/// Starts to put a growing file on the disk, and frees the memory of what is there already, which its next part reuses.
void start_flushing(const fs::path& path);

/// A file or folder that is made under a hidden name beside its destination, and appears whole on `commit()` or not
/// at all. What a killed process left for the same destination is cleared away.
class Staged {
 public:
  explicit Staged(const fs::path& destination);
  ~Staged();
  Staged(const Staged&) = delete;
  Staged& operator=(const Staged&) = delete;

  /// Where to make the file or folder. It has the destination's own name, and does not exist yet.
  const fs::path& path() const { return path_; }

  /// Flushes to disk and takes the destination's place in one step. What stood there is deleted.
  void commit();

 private:
  fs::path destination_, path_;
  int lock_ = -1;
};

/// The entry of `folder` with that name in any letter case, or an empty path.
fs::path find_entry(const fs::path& folder, std::string_view name);

/// The extension in lower case, with its dot.
std::string extension_of(const fs::path& path);

}  // namespace milkink
