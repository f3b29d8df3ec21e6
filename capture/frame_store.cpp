#include "capture/frame_store.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <openssl/sha.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <fstream>

#include "capture/numbers.h"
#include "capture/waiting.h"
#include "core/base/files.h"
#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/image/resize.h"

namespace milkink::capture {
namespace {

constexpr int kThumbnailSide = 384;

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code absent;
  return {fs::directory_iterator(folder, absent), fs::directory_iterator()};
}

const fs::path& unclaimed(const fs::path& shoot) {
  const Journal journal = read_journal(shoot);
  for (const char* pass : {"milk", "ink"}) {
    const fs::path folder = find_entry(shoot, pass);
    if (folder.empty() || journal.passes.contains(pass)) continue;
    for (const fs::path& entry : entries_of(folder)) {
      if (entry.filename().string().starts_with('.')) continue;
      throw Error("{}: holds files that this command did not take. Shoot into a new folder.", folder);
    }
  }
  return shoot;
}

Error disk_error(const fs::path& path) {
  return Error("{}: cannot be written ({}). Free some space, or check the folder's permissions.", path,
               std::strerror(errno));
}

/// Gives a file that is already on the disk a new name, durably.
void move_file(const fs::path& from, const fs::path& to) {
  std::error_code error;
  if (fs::create_directories(to.parent_path(), error)) flush_to_disk(to.parent_path().parent_path());
  if (fs::exists(to)) throw Error("{}: is in the way of a new picture. Move it elsewhere.", to);
  if (std::rename(from.c_str(), to.c_str()) != 0) throw disk_error(to);
  flush_to_disk(to.parent_path());
}

/// A RAW file beside a JPEG is taken on its size alone, because developing it would set the pace of the shoot.
Inspected inspect(const std::vector<fs::path>& files) {
  Inspected seen{.path = files.front()};
  for (const fs::path& file : files) {
    if (is_raw_file(seen.path)) seen.path = file;
    seen.extensions.insert(extension_of(file));
    seen.bytes += fs::file_size(file);
  }
  seen.info = read_image_info(seen.path);
  int reduction = 8;
  while (reduction > 1 && std::max(seen.info.size.x, seen.info.size.y) < reduction * kThumbnailSide) reduction /= 2;
  seen.thumbnail = shrink_to(read_crop(seen.path, {.reduction = reduction}).pixels, kThumbnailSide);
  return seen;
}

void check_against(const Inspected& model, const Inspected& seen, double stops) {
  if (seen.extensions != model.extensions || seen.info.size != model.info.size) {
    throw CameraFault("The camera now gives {} at {}x{}, but this pass has {} at {}x{}. Set its image format back.",
                      fmt::join(seen.extensions, "+"), seen.info.size.x, seen.info.size.y,
                      fmt::join(model.extensions, "+"), model.info.size.x, model.info.size.y);
  }
  // The light goes as each value to some power.
  const auto check = [](const char* name, std::optional<double> wanted, double gain, std::optional<double> found,
                        int power) {
    if (!wanted || !found || same_setting(std::pow(*wanted * gain, power), std::pow(*found, power))) return;
    throw CameraFault("A picture's EXIF has {} {:.4g}, but this pass needs {:.4g}. Set the camera to manual exposure.",
                      name, *found, *wanted * gain);
  };
  check("exposure time", model.info.exposure_s, std::exp2(stops), seen.info.exposure_s, 1);
  check("f-number", model.info.f_number, 1, seen.info.f_number, -2);
  check("ISO", model.info.iso, 1, seen.info.iso, 1);
}

}  // namespace

FrameStore::FrameStore(const fs::path& shoot)
    : shoot_(unclaimed(shoot)), incoming_(shoot / ".incoming"), writer_(shoot) {
  fs::remove_all(incoming_);
  fs::create_directory(incoming_);
}

FrameStore::~FrameStore() {
  std::error_code ignored;
  fs::remove_all(incoming_, ignored);
}

const JournalPass& FrameStore::pass(const std::string& name) const {
  static const JournalPass not_begun{.plan = {.frames = -1}};
  return journal().passes.contains(name) ? journal().passes.at(name) : not_begun;
}

void FrameStore::set_aside(const fs::path& file) const {
  fs::path to = shoot_ / "set_aside" / file.filename();
  for (int copy = 2; fs::exists(to); ++copy) {
    to.replace_filename(fmt::format("{}-{}{}", file.stem(), copy, file.extension()));
  }
  move_file(file, to);
}

