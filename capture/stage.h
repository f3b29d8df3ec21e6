#pragma once

#include "capture/rig.h"
#include "core/formats/journal.h"

namespace milkink::capture {

/// The gantry in the shoot's own angles. It keeps to the limits, arrives from one side, and lets the liquid settle.
class Stage {
 public:
  Stage(Gantry& gantry, const GantryRig& rig, JournalWriter& journal) : gantry_(gantry), rig_(rig), journal_(journal) {}

  /// Connects. The arms' angles come from homing or the journal. The table's is only the journal's belief.
  void connect(bool attended);
  /// False until `connect`, and after any move that did not finish.
  bool connected() const { return connected_; }
  const GantryStatus& status() const { return status_; }

  bool has(Axis axis) const { return rig_.axes.contains(axis); }
  bool reaches(Axis axis, double angle_deg) const;
  /// As the controller reported it.
  double angle_deg(Axis axis) const { return gantry_.reading_deg(axis) - axes_.at(axis).zero_deg; }
  /// Whether the controller seems to have counted on since the journal's zero was set, or has been homed.
  bool count_kept() const;

  void go(Axis axis, double angle_deg);
  /// From now on, the place where the table stands has this angle. One that is not `known` is a guess to search from.
  void call_table(double angle_deg, bool known = true);
  /// Chooses the table's zero for a pass with no frames yet.
  void zero_table();

 private:
  struct State {
    double zero_deg = 0;                // the reading at angle 0
    std::optional<double> arrived_deg;  // the last target, if the gears were left engaged
  };

  void record(bool arms_moving);

  Gantry& gantry_;
  const GantryRig& rig_;
  JournalWriter& journal_;
  GantryStatus status_;
  std::map<Axis, State> axes_;
  double table_home_reading_deg_ = 0;
  bool connected_ = false, table_known_ = true;
};

}  // namespace milkink::capture
