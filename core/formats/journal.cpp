#include "core/formats/journal.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "core/base/files.h"
#include "core/base/text.h"

namespace milkink {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormat = 1;
constexpr int kMaxFileMb = 512;
constexpr int kMaxDepth = 8;
constexpr const char* kName = "journal.jsonl";

void put(Json& record, const char* key, const std::optional<double>& value) {
  if (value) record[key] = *value;
}

std::optional<double> optional_number(const Json& record, const char* key) {
  return record.contains(key) ? std::optional(record[key].get<double>()) : std::nullopt;
}

std::string line_of(Json record) {
  record["time"] = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
  return record.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

JournalFrame parse_frame(const Json& record, const fs::path& folder) {
  JournalFrame frame{.index = record.at("index"), .table_deg = record.at("table_deg")};
  for (const Json& file : record.at("files")) {
    const fs::path name = file.at("name").get<std::string>();
    if (name != name.filename()) throw Error("a frame lies outside its pass");
    frame.files.push_back({folder / name, file.at("stops"), file.at("bytes"), file.at("sha256"),
                           optional_number(file, "exposure_s"), optional_number(file, "f_number"),
                           optional_number(file, "iso")});
  }
  if (frame.files.empty()) throw Error("a frame has no files");
  return frame;
}

void apply_line(std::string_view line, const fs::path& shoot, Journal& journal) {
  const Json record = Json::parse(line, [](int depth, Json::parse_event_t, Json&) {
    if (depth > kMaxDepth) throw Error("it is nested too deeply");
    return true;
  });
  const std::string kind = record.at("record"), pass = record.value("pass", "");
  if (kind == "journal") {
    if (record.at("format").get<int>() > kFormat) throw Error("a newer milkink wrote it, so upgrade");
  } else if (kind == "stance") {
    journal.stance = Stance{record.at("table_zero_deg"), record.at("table_known"), optional_number(record, "lamp_deg"),
                            optional_number(record, "camera_deg"), record.at("arms_moving")};
  } else if (pass != "milk" && pass != "ink") {
    throw Error("it names no pass");
  } else if (kind == "pass") {
    const PassPlan plan{record.at("frames"), record.at("stops"), record.at("settings")};
    if (plan.frames < 1 || plan.stops.empty()) throw Error("a pass has no frames");
    journal.passes[pass] = {plan};
  } else if (kind == "forget_pass") {
    journal.passes.erase(pass);
  } else if (kind == "frame") {
    const JournalFrame frame = parse_frame(record, shoot / pass);
    JournalPass& begun = journal.passes[pass];
    if (frame.index < 0 || frame.index >= begun.plan.frames) throw Error("a frame is not in the plan");
    begun.frames[frame.index] = frame;
  } else if (kind == "forget_frame" && journal.passes.contains(pass)) {
    journal.passes[pass].frames.erase(record.at("index").get<int>());
  } else {
    throw Error("the record is unknown");
  }
}

/// The text up to its last line end. What follows is a record that was never finished.
std::string finished_lines(const fs::path& shoot) {
  std::string text = read_file(shoot / kName, kMaxFileMb);
  text.resize(text.rfind('\n') + 1);
  return text;
}

Journal parse_journal(std::string_view text, const fs::path& shoot) {
  Journal journal;
  int number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    try {
      if (!trim(line).empty()) apply_line(line, shoot, journal);
    } catch (const std::exception& error) {
      throw Error("{}:{}: cannot be read ({}).\nRestore the file, or move it away to build from the pictures alone.",
                  shoot / kName, number, error.what());
    }
  }
  return journal;
}

Error write_error(const fs::path& shoot) {
  return Error("{}: cannot be written ({}). Check the folder's permissions and the free space.", shoot / kName,
               std::strerror(errno));
}

}  // namespace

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
  // Cutting back first removes the part of a line that a crash or a full disk left.
  errno = ENOSPC;  // a short write sets no error
  if (ftruncate(file_, static_cast<off_t>(length_)) != 0 ||
      write(file_, line.data(), line.size()) != std::ssize(line) || fdatasync(file_) != 0) {
    throw write_error(shoot_);
  }
  length_ += line.size();
  apply_line(line, shoot_, journal_);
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
    put(entry, "exposure_s", file.exposure_s);
    put(entry, "f_number", file.f_number);
    put(entry, "iso", file.iso);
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
  put(record, "lamp_deg", stance.lamp_deg);
  put(record, "camera_deg", stance.camera_deg);
  append(line_of(record));
}

}  // namespace milkink
