#include "core/formats/journal.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>
#include <unistd.h>

#include <cmath>
#include <cstring>
#include <functional>
#include <nlohmann/json.hpp>

#include "core/base/files.h"
#include "core/base/text.h"

namespace milkink {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormat = 1;
constexpr int kMaxFileMb = 512;
constexpr int kMaxDepth = 8;
constexpr size_t kMaxLineBytes = 65536;  // a frame of 18 files takes 4,000
constexpr const char* kName = "journal.jsonl";

struct Range {
  double least = 0, most = 0;

  bool holds(double value) const { return value >= least && value <= most; }
};

// An endless table's controller counts on from shoot to shoot.
constexpr Range kDegrees{-1e9, 1e9}, kStops{-30, 30}, kExif{1e-9, 1e9};

double number(const Json& value, Range range) {
  if (value.is_number() && range.holds(value.get<double>())) return value;
  throw Error("{:.40} is not a number from {} to {}", value.dump(-1, ' ', true), range.least, range.most);
}

template <class Whole = int>
Whole whole_number(const Json& value, Range range) {
  if (!value.is_number_integer()) throw Error("{:.40} is not a whole number", value.dump(-1, ' ', true));
  return static_cast<Whole>(number(value, range));
}

std::optional<double> optional_number(const Json& record, const char* key, Range range) {
  return record.contains(key) ? std::optional(number(record[key], range)) : std::nullopt;
}

/// One outside the range is left out: EXIF has 0 for the aperture of a lens with no contacts.
void put(Json& record, const char* key, const std::optional<double>& value, Range range) {
  if (value && range.holds(*value)) record[key] = *value;
}

std::string line_of(Json record) {
  record["time"] = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
  return record.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

FrameFile parse_file(const Json& file, const fs::path& folder) {
  const std::string name = file.at("name");
  if (name.empty() || name.starts_with('.') || name.find_first_of(std::string{'/', '\0'}) != std::string::npos) {
    throw Error("a frame lies outside its pass");
  }
  return {folder / name,
          number(file.at("stops"), kStops),
          whole_number<size_t>(file.at("bytes"), {0, 1e15}),
          file.at("sha256"),
          optional_number(file, "exposure_s", kExif),
          optional_number(file, "f_number", kExif),
          optional_number(file, "iso", kExif)};
}

JournalFrame parse_frame(const Json& record, const fs::path& folder) {
  JournalFrame frame{whole_number(record.at("index"), {0, kMostFrames}), number(record.at("table_deg"), kDegrees)};
  for (const Json& file : record.at("files")) frame.files.push_back(parse_file(file, folder));
  if (frame.files.empty()) throw Error("a frame has no files");
  return frame;
}

PassPlan parse_plan(const Json& record) {
  PassPlan plan{whole_number(record.at("frames"), {1, kMostFrames}), {}, record.at("settings")};
  for (const Json& stops : record.at("stops")) plan.stops.push_back(number(stops, kStops));
  if (plan.stops.empty()) throw Error("a pass has no exposures");
  return plan;
}

Stance parse_stance(const Json& record) {
  return {number(record.at("table_zero_deg"), kDegrees), record.at("table_known"),
          optional_number(record, "lamp_deg", kDegrees), optional_number(record, "camera_deg", kDegrees),
          record.at("arms_moving")};
}

/// Checks the record, and returns what makes its change to the journal.
std::function<void()> parse_change(std::string_view line, const fs::path& shoot, Journal& journal) {
  if (line.size() > kMaxLineBytes) throw Error("it is too long");
  const Json record = Json::parse(line, [](int depth, Json::parse_event_t, Json&) {
    if (depth > kMaxDepth) throw Error("it is nested too deeply");
    return true;
  });
  const std::string kind = record.at("record"), pass = record.value("pass", "");
  auto& passes = journal.passes;
  if (kind == "journal") {
    if (whole_number(record.at("format"), {1, 1e9}) > kFormat) throw Error("a newer milkink wrote it, so upgrade");
    return [] {};
  }
  if (kind == "stance") return [&journal, stance = parse_stance(record)] { journal.stance = stance; };
  if (pass != "milk" && pass != "ink") throw Error("it names no pass");
  if (kind == "pass") return [&passes, pass, plan = parse_plan(record)] { passes[pass] = {plan}; };
  if (kind == "forget_pass") return [&passes, pass] { passes.erase(pass); };
  if (kind == "frame") {
    const JournalFrame frame = parse_frame(record, shoot / pass);
    if (!passes.contains(pass) || frame.index >= passes.at(pass).plan.frames) throw Error("a frame is not in the plan");
    return [&frames = passes.at(pass).frames, frame] { frames[frame.index] = frame; };
  }
  if (kind != "forget_frame" || !passes.contains(pass)) throw Error("the record is unknown");
  const int index = whole_number(record.at("index"), {0, kMostFrames});
  return [&frames = passes.at(pass).frames, index] { frames.erase(index); };
}

/// The text up to its last line end. What follows is a record that was never finished.
std::string finished_lines(const fs::path& shoot) {
  std::string text = read_file(shoot / kName, kMaxFileMb);
  text.resize(text.rfind('\n') + 1);
  return text;
}

Error write_error(const fs::path& shoot) {
  return Error("{}: cannot be written ({}). Check the folder's permissions and the free space.", shoot / kName,
               std::strerror(errno));
}

}  // namespace

Journal parse_journal(std::string_view text, const fs::path& shoot) {
  Journal journal;
  int line_number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++line_number;
    try {
      if (!trim(line).empty()) parse_change(line, shoot, journal)();
    } catch (const std::exception& error) {
      throw Error("{}:{}: cannot be read ({}).\nRestore the file, or move it away to build from the pictures alone.",
                  shoot / kName, line_number, error.what());
    }
  }
  return journal;
}

