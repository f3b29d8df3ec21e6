#pragma once

#include "capture/rig.h"
#include "core/formats/journal.h"

namespace milkink::capture {

struct CaptureOptions {
  std::optional<std::string> pass;  // absent: milk, then ink
  std::optional<int> frames;        // a pass; absent: as the shoot was begun, or else as recommended
  std::optional<int> width;         // of the maps that are wanted
  std::optional<double> height_mm, lamp_deg;
  std::optional<double> table_at_deg;  // the operator's word for where the table stands, when nothing else can tell
  bool attended = false;               // somebody answers prompts
  bool checks = true;                  // test frames before a pass and after it
  bool restart = false;                // set the frames that exist aside, and shoot them again
};

constexpr int kLeastFrames = 4, kUsualFrames = 72;

/// The frames a pass for maps of that width.
int recommend_frames(int width);

inline double frame_angle_deg(int index, int frames) { return 360.0 * index / frames; }

/// The passes that a call works on, in order.
std::vector<std::string> passes_wanted(const CaptureOptions& options);

/// The frames a pass, if the journal or the options settle that. Throws if they disagree.
std::optional<int> settled_frames(const Journal& journal, const std::string& pass, const CaptureOptions& options);

struct PassOutlook {
  std::string pass;
  int frames = 0, done = 0;
  double seconds = 0;  // for the rest
};

/// What a call has left to do, with no device touched. Throws if that would take an axis past a limit.
std::vector<PassOutlook> plan_capture(const Journal& journal, const RigFile& rig, const CaptureOptions& options);

}  // namespace milkink::capture