void FrameStore::discard_pass(const std::string& pass) {
  if (!journal().passes.contains(pass)) return;
  // Emptied first, so that a crash on the way leaves files that the next run sets aside.
  writer_.begin_pass(pass, journal().passes.at(pass).plan);
  tidy(pass);
  writer_.forget_pass(pass);
}

std::vector<int> FrameStore::damaged_frames(const std::string& name) const {
  std::vector<const JournalFrame*> frames;
  for (const auto& [index, frame] : pass(name).frames) frames.push_back(&frame);
  Progress progress("Checking " + name, static_cast<double>(frames.size()), "frames");
  std::vector<int> damaged;
  parallel_in_order(static_cast<int>(frames.size()), [&](int i) -> std::function<void()> {
    stop_if_interrupted();
    const bool whole = std::all_of(frames[i]->files.begin(), frames[i]->files.end(), [](const FrameFile& file) {
      std::error_code absent;
      return fs::file_size(file.path, absent) == file.bytes &&
             sha256(read_file(file.path, kMaxPictureMb)) == file.sha256;
    });
    progress.advance();
    return [&, i, whole] {
      if (!whole) damaged.push_back(frames[i]->index);
    };
  });
  return damaged;
}

void FrameStore::tidy(const std::string& name) {
  std::set<fs::path> listed;
  for (const auto& [index, frame] : pass(name).frames) {
    for (const FrameFile& file : frame.files) listed.insert(file.path.filename());
  }
  for (const fs::path& entry : entries_of(shoot_ / name)) {
    if (is_image_file(entry) && !listed.contains(entry.filename())) set_aside(entry);
  }
}

Inspected FrameStore::receive(const Exposure& exposure, const std::string& stem) const {
  std::vector<fs::path> files;
  for (const Picture& picture : exposure.pictures) {
    const fs::path& path = files.emplace_back(incoming_ / (stem + picture.extension));
    std::ofstream file(path, std::ios::binary);
    file.write(picture.bytes.data(), std::ssize(picture.bytes));
    file.close();
    if (!file) throw disk_error(shoot_);
    flush_to_disk(path);
  }
  try {
    return inspect(files);
  } catch (const Error& error) {
    const std::string_view text = error.what();
    throw CameraFault("A picture from the camera does not decode: {}", text.substr(0, text.find('\n')));
  }
}

Inspected FrameStore::keep_check(const Exposure& exposure) {
  std::set<fs::path> taken;
  for (const fs::path& entry : entries_of(shoot_ / "checks")) taken.insert(entry.stem());
  std::string stem;
  do {
    stem = fmt::format("check_{:04}", ++checks_);
  } while (taken.contains(stem));
  Inspected seen = receive(exposure, stem);
  for (const Picture& picture : exposure.pictures) {
    move_file(incoming_ / (stem + picture.extension), shoot_ / "checks" / (stem + picture.extension));
  }
  seen.path = shoot_ / "checks" / seen.path.filename();
  return seen;
}

Image FrameStore::add_frame(const std::string& pass, const TakenFrame& frame) {
  JournalFrame record{frame.index, frame.table_deg};
  std::vector<Inspected> seen;
  Image thumbnail;
  for (const Exposure& exposure : frame.exposures) {
    std::string stem = fmt::format("{}_{:04}", pass, frame.index);
    if (frame.exposures.size() > 1) stem += fmt::format("_{}", static_cast<char>('a' + seen.size()));
    const Inspected& one = seen.emplace_back(receive(exposure, stem));
    for (const Picture& picture : exposure.pictures) {
      record.files.push_back({shoot_ / pass / (stem + picture.extension), exposure.stops, picture.bytes.size(),
                              sha256(picture.bytes), one.info.exposure_s, one.info.f_number, one.info.iso});
    }
    if (exposure.stops == 0) thumbnail = one.thumbnail;
    if (exposure.stops == 0 && !model_) model_ = one;
  }
  for (size_t i = 0; i < seen.size(); ++i) check_against(*model_, seen[i], frame.exposures[i].stops);
  for (const FrameFile& file : record.files) move_file(incoming_ / file.path.filename(), file.path);
  writer_.add_frame(pass, record);
  return thumbnail;
}

Inspected inspect_frame(const JournalFrame& frame) {
  std::vector<fs::path> files;
  for (const FrameFile& file : frame.files) {
    if (file.stops == 0) files.push_back(file.path);
  }
  if (files.empty()) throw Error("{}: the journal lists no exposure at 0 stops. Add --restart.", frame.files[0].path);
  return inspect(files);
}

}  // namespace milkink::capture
