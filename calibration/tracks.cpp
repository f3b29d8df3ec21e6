#include "calibration/tracks.h"

#include <map>
#include <opencv2/imgproc.hpp>

#include "calibration/patches.h"
#include "core/base/parallel.h"
#include "core/base/statistics.h"

namespace milkink {
namespace {

constexpr int kMostPairs = 20, kMostDetails = 240;
constexpr size_t kLeastTracks = 12;
constexpr int kSearchSide = 400, kPatchRadius = 5;
constexpr double kLeastMovePx = 0.7, kLeastLikeness = 0.8;

/// The whole number of pixels that a patch has moved by, if it is found within `reach`.
std::optional<cv::Point> search(const cv::Mat1b& from, const cv::Mat1b& to, cv::Point at, cv::Point reach) {
  const cv::Point radius(kPatchRadius, kPatchRadius);
  const cv::Rect whole({}, from.size()), patch(at - radius, at + radius + cv::Point(1, 1));
  if ((patch & whole) != patch) return {};
  const cv::Rect area = cv::Rect(patch.tl() - reach, patch.br() + reach) & whole;
  cv::Mat1f likeness;
  cv::matchTemplate(to(area), from(patch), likeness, cv::TM_CCOEFF_NORMED);
  cv::Point best;
  cv::minMaxLoc(likeness, nullptr, nullptr, nullptr, &best);
  return area.tl() + best - patch.tl();
}

std::vector<Track> track_pair(const KeyFrame& from, const KeyFrame& to, int keys) {
  int level = 0;
  const auto longest = [&] { return std::max(from.pattern[level].cols, from.pattern[level].rows); };
  while (longest() > kSearchSide && level + 1 < std::ssize(from.pattern)) ++level;
  const cv::Mat1b &first = from.pattern[level], &second = to.pattern[level];
  std::vector<cv::Point> details;
  cv::goodFeaturesToTrack(first, details, kMostDetails, 1e-3, std::max(longest() / 60, 3));
  // A vessel that fills the frame, on a table that goes round one and a half times.
  const int reach = static_cast<int>(first.cols / 2.0 * 1.5 * kTurn / keys) + 2;

  std::vector<Track> tracks;
  for (const cv::Point detail : details) {
    const auto move = search(first, second, detail, {reach, reach / 4 + 2});
    if (!move) continue;
    const auto in_survey = [&](cv::Point at) { return dvec2(at.x << level, at.y << level) + 0.5; };
    const dvec2 start = in_survey(detail), end = in_survey(detail + *move);
    const auto fine =
        match_patches({from.pattern, [&](dvec2 at) { return start + at; }},
                      {to.pattern, [&](dvec2 at) { return end + at; }}, std::min(level, 1), kLeastLikeness);
    if (fine && glm::distance(end + fine->shift, start) > kLeastMovePx) tracks.push_back({start, end + fine->shift});
  }
  return tracks;
}

/// The surface is the same in every frame, so details at one place in the picture move alike, in proportion to their
/// pair's turn. That tells each pair's turn against the usual one, and shows up handles and false matches.
void compare_by_place(std::vector<TrackedPair>& pairs, double cell_px) {
  const auto cell_of = [&](const Track& track) {
    const ivec2 cell((track[0] + track[1]) / (2 * cell_px));
    return std::pair(cell.x, cell.y);
  };
  std::map<std::pair<int, int>, dvec2> usual;
  for (int round = 0; round < 3; ++round) {
    std::map<std::pair<int, int>, std::array<std::vector<double>, 2>> moves;
    for (const TrackedPair& pair : pairs) {
      for (const Track& track : pair.tracks) {
        for (int axis = 0; axis < 2; ++axis)
          moves[cell_of(track)][axis].push_back((track[1] - track[0])[axis] / pair.turn);
      }
    }
    for (const auto& [cell, each] : moves) usual[cell] = {median(each[0]), median(each[1])};
    for (TrackedPair& pair : pairs) {
      std::vector<double> turns;
      for (const Track& track : pair.tracks) {
        const dvec2 move = usual[cell_of(track)];
        turns.push_back(glm::dot(track[1] - track[0], move) / (glm::dot(move, move) + 1e-9));
      }
      pair.turn = std::max(median(turns), 0.05);
    }
  }
  for (TrackedPair& pair : pairs) {
    std::erase_if(pair.tracks, [&](const Track& track) {
      const dvec2 expected = pair.turn * usual[cell_of(track)];
      return glm::distance(track[1] - track[0], expected) > 0.35 * glm::length(expected) + 1;
    });
  }
}

}  // namespace

std::vector<TrackedPair> track_details(const PassSurvey& pass) {
  const int keys = static_cast<int>(pass.keys.size()), count = std::min(keys - 1, kMostPairs);
  std::vector<TrackedPair> pairs(count);
  parallel_for(count, [&](int i) {
    const int key = (2 * i + 1) * (keys - 1) / (2 * count);
    pairs[i] = {key, track_pair(pass.keys[key], pass.keys[key + 1], keys), 1};
  });
  compare_by_place(pairs, std::max(pass.mean.cols, pass.mean.rows) / 24.0);
  std::erase_if(pairs, [](const TrackedPair& pair) { return pair.tracks.size() < kLeastTracks; });
  double sum = 0, rightwards = 0;
  for (const TrackedPair& pair : pairs) {
    sum += pair.turn;
    for (const Track& track : pair.tracks) rightwards += track[1].x - track[0].x;
  }
  for (TrackedPair& pair : pairs) pair.turn *= std::copysign(kTurn / keys * count / sum, rightwards);
  return pairs;
}

}  // namespace milkink
