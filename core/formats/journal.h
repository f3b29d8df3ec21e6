#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"

namespace milkink {

/// Of one pass.
constexpr int kMostFrames = 10000;

/// One file of a frame. A frame has several with RAW+JPEG (equal `stops`) or with exposure brackets.
struct FrameFile {
  fs::path path;     // starts with the shoot's folder
  double stops = 0;  // its exposure is 2^stops times the pass's own
  size_t bytes = 0;
  std::string sha256;
  std::optional<double> exposure_s, f_number, iso;

  bool operator==(const FrameFile&) const = default;
};

struct JournalFrame {
  int index = 0;         // its place in the turn, from 0
  double table_deg = 0;  // as the controller reported it; positive: the near side moves right
  std::vector<FrameFile> files;

  bool operator==(const JournalFrame&) const = default;
};

/// What a pass was begun with.
struct PassPlan {
  int frames = 0;                               // evenly spaced over one turn
  std::vector<double> stops = {0};              // the exposure bracket
  std::map<std::string, std::string> settings;  // the camera's, as locked

  bool operator==(const PassPlan&) const = default;
};

struct JournalPass {
  PassPlan plan;
  std::map<int, JournalFrame> frames;  // the finished ones, by index

  bool complete() const { return std::ssize(frames) == plan.frames; }
  bool operator==(const JournalPass&) const = default;
};

/// How the rig stood when that last changed.
struct Stance {
  double table_zero_deg = 0;                   // the controller's reading where the table's angle is 0
  bool table_known = true;                     // false while the angle is being looked for
  std::optional<double> lamp_deg, camera_deg;  // motorised arms
  bool arms_moving = false;                    // so their angles are not known

  bool operator==(const Stance&) const = default;
};

/// What SHOOT/journal.jsonl adds up to. The file has one JSON record a line, and is only ever appended to.
struct Journal {
  std::map<std::string, JournalPass> passes;  // "milk" and "ink", once begun
  std::optional<Stance> stance;

  bool operator==(const Journal&) const = default;
};

/// Empty for a shoot with no journal. A last line that a crash cut short is ignored.
Journal read_journal(const fs::path& shoot);
Journal parse_journal(std::string_view text, const fs::path& shoot);

/// The finished frames of "milk" or "ink" in order. Empty for a shoot with no journal.
std::vector<JournalFrame> read_journal_frames(const fs::path& shoot, const std::string& pass);

/// The one writer of a shoot's journal: a second is refused. Each call is on the disk when it returns, and
/// a record that could not be read back is refused unwritten.
class JournalWriter {
 public:
  explicit JournalWriter(fs::path shoot);
  ~JournalWriter();
  JournalWriter(const JournalWriter&) = delete;
  JournalWriter& operator=(const JournalWriter&) = delete;

  const Journal& journal() const { return journal_; }

  /// Starts the pass afresh, with no frames.
  void begin_pass(const std::string& pass, const PassPlan& plan);
  void forget_pass(const std::string& pass);
  void add_frame(const std::string& pass, const JournalFrame& frame);
  void forget_frame(const std::string& pass, int index);
  void set_stance(const Stance& stance);

 private:
  void append(const std::string& line);

  fs::path shoot_;
  int file_ = -1;
  size_t length_ = 0;
  Journal journal_;
};

}  // namespace milkink
