#include "capture/drivers/drivers.h"
#include "capture/waiting.h"

namespace milkink::capture {
namespace {

class ManualGantry : public Gantry {
 public:
  explicit ManualGantry(const GantryRig& rig) {
    for (const auto& [axis, limits] : rig.axes) angles_deg_[axis] = limits.home_deg;
  }

  GantryStatus connect() override { return {.absolute = true}; }
  double reading_deg(Axis axis) const override { return angles_deg_.at(axis); }

  void move_to(Axis axis, double to_deg) override {
    ask(fmt::format("Turn the {} gently to {:.4g}° ({}), let go, and press Enter.", axis_name(axis), to_deg,
                    axis == Axis::kTable ? "the near side moves right" : "as in the rig file"));
    angles_deg_[axis] = to_deg;
  }

 private:
  std::map<Axis, double> angles_deg_;
};

}  // namespace

std::unique_ptr<Gantry> make_manual_gantry(const GantryRig& rig) { return std::make_unique<ManualGantry>(rig); }

}  // namespace milkink::capture
