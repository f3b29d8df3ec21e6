// Looks at the folder's listing, rather than asking the kernel for events, because tethering programs mostly run on
// another computer and write to a share.

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/wait.h>

#include <cstring>
#include <set>
#include <utility>

#include "capture/drivers/descriptor.h"
#include "capture/drivers/drivers.h"
#include "capture/waiting.h"
#include "core/base/files.h"
#include "core/base/process.h"
#include "core/base/progress.h"
#include "core/image/read.h"

namespace milkink::capture {
namespace {

constexpr double kPollS = 0.02;

/// Runs the words as they are, with no shell.
void run_trigger(std::vector<std::string> words, double timeout_s) {
  std::vector<char*> argv(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);  // standard output is for our summary
  pid_t child = 0;
  const int failure = posix_spawnp(&child, argv[0], &files, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (failure != 0) throw Error("{}: cannot be started ({}). Check camera.trigger.", words[0], std::strerror(failure));
  int status = 0;
  for (const Deadline deadline(timeout_s); waitpid(child, &status, WNOHANG) == 0; usleep(2000)) {
    if (deadline.passed() || interrupted()) kill(child, SIGKILL);
  }
  stop_if_interrupted();
  if (status != 0) throw CameraFault("{}: failed, or did not end within {:g} s.", words[0], timeout_s);
}

class FolderCamera : public Camera {
 public:
  explicit FolderCamera(CameraRig rig) : rig_(std::move(rig)) {}

  CameraStatus connect(const CameraSettings&) override {
    const bool again = lock_ >= 0;
    lock_ = Descriptor();
    lock_ = Descriptor(open(rig_.folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (lock_ < 0)
      throw CameraFault("{}: cannot be watched ({}). Check camera.folder.", rig_.folder, std::strerror(errno));
    if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      throw Error("{}: another capture is watching this folder. Let it finish.", rig_.folder);
    }
    if (again) pause_for(rig_.quiet_s());
    for (const auto& [path, size] : fresh_files()) seen_.insert(path);
    files_a_shot_ = 0;
    raws_.clear();
    return {.name = rig_.folder.string()};
  }

  void expose(const Shot& shot) override {
    expect_quiet();
    raws_.clear();
    careful_ = shot.careful || files_a_shot_ == 0;
    if (rig_.trigger.empty()) {
      note(fmt::format("Take {} picture at {:.4g}° now.", shot.test ? "a test" : "the", shot.table_deg));
    } else {
      run_trigger(rig_.trigger, rig_.timeout_s);
    }
    for (const Deadline deadline(rig_.timeout_s); fresh_files().empty(); pause_for(kPollS)) {
      if (!deadline.passed() || rig_.trigger.empty()) continue;
      throw CameraFault("{}: no picture came within {:g} s. Check the tethering program.", rig_.folder, rig_.timeout_s);
    }
  }

  /// A file is taken to be whole when it has stopped growing. The caller checks that it decodes.
  std::vector<Picture> collect() override {
    const double still_s = careful_ ? rig_.quiet_s() : rig_.quiet_s() / 3;
    Sizes files;
    const Deadline deadline(rig_.timeout_s);
    for (Deadline still(still_s); !still.passed() || files.size() < std::max<size_t>(files_a_shot_, 1);) {
      if (deadline.passed()) throw CameraFault("{}: a picture's files did not all arrive.", rig_.folder);
      pause_for(kPollS);
      const Sizes before = std::exchange(files, fresh_files());
      if (before != files) still = Deadline(still_s);
    }
    std::vector<Picture> pictures;
    std::set<std::string> extensions;
    for (const auto& [path, size] : files) {
      seen_.insert(path);
      if (path.stem() != files.begin()->first.stem() || !extensions.insert(extension_of(path)).second) {
        throw CameraFault("{}: came with another picture, so we cannot tell which belongs to this angle.", path);
      }
      pictures.push_back({extension_of(path), read_file(path, kMaxPictureMb)});
      if (is_raw_file(path)) raws_[path] = pictures.back().bytes.size();
    }
    files_a_shot_ = pictures.size();
    return pictures;
  }

  void expect_quiet() override {
    const Sizes strays = fresh_files();
    if (!strays.empty()) throw CameraFault("{}: came when no picture was due.", strays.begin()->first);
    // A RAW beside a JPEG is not decoded, so only this shows that we read it during a pause in its writing.
    for (const auto& [path, size] : raws_) {
      std::error_code gone;
      if (fs::file_size(path, gone) > size && !gone) throw CameraFault("{}: was still being written.", path);
    }
  }

 private:
  using Sizes = std::map<fs::path, uintmax_t>;

  Sizes fresh_files() const {
    Sizes files;
    std::error_code error, gone;
    for (fs::recursive_directory_iterator entry(rig_.folder, error), end; entry != end && !error;
         entry.increment(error)) {
      // Editors keep their previews in folders beside the pictures.
      const std::string name = entry->path().filename();
      if (name.starts_with('.') || name == "CaptureOne") {
        entry.disable_recursion_pending();
      } else if (!seen_.contains(entry->path()) && is_image_file(entry->path())) {
        files[entry->path()] = entry->file_size(gone);
      }
    }
    if (error) throw CameraFault("{}: cannot be watched ({}).", rig_.folder, error.message());
    return files;
  }

  CameraRig rig_;
  Descriptor lock_;
  std::set<fs::path> seen_;
  Sizes raws_;  // of the last shot, as we read them
  size_t files_a_shot_ = 0;
  bool careful_ = false;
};

}  // namespace

std::unique_ptr<Camera> make_folder_camera(const CameraRig& rig) { return std::make_unique<FolderCamera>(rig); }

}  // namespace milkink::capture
