#include "core/formats/shoot.h"

#include <map>

#include "core/base/files.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/formats/frame_files.h"
#include "core/formats/journal.h"
#include "core/formats/material.h"
#include "core/image/video.h"

namespace milkink {
namespace {

constexpr int kLeastFrames = 8, kMostFrames = 100000;

/// The folder or video of that name.
fs::path find_pass(const fs::path& shoot, const std::string& name) {
  if (fs::path folder = find_entry(shoot, name); fs::is_directory(folder)) return folder;
  for (const fs::path& video : list_video_files(shoot)) {
    if (lower_case(video.stem().string()) == name) return video;
  }
  return {};
}

Pass list_pass(const fs::path& path, const std::string& name) {
  if (!fs::is_directory(path)) return {name, path, true};
  std::vector<fs::path> files = list_frame_files(path);
  if (files.empty()) {
    const std::vector<fs::path> videos = list_video_files(path);
    if (videos.size() == 1) return {name, videos[0], true};
    if (!videos.empty()) throw Error("{}: has {} videos, and a pass is one. Move the others out.", path, videos.size());
    // A card's own folders, such as 100CANON and 101CANON.
    for (const fs::path& folder : name.empty() ? std::vector<fs::path>() : list_folders(path)) {
      for (const fs::path& file : list_frame_files(folder)) files.push_back(file);
    }
  }
  if (files.empty()) {
    throw Error(
        "{}: has no pictures. Put the frames of one turn in it (JPEG, PNG, TIFF, EXR, HEIC or RAW), or one video.",
        path);
  }
  Pass pass{name, path};
  for (const fs::path& file : files) pass.frames.push_back({{{file}}});
  return pass;
}

/// Gives the frames their angles and joins their brackets, unless files have been added or renamed since the capture.
void follow_journal(Pass& pass, const std::vector<JournalFrame>& journal) {
  std::map<fs::path, fs::path> present;
  for (const Frame& frame : pass.frames) present[frame.exposures[0].file.filename()] = frame.exposures[0].file;
  std::vector<Frame> frames;
  size_t used = 0;
  for (const JournalFrame& entry : journal) {
    Frame frame{{}, entry.table_deg};
    for (const FrameFile& file : entry.files) {
      if (present.contains(file.path.filename()))
        frame.exposures.push_back({present[file.path.filename()], file.stops});
    }
    used += frame.exposures.size();
    if (!frame.exposures.empty()) frames.push_back(frame);
  }
  if (used == present.size() && !pass.video) pass.frames = frames;
}

void read_headers(Pass& pass) {
  if (pass.video) {
    Video video(pass.path);
    pass.info = video.info();
    pass.frames.resize(std::min(video.count_frames(), kMostFrames + 1));
  }
  std::vector<fs::path> files;
  for (const Frame& frame : pass.frames) {
    for (const Exposure& exposure : frame.exposures) files.push_back(exposure.file);
  }
  if (std::ssize(pass.frames) > kMostFrames)
    throw Error("{}: has over {} frames. Keep one turn.", pass.path, kMostFrames);
  std::vector<ivec2> sizes(files.size());
  parallel_for(static_cast<int>(files.size()), [&](int i) {
    const ImageInfo info = read_image_info(files[i]);
    sizes[i] = info.size;
    if (i == 0) pass.info = info;
  });
  std::map<std::pair<int, int>, size_t> counts;
  for (const ivec2 size : sizes) {
    if (++counts[{size.x, size.y}] > counts[{pass.info.size.x, pass.info.size.y}]) pass.info.size = size;
  }
  for (size_t i = 0; i < files.size(); ++i) {
    if (sizes[i] == pass.info.size) continue;
    throw Error("{}: is {}x{}, but most frames are {}x{}.\nMove it out of the folder, or save every frame at one size.",
                files[i], sizes[i].x, sizes[i].y, pass.info.size.x, pass.info.size.y);
  }
  if (std::ssize(pass.frames) < kLeastFrames) {
    throw Error("{}: has only {} frames. Shoot a whole turn: 36 frames or more are best, and {} is the least.",
                pass.path, pass.frames.size(), kLeastFrames);
  }
}

}  // namespace

std::string Pass::frame_name(int index) const {
  return video ? fmt::format("{}, frame {}", path, index + 1) : frames[index].exposures[0].file.string();
}

bool looks_like_shoot(const fs::path& path) {
  if (!fs::is_directory(path)) return is_video_file(path);
  if (is_material(path)) return false;
  try {
    return !find_pass(path, "milk").empty() || !find_pass(path, "ink").empty() ||
           !find_entry(path, "shoot.toml").empty() || std::ssize(list_frame_files(path)) >= kLeastFrames ||
           (list_video_files(path).size() == 1 && list_folders(path).empty());
  } catch (const Error&) {
    return true;  // opening it will tell the user what is wrong
  }
}

Shoot list_shoot(const fs::path& path) {
  if (!fs::exists(path)) throw Error("{}: does not exist. Name a shoot's folder, a folder of frames or a video.", path);
  const bool folder = fs::is_directory(path);
  if (!folder && !is_video_file(path))
    throw Error("{}: is not a folder or a video. Name the folder that holds the frames.", path);
  if (is_material(path)) throw Error("{}: is a material, not a shoot. Name the folder that holds the frames.", path);
  Shoot shoot{path, read_shoot_settings(folder ? path : fs::absolute(path).parent_path())};
  const fs::path milk = folder ? find_pass(path, "milk") : "", ink = folder ? find_pass(path, "ink") : "";
  if (milk.empty() != ink.empty()) {
    throw Error("{}: is missing. Shoot that pass too, or name {} alone to build an opaque material from it.",
                path / (milk.empty() ? "milk" : "ink"), milk.empty() ? ink : milk);
  }
  if (milk.empty()) {
    shoot.passes = {list_pass(path, "")};
    return shoot;
  }
  shoot.passes = {list_pass(milk, "milk"), list_pass(ink, "ink")};
  for (Pass& pass : shoot.passes) follow_journal(pass, read_journal_frames(path, pass.name));
  return shoot;
}

Shoot open_shoot(const fs::path& path) {
  Shoot shoot = list_shoot(path);
  for (Pass& pass : shoot.passes) read_headers(pass);
  const ivec2 size = shoot.size_px(), other = shoot.passes.back().info.size;
  if (size != other) {
    throw Error("{}: its frames are {}x{}, but those in {} are {}x{}. Save both passes at one size.",
                shoot.passes[1].path, other.x, other.y, shoot.passes[0].path, size.x, size.y);
  }
  if (const auto& card = shoot.settings.card.rect_px;
      card && (card->x + card->width > size.x || card->y + card->height > size.y)) {
    throw Error("{}: card.rect_px reaches outside the {}x{} frame. Give x, y, width and height in the upright picture.",
                path / "shoot.toml", size.x, size.y);
  }
  if (const auto& file = shoot.settings.camera.calibration) {
    shoot.calibration = read_calibration(*file);
    check_calibration_fits(shoot.calibration, size, *file);
  }
  return shoot;
}

}  // namespace milkink
