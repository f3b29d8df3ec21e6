// A journal.jsonl.

#include "core/formats/journal.h"

#include <cmath>

#include "tests/fuzz/fuzz.h"

namespace milkink::fuzz {
namespace {

void check_frame(const JournalFrame& frame, const fs::path& folder) {
  require(std::abs(frame.table_deg) <= 1e9, "a frame's angle is one that a table can have");
  for (const FrameFile& file : frame.files) {
    const fs::path opened = fs::path(file.path.c_str()).lexically_normal();
    require(opened == file.path && opened.parent_path() == folder && opened.has_filename(), "files lie in their pass");
    require(std::isnormal(std::exp2(file.stops)), "an exposure has a gain");
    for (const auto& value : {file.exposure_s, file.f_number, file.iso}) {
      require(value.value_or(1) > 0, "EXIF values are above 0");
    }
  }
}

void check(const Journal& journal, const fs::path& shoot) {
  for (const auto& [name, pass] : journal.passes) {
    require(pass.plan.frames > 0 && pass.plan.frames <= kMostFrames, "a pass can be shot");
    for (const double stops : pass.plan.stops) require(std::isnormal(std::exp2(stops)), "a bracket has a gain");
    for (const auto& [index, frame] : pass.frames) {
      require(index == frame.index && index >= 0 && index < pass.plan.frames, "frames are in the plan");
      check_frame(frame, shoot / name);
    }
  }
  const Stance stance = journal.stance.value_or(Stance{});
  for (const double angle_deg : {stance.table_zero_deg, stance.lamp_deg.value_or(0), stance.camera_deg.value_or(0)}) {
    require(std::abs(angle_deg) <= 1e9, "a stance is one that a rig can have");
  }
}

void write_journal(const Journal& journal, const fs::path& shoot) {
  JournalWriter writer(shoot);
  if (journal.stance) writer.set_stance(*journal.stance);
  for (const auto& [name, pass] : journal.passes) {
    writer.begin_pass(name, pass.plan);
    for (const auto& [index, frame] : pass.frames) writer.add_frame(name, frame);
  }
}

}  // namespace

void try_input(std::string_view input) {
  static const fs::path shoot = fs::temp_directory_path() / "milkink-fuzz-journal";
  const auto journal = accepted([&] { return parse_journal(input, shoot); });
  if (!journal) return;
  check(*journal, shoot);
  fs::remove_all(shoot);
  write_journal(*journal, shoot);
  require(read_journal(shoot) == *journal, "it reads back the same");
}

}  // namespace milkink::fuzz
