#include "capture/stage.h"

#include "capture/waiting.h"

namespace milkink::capture {

void Stage::connect(bool attended) {
  connected_ = false;
  status_ = gantry_.connect();
  Stance stance = journal_.journal().stance.value_or(Stance{.table_known = false});
  const bool arms_lost = stance.arms_moving && !rig_.home && !status_.absolute;
  if (arms_lost) {
    const char* problem = "An arm was moving when the rig stopped, so its angle is not known.";
    if (!attended) throw Error("{} Run the command without --yes, to be asked to put it back.", problem);
    ask(fmt::format("{} Put each arm back at its home_deg, then press Enter.", problem));
  }
  if (attended && rig_.axes.size() > 1 && !journal_.journal().stance && !rig_.home && !status_.absolute) {
    ask("The arms have no homing, so see that each stands at its home_deg. Then press Enter.");
  }
  for (const auto& [axis, limits] : rig_.axes) {
    const auto recorded_deg = axis == Axis::kLamp ? stance.lamp_deg : stance.camera_deg;
    const double stands_deg = rig_.home || arms_lost ? limits.home_deg : recorded_deg.value_or(limits.home_deg);
    axes_[axis] = {status_.absolute ? 0 : gantry_.reading_deg(axis) - stands_deg};
  }
  axes_[Axis::kTable] = {status_.absolute ? 0 : stance.table_zero_deg};
  table_known_ = stance.table_known;
  table_home_reading_deg_ = gantry_.reading_deg(Axis::kTable);
  if (rig_.axes.size() > 1) record(false);
  connected_ = true;
}

bool Stage::reaches(Axis axis, double angle_deg) const {
  return angle_deg >= rig_.axes.at(axis).min_deg && angle_deg <= rig_.axes.at(axis).max_deg;
}

// A controller that has been reset reads exactly zero.
bool Stage::count_kept() const { return table_known_ && (rig_.home || gantry_.reading_deg(Axis::kTable) != 0); }

void Stage::go(Axis axis, double target_deg) {
  check_limits(rig_, axis, target_deg);
  State& state = axes_.at(axis);
  if (state.arrived_deg == target_deg) return;
  stop_if_interrupted();
  const AxisRig& limits = rig_.axes.at(axis);
  const double from_deg = state.arrived_deg.value_or(angle_deg(axis)), least_deg = gantry_.least_move_deg(axis);
  const double run_up_deg = std::max(limits.backlash_deg, least_deg);
  const bool direct = run_up_deg == 0 || target_deg - from_deg >= (state.arrived_deg ? least_deg : run_up_deg);

  if (axis != Axis::kTable) record(true);
  connected_ = false;
  state.arrived_deg.reset();
  if (!direct) {
    gantry_.move_to(axis, state.zero_deg + std::max(std::min(from_deg, target_deg) - run_up_deg, limits.min_deg));
  }
  gantry_.move_to(axis, state.zero_deg + target_deg);
  state.arrived_deg = target_deg;
  connected_ = true;
  if (axis != Axis::kTable) record(false);
  pause_for(rig_.settle_s);
}

void Stage::call_table(double angle_deg, bool known) {
  if (status_.absolute) return;
  table_known_ = known;
  axes_[Axis::kTable] = {gantry_.reading_deg(Axis::kTable) - angle_deg};
  record(false);
}

void Stage::zero_table() {
  const AxisRig& table = rig_.axes.at(Axis::kTable);
  // A new zero would move the limits with it, after a run that stopped part of the way round.
  if (!table.endless() && !rig_.home && count_kept()) return;
  call_table(table.home_deg + (rig_.home ? gantry_.reading_deg(Axis::kTable) - table_home_reading_deg_ : 0));
}

void Stage::record(bool arms_moving) {
  Stance stance{
      .table_zero_deg = axes_.at(Axis::kTable).zero_deg, .table_known = table_known_, .arms_moving = arms_moving};
  if (has(Axis::kLamp)) stance.lamp_deg = angle_deg(Axis::kLamp);
  if (has(Axis::kCamera)) stance.camera_deg = angle_deg(Axis::kCamera);
  journal_.set_stance(stance);
}

}  // namespace milkink::capture
