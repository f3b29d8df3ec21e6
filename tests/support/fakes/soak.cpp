#include "tests/support/fakes/soak.h"

#include <sys/resource.h>

#include <csignal>
#include <fstream>

#include "capture/waiting.h"
#include "core/base/random.h"

namespace milkink::fakes {
namespace {

constexpr double kHangS = 90;

using Fault = std::function<void(FakeRig&, pid_t)>;

std::multimap<int, Fault> schedule(const SoakOptions& options) {
  const auto camera = [](CameraFault fault) -> Fault { return [=](FakeRig& rig, pid_t) { rig.camera.inject(fault); }; };
  const auto controller = [](ControllerFault fault) -> Fault {
    return [=](FakeRig& rig, pid_t) { rig.controller.inject(fault); };
  };
  const std::vector<Fault> fatal = {camera(CameraFault::kCardFull), controller(ControllerFault::kSoftReset),
                                    controller(ControllerFault::kLimitSwitch),
                                    [](FakeRig&, pid_t pid) { kill(pid, SIGKILL); },
                                    [](FakeRig&, pid_t pid) {
                                      const rlimit full{1000, 1000};
                                      prlimit(pid, RLIMIT_FSIZE, &full, nullptr);
                                    }};
  std::vector<Fault> curable = {controller(ControllerFault::kChipReset), controller(ControllerFault::kUnplug)};
  for (const CameraFault fault :
       {CameraFault::kBusy, CameraFault::kStall, CameraFault::kDropConnection, CameraFault::kShortFile,
        CameraFault::kDamagedFile, CameraFault::kRawPlusJpeg, CameraFault::kShutterChange, CameraFault::kStalePicture,
        CameraFault::kCardFullEvent, CameraFault::kNoPicture, CameraFault::kEventFlood, CameraFault::kNewFolder,
        CameraFault::kRefusedDelete}) {
    curable.push_back(camera(fault));
  }
  Random random(options.seed);
  std::multimap<int, Fault> faults;
  const auto add = [&](const Fault& fault, int frames) {
    faults.emplace(static_cast<int>(random.uniform(1, frames - 6)), fault);
  };
  for (int round = 0; round < options.rounds; ++round) {
    for (const Fault& fault : fatal) add(fault, options.frames);
    for (const Fault& fault : curable) add(fault, 2 * options.frames);
  }
  return faults;
}

struct Usage {
  int files = 0, descriptors = 0;
  double memory_mb = 0;
};

void add_usage(pid_t pid, Usage& usage) {
  const fs::path process = fmt::format("/proc/{}", pid);
  std::error_code gone;
  for (fs::directory_iterator entry(process / "fd", gone), end; entry != end && !gone; entry.increment(gone)) {
    ++usage.descriptors;
  }
  // Resident pages, less those that files back.
  double size = 0, resident = 0, shared = 0;
  std::ifstream(process / "statm") >> size >> resident >> shared;
  usage.memory_mb += (resident - shared) * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
  std::ifstream children(process / fmt::format("task/{}/children", pid));
  for (pid_t child = 0; children >> child;) add_usage(child, usage);
}

void note_growth(const std::vector<Usage>& samples, SoakReport& report) {
  if (samples.empty() || samples.back().files - samples.front().files <= report.longest_run_frames) return;
  report.longest_run_frames = samples.back().files - samples.front().files;
  std::array<Usage, 2> most;
  for (size_t i = 0; i < samples.size(); ++i) {
    Usage& half = most[2 * i / samples.size()];
    half.descriptors = std::max(half.descriptors, samples[i].descriptors);
    half.memory_mb = std::max(half.memory_mb, samples[i].memory_mb);
  }
  report.descriptor_growth = most[1].descriptors - most[0].descriptors;
  report.memory_growth_mb = most[1].memory_mb - most[0].memory_mb;
}

}  // namespace

SoakReport run_soak(const SoakOptions& options) {
  FakeRig rig({.camera = {.vendor = options.vendor, .stall_s = 1.2},
               .firmware = options.firmware,
               .camera_keys = "timeout_s = 1"});
  std::multimap<int, Fault> faults = schedule(options);
  SoakReport report;
  for (int idle_runs = 0, status = 1; status != 0; ++report.runs) {
    const int files_before = rig.files_saved();
    std::vector<Usage> samples;
    std::atomic<int> files = files_before;
    // At the shutter nothing is being saved, so samples compare.
    const auto at_shutter = [&](pid_t pid) {
      const int now = rig.files_saved();
      if (files.exchange(now) == now) return;
      add_usage(pid, samples.emplace_back(Usage{now}));
      if (faults.empty() || faults.begin()->first > now) return;
      faults.extract(faults.begin()).mapped()(rig, pid);
      ++report.faults;
    };
    const auto running = rig.start({"--frames", std::to_string(options.frames), "--yes", "--unlock"}, "", at_shutter);
    capture::Deadline hang(kHangS);
    for (int seen = files; !running->ended() && !hang.passed(); usleep(10000)) {
      if (seen == files) continue;
      seen = files;
      hang = capture::Deadline(kHangS);
    }
    rig.camera.at_shutter({});
    if (!running->ended()) return {{{fmt::format("it hung at {} files", files.load())}}};
    const Outcome outcome = running->wait();
    status = outcome.status;
    note_growth(samples, report);
    idle_runs = rig.files_saved() > files_before ? 0 : idle_runs + 1;
    if (idle_runs > 4 || (status > 1 && status != 128 + SIGKILL)) return {{{"it cannot go on: " + outcome.err}}};
    rig.camera.empty_card();
    if (audit_pass(rig.shoot(), "milk", options.frames).problems.empty()) rig.camera.fill_with_ink();
  }
  for (const char* pass : {"milk", "ink"}) {
    const Audit audit = audit_pass(rig.shoot(), pass, options.frames);
    report.audit.problems.insert(report.audit.problems.end(), audit.problems.begin(), audit.problems.end());
    report.audit.worst_error_deg = std::max(report.audit.worst_error_deg, audit.worst_error_deg);
    report.audit.worst_spacing_deg = std::max(report.audit.worst_spacing_deg, audit.worst_spacing_deg);
  }
  return report;
}

}  // namespace milkink::fakes
