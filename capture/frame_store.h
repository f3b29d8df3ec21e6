#pragma once

#include <set>

#include "capture/devices.h"
#include "core/formats/journal.h"
#include "core/image/read.h"

namespace milkink::capture {

/// The files of one release of the shutter.
struct Exposure {
  double stops = 0;
  std::vector<Picture> pictures;
};

/// A frame that is in memory and not yet on the disk.
struct TakenFrame {
  int index = 0;
  double table_deg = 0;
  std::vector<Exposure> exposures;
};

/// One exposure, on the disk and known to decode.
struct Inspected {
  fs::path path;  // the file that was decoded: of a RAW+JPEG pair, the JPEG
  ImageInfo info;
  Image thumbnail;
  std::set<std::string> extensions;
  size_t bytes = 0;  // of all its files
};

/// The shoot's folder: it alone puts pictures there, and it never overwrites or deletes one.
class FrameStore {
 public:
  /// Takes the shoot's lock. Refuses a folder whose pictures milkink did not take.
  explicit FrameStore(const fs::path& shoot);
  ~FrameStore();

  const fs::path& shoot() const { return shoot_; }
  JournalWriter& writer() { return writer_; }
  const Journal& journal() const { return writer_.journal(); }
  /// Empty for a pass that has not been begun.
  const JournalPass& pass(const std::string& name) const;

  /// Moves the pass's pictures to set_aside/, and forgets it.
  void discard_pass(const std::string& pass);
  /// The frames whose files are missing or no longer have their checksums.
  std::vector<int> damaged_frames(const std::string& pass) const;
  /// Moves to set_aside/ whatever the journal does not list, such as what a crash left.
  void tidy(const std::string& pass);

  /// Keeps a test picture in checks/. Throws `CameraFault` if it does not decode.
  Inspected keep_check(const Exposure& exposure);
  /// Frames must from now on have the size, kinds of file and EXIF exposure of this one. Without a model, the next
  /// frame becomes it.
  void set_model(std::optional<Inspected> model) { model_ = std::move(model); }
  /// Checks the frame (`CameraFault`), and makes it and its record durable. Returns its thumbnail.
  Image add_frame(const std::string& pass, const TakenFrame& frame);

 private:
  Inspected receive(const Exposure& exposure, const std::string& stem) const;
  void set_aside(const fs::path& file) const;

  fs::path shoot_, incoming_;
  JournalWriter writer_;
  std::optional<Inspected> model_;
  int checks_ = 0;
};

/// A finished frame's own exposure, read again.
Inspected inspect_frame(const JournalFrame& frame);

}  // namespace milkink::capture
