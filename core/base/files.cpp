#include "core/base/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "core/base/text.h"

namespace milkink {
namespace {

Error write_error(const fs::path& path) {
  return Error("{}: cannot be written ({}). Check the folder's permissions and the free space.", path,
               std::strerror(errno));
}

}  // namespace

void flush_to_disk(const fs::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) throw write_error(path);
  const bool failed = fsync(file) != 0 && errno != EINVAL;  // EINVAL: this file system has no such thing
  close(file);
  if (failed) throw write_error(path);
}

void start_flushing(const fs::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) throw write_error(path);
  posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
  close(file);
}

std::string read_file(const fs::path& path, int limit_mb) {
  std::error_code error;
  const auto size = fs::file_size(path, error);
  if (error) throw Error("{}: cannot be read ({}). Check the name.", path, error.message());
  if (size > static_cast<size_t>(limit_mb) << 20) {
    throw Error("{}: is {} MB, and the limit for this kind of file is {} MB. Check that it is the right one.", path,
                size >> 20, limit_mb);
  }
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size))) {
    throw Error("{}: cannot be read ({}). Check its permissions.", path, std::strerror(errno));
  }
  return bytes;
}

void write_file(const fs::path& path, std::string_view bytes) {
  Staged staged(path);
  std::ofstream file(staged.path(), std::ios::binary);
  file.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  file.close();
  if (!file) throw write_error(path);
  staged.commit();
}

void check_replaceable(const fs::path& path, std::string_view mark) {
  if (!fs::exists(path) || (fs::is_regular_file(path) && fs::is_empty(path))) return;
  std::string start(512, '\0');
  if (fs::is_regular_file(path)) std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  if (start.find(mark) == std::string::npos) {
    throw Error("{}: exists, and this command did not make it. Choose another name, or delete it.", path);
  }
}

Staged::Staged(const fs::path& destination) : destination_(fs::weakly_canonical(fs::absolute(destination))) {
  if (!destination_.has_filename()) destination_ = destination_.parent_path();
  const fs::path workshop = destination_.parent_path() / ("." + destination_.filename().string() + ".partial");
  path_ = workshop / destination_.filename();
  // The lock makes writers of one destination take turns. The one before removes the folder, so try again then.
  for (bool held = false; !held;) {
    std::error_code error;
    fs::create_directories(workshop.parent_path(), error);
    if (error) errno = error.value();
    if (error || (mkdir(workshop.c_str(), 0777) != 0 && errno != EEXIST)) throw write_error(destination);
    lock_ = open(workshop.c_str(), O_RDONLY | O_CLOEXEC);
    if (lock_ < 0 && errno == ENOENT) continue;
    if (lock_ < 0) throw write_error(destination);
    flock(lock_, LOCK_EX);
    held = fs::equivalent(workshop, fmt::format("/proc/self/fd/{}", lock_), error) || !fs::exists("/proc/self/fd");
    if (!held) close(lock_);
  }
  fs::remove_all(path_);
}

Staged::~Staged() {
  std::error_code ignored;
  fs::remove_all(path_.parent_path(), ignored);
  close(lock_);
}

void Staged::commit() {
  flush_to_disk(path_);
  const bool swap_folders = fs::is_directory(path_) && fs::is_directory(destination_);
  if (!swap_folders || renameat2(AT_FDCWD, path_.c_str(), AT_FDCWD, destination_.c_str(), RENAME_EXCHANGE) != 0) {
    // Network file systems cannot exchange, so there the old folder steps aside first.
    const fs::path old = path_.string() + ".old";
    fs::remove_all(old);
    if (swap_folders && std::rename(destination_.c_str(), old.c_str()) != 0) throw write_error(destination_);
    if (std::rename(path_.c_str(), destination_.c_str()) != 0) {
      const Error error = write_error(destination_);
      if (swap_folders) std::rename(old.c_str(), destination_.c_str());
      throw Error(error);
    }
  }
  flush_to_disk(destination_.parent_path());
}

fs::path find_entry(const fs::path& folder, std::string_view name) {
  std::error_code error;
  if (fs::exists(folder / name, error)) return folder / name;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    if (lower_case(entry.path().filename().string()) == lower_case(name)) return entry.path();
  }
  return {};
}

std::string extension_of(const fs::path& path) { return lower_case(path.extension().string()); }

}  // namespace milkink
