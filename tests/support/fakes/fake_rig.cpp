#include "tests/support/fakes/fake_rig.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <future>
#include <set>

#include "core/base/files.h"
#include "core/base/math.h"
#include "core/formats/journal.h"

namespace milkink::fakes {

Running::Running(std::vector<std::string> arguments, const fs::path& folder, const std::string& input)
    : folder_(folder) {
  fs::create_directories(folder);
  std::ofstream(folder / "in") << input;
  std::signal(SIGXFSZ, SIG_IGN);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, (folder / "in").c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, (folder / "out").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, (folder / "err").c_str(), O_WRONLY | O_CREAT, 0600);
  // libgphoto2 keeps settings under HOME.
  arguments.insert(arguments.begin(), {"env", "HOME=" + folder.string(), milkink_program()});
  std::vector<char*> argv(arguments.size() + 1);
  std::transform(arguments.begin(), arguments.end(), argv.begin(), [](std::string& word) { return word.data(); });
  const int failure = posix_spawnp(&pid_, argv[0], &files, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (failure != 0) throw Error("milkink cannot be started.");
}

Running::~Running() {
  if (ended()) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

bool Running::ended() {
  int status = 0;
  if (!status_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return status_.has_value();
}

Outcome Running::wait() {
  while (!ended()) usleep(5000);
  return {*status_, read_file(folder_ / "out", 64), read_file(folder_ / "err", 64)};
}

FakeRig::FakeRig(const FakeRigOptions& options)
    : mechanism(options.steps_a_turn, options.backlash_deg),
      controller(options.firmware, mechanism, scratch / "tty", options.move_s),
      camera(options.camera, mechanism) {
  write_file(rig_file(),
             fmt::format("[camera]\ndriver = 'gphoto2'\nmodel = 'PTP/IP Camera'\nport = '{}'\n{}\n"
                         "[gantry]\ndriver = '{}'\nport = 'tty'\n{}\n[gantry.axes.table]\n{}\n{}\n",
                         camera.port(), options.camera_keys, options.firmware == Firmware::kMarlin ? "marlin" : "grbl",
                         options.gantry_keys, options.table_keys, options.more));
}

std::unique_ptr<Running> FakeRig::start(std::vector<std::string> arguments, const std::string& input,
                                        const AtShutter& at_shutter) {
  arguments.insert(arguments.begin(), {"capture", shoot(), "--rig", rig_file()});
  std::promise<pid_t> started;
  camera.at_shutter([at_shutter, pid = started.get_future().share()] {
    if (at_shutter) at_shutter(pid.get());
  });
  auto running = std::make_unique<Running>(arguments, scratch / fmt::format("run{}", ++runs_), input);
  started.set_value(running->pid());
  return running;
}

Outcome FakeRig::capture(std::vector<std::string> arguments, const std::string& input, const AtShutter& at_shutter) {
  Outcome outcome = start(std::move(arguments), input, at_shutter)->wait();
  camera.at_shutter({});
  return outcome;
}

int FakeRig::files_saved() const {
  std::error_code absent;
  long count = 0;
  for (const char* pass : {"milk", "ink"}) count += std::distance(fs::directory_iterator(shoot() / pass, absent), {});
  return static_cast<int>(count);
}

void FakeRig::await_files(Running& capture, int count) const {
  while (files_saved() < count && !capture.ended()) usleep(2000);
}

Audit audit_pass(const fs::path& shoot, const std::string& pass, int frames) {
  const std::vector<JournalFrame> listed = read_journal_frames(shoot, pass);
  if (std::ssize(listed) != frames) return {{fmt::format("{} has {} frames of {}", pass, listed.size(), frames)}};
  Audit audit;
  const auto require = [&](bool holds, const fs::path& file, const char* problem) {
    if (!holds) audit.problems.push_back(fmt::format("{} {}", file.filename(), problem));
  };
  const auto off_deg = [](double difference) { return std::abs(std::remainder(difference, 360)); };
  const Truth first = read_truth(listed[0].files[0].path);
  const double first_base_s = first.exposure_s / std::exp2(listed[0].files[0].stops);
  std::set<fs::path> files;
  std::map<int, std::pair<int, double>> place_of_shot;
  for (const JournalFrame& frame : listed) {
    require(frame.files.size() == listed[0].files.size(), frame.files[0].path, "has a different number of files");
    for (const FrameFile& file : frame.files) {
      const Truth truth = read_truth(file.path);
      const std::pair place(frame.index, file.stops);
      files.insert(file.path);
      require(place_of_shot.emplace(truth.serial, place).first->second == place, file.path, "is used twice");
      require(!truth.smeared, file.path, "was taken in motion");
      require(truth.ink == (pass == "ink"), file.path, "has the other filling");
      require(fs::file_size(file.path) == file.bytes, file.path, "has the wrong size");
      require(std::abs(std::log2(truth.exposure_s / first_base_s) - file.stops) < 0.01, file.path,
              "has the wrong exposure");
      const double turned_deg = truth.table_deg - first.table_deg;
      audit.worst_error_deg =
          std::max(audit.worst_error_deg, off_deg(turned_deg - frame.table_deg + listed[0].table_deg));
      audit.worst_spacing_deg = std::max(audit.worst_spacing_deg, off_deg(turned_deg - 360.0 * frame.index / frames));
    }
  }
  for (const auto& entry : fs::directory_iterator(shoot / pass)) {
    require(files.contains(entry.path()), entry.path(), "is not in the journal");
  }
  return audit;
}

}  // namespace milkink::fakes
