#include "calibration/angles.h"

#include "calibration/strips.h"

namespace milkink {
namespace {

constexpr double kWidestGap = radians(62.0);
constexpr int kMostSlipsNamed = 6;

std::vector<double> promised_angles(const Pass& source, const PassSurvey& survey, const Givens& givens,
                                    double direction) {
  const double step = givens.step ? givens.step->value : direction * kTurn / static_cast<double>(source.frames.size());
  std::vector<double> angles;
  for (const KeyFrame& key : survey.keys) {
    const auto& table_deg = source.frames[key.index].table_deg;
    angles.push_back(table_deg ? radians(*table_deg) : step * key.index);
  }
  return angles;
}

void note_slips(const Pass& source, const PassSurvey& survey, const PassRig& pass, Findings& findings) {
  const double step = usual_step(survey, pass);
  std::vector<std::string> slips;
  // A still start or end is no slip.
  const auto still = [&](size_t i) { return std::abs((pass.poses[i].angle - pass.poses[i - 1].angle) / step) < 0.5; };
  size_t first = 1, end = pass.poses.size();
  while (first < end && still(first)) ++first;
  while (first < end && still(end - 1)) --end;
  for (size_t i = first; i < end; ++i) {
    const int from = survey.keys[i - 1].index, to = survey.keys[i].index;
    const long extra = std::lround((pass.poses[i].angle - pass.poses[i - 1].angle) / step) - (to - from);
    if (extra == 0) continue;
    slips.push_back(fmt::format("Between {} and {} a frame was {}. The measured angles are used.",
                                source.frame_name(from), fs::path(source.frame_name(to)).filename(),
                                extra > 0 ? "skipped" : "doubled"));
  }
  if (std::ssize(slips) > kMostSlipsNamed)
    slips = {fmt::format("{} turns by uneven steps. The measured angles are used.", source.path)};
  findings.notes.insert(findings.notes.end(), slips.begin(), slips.end());
  const double turn_deg = degrees(std::abs(pass.poses.back().angle - pass.poses[0].angle + step));
  if (std::abs(turn_deg - 360) > std::max(1.0, 0.4 * degrees(std::abs(step)))) {
    findings.notes.push_back(
        fmt::format("{} turns by {:.1f}°, not 360°. {}", source.path, turn_deg,
                    turn_deg > 360 ? "The frames that overlap are averaged." : "Wider strips bridge the gap."));
  }
}

}  // namespace

void assume_angles(const Pass& source, const PassSurvey& survey, const Givens& givens, double direction, PassRig& pass,
                   Findings& findings) {
  const std::vector<double> angles = promised_angles(source, survey, givens, direction);
  for (size_t i = 0; i < angles.size(); ++i) pass.poses[i].angle = angles[i];
  pass.angles_known = true;
  for (const dvec2 gaps : gaps_to_neighbours(pass.poses)) {
    if (gaps.x <= kWidestGap) continue;
    throw Error("{}: its frames leave {:.0f}° of the vessel unseen. Shoot one whole turn, or correct step_deg.",
                source.path, degrees(gaps.x));
  }
  findings.notes.push_back(fmt::format("{} shows no pattern that moves, so its angles are {}.", source.path,
                                       source.frames[0].table_deg ? "those of the capture journal"
                                       : givens.step              ? "from step_deg in " + givens.step->source
                                                                  : "assumed to be even steps over one turn"));
}

void settle_angles(const Pass& source, const PassSurvey& survey, const Givens& givens, double tolerance, PassRig& pass,
                   Findings& findings) {
  const std::vector<double> promised = promised_angles(source, survey, givens, usual_step(survey, pass) > 0 ? 1 : -1);
  std::vector<double> misses;
  for (size_t i = 0; i < promised.size(); ++i) misses.push_back(pass.poses[i].angle - promised[i]);
  const auto [least, most] = std::minmax_element(misses.begin(), misses.end());
  const bool told = source.frames[0].table_deg || givens.step;
  pass.angles_known = *most - *least < (told ? 4 : 2) * tolerance;
  if (pass.angles_known) {
    const double start = median(misses);
    for (size_t i = 0; i < promised.size(); ++i) pass.poses[i].angle = start + promised[i];
    return;
  }
  if (told) {
    findings.notes.push_back(
        fmt::format("{} does not turn as {} says (by up to {:.2f}°). The measured angles are used.", source.path,
                    source.frames[0].table_deg ? "the capture journal" : "step_deg", degrees(*most - *least)));
  }
  note_slips(source, survey, pass, findings);
}

double usual_step(const PassSurvey& survey, const PassRig& pass) {
  std::vector<double> steps;
  for (size_t i = 1; i < pass.poses.size(); ++i) {
    const double turn = pass.poses[i].angle - pass.poses[i - 1].angle;
    if (std::abs(turn) > radians(0.3)) steps.push_back(turn / (survey.keys[i].index - survey.keys[i - 1].index));
  }
  return median(steps);
}

std::vector<Pose> poses_of_all_frames(const Pass& source, const PassSurvey& survey, const PassRig& pass) {
  const auto clock = [&](int index) { return source.frames[index].table_deg.value_or(index); };
  std::vector<Pose> poses;
  size_t next = 1;
  for (int index = 0; index < std::ssize(source.frames); ++index) {
    if (index > survey.keys[next].index && next + 1 < survey.keys.size()) ++next;
    const int from = survey.keys[next - 1].index, to = survey.keys[next].index;
    const double t = clock(to) != clock(from) ? (clock(index) - clock(from)) / (clock(to) - clock(from)) : 0;
    const Pose &a = pass.poses[next - 1], &b = pass.poses[next];
    poses.push_back({glm::mix(a.angle, b.angle, t), (t < 0.5 ? a : b).shift_px,
                     glm::mix(a.gain, b.gain, std::clamp(static_cast<float>(t), 0.0F, 1.0F))});
  }
  return poses;
}

}  // namespace milkink