Journal read_journal(const fs::path& shoot) {
  std::error_code ignored;
  return fs::exists(shoot / kName, ignored) ? parse_journal(finished_lines(shoot), shoot) : Journal{};
}

std::vector<JournalFrame> read_journal_frames(const fs::path& shoot, const std::string& pass) {
  Journal journal = read_journal(shoot);
  std::vector<JournalFrame> frames;
  for (auto& [index, frame] : journal.passes[pass].frames) frames.push_back(std::move(frame));
  return frames;
}

JournalWriter::JournalWriter(fs::path shoot) : shoot_(std::move(shoot)) {
  std::error_code error;
  fs::create_directories(shoot_, error);
  if (error) throw Error("{}: cannot be made ({}). Choose another folder.", shoot_, error.message());
  file_ = open((shoot_ / kName).c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (file_ < 0) throw write_error(shoot_);
  try {
    if (flock(file_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      throw Error("{}: another capture is using this shoot. Let it finish, or choose another folder.", shoot_);
    }
    const std::string text = finished_lines(shoot_);
    journal_ = parse_journal(text, shoot_);
    length_ = text.size();
    if (text.empty()) append(line_of({{"record", "journal"}, {"format", kFormat}}));
  } catch (...) {
    close(file_);
    throw;
  }
}

JournalWriter::~JournalWriter() { close(file_); }

void JournalWriter::append(const std::string& line) {
  const auto change = parse_change(line, shoot_, journal_);
  // Cutting back first removes the part of a line that a crash or a full disk left.
  errno = ENOSPC;  // a short write sets no error
  if (ftruncate(file_, static_cast<off_t>(length_)) != 0 ||
      write(file_, line.data(), line.size()) != std::ssize(line) || fdatasync(file_) != 0) {
    throw write_error(shoot_);
  }
  length_ += line.size();
  change();
}

void JournalWriter::begin_pass(const std::string& pass, const PassPlan& plan) {
  append(line_of({{"record", "pass"},
                  {"pass", pass},
                  {"frames", plan.frames},
                  {"stops", plan.stops},
                  {"settings", plan.settings}}));
}

void JournalWriter::forget_pass(const std::string& pass) {
  append(line_of({{"record", "forget_pass"}, {"pass", pass}}));
}

void JournalWriter::add_frame(const std::string& pass, const JournalFrame& frame) {
  Json record = {{"record", "frame"}, {"pass", pass}, {"index", frame.index}, {"table_deg", frame.table_deg}};
  for (const FrameFile& file : frame.files) {
    Json entry = {
        {"name", file.path.filename().string()}, {"stops", file.stops}, {"bytes", file.bytes}, {"sha256", file.sha256}};
    put(entry, "exposure_s", file.exposure_s, kExif);
    put(entry, "f_number", file.f_number, kExif);
    put(entry, "iso", file.iso, kExif);
    record["files"].push_back(entry);
  }
  append(line_of(record));
}

void JournalWriter::forget_frame(const std::string& pass, int index) {
  append(line_of({{"record", "forget_frame"}, {"pass", pass}, {"index", index}}));
}

void JournalWriter::set_stance(const Stance& stance) {
  Json record = {{"record", "stance"},
                 {"table_zero_deg", stance.table_zero_deg},
                 {"table_known", stance.table_known},
                 {"arms_moving", stance.arms_moving}};
  put(record, "lamp_deg", stance.lamp_deg, kDegrees);
  put(record, "camera_deg", stance.camera_deg, kDegrees);
  append(line_of(record));
}

}  // namespace milkink
