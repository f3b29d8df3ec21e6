#include "calibration/survey.h"

#include <opencv2/imgproc.hpp>

#include "calibration/bumps.h"
#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/base/statistics.h"
#include "core/formats/frame_stream.h"
#include "core/image/colour.h"
#include "core/image/opencv.h"

namespace milkink {
namespace {

constexpr int kLongestSide = 1300;
constexpr int kMostKeys = 96, kKeysOfMany = 72;
constexpr int kPatternLevels = 3;

std::vector<int> choose_keys(int frames) {
  const int count = frames <= kMostKeys ? frames : kKeysOfMany;
  std::vector<int> indices(count);
  for (int i = 0; i < count; ++i) indices[i] = static_cast<int>(std::lround(1.0 * i * (frames - 1) / (count - 1)));
  return indices;
}

/// For frames with no ceiling of their own: well above all but the highlights.
float white_level(const Image& image) {
  std::vector<float> values(image.pixels.size());
  std::transform(image.pixels.begin(), image.pixels.end(), values.begin(), max_channel);
  const float bright = quantile(std::move(values), 0.995);
  return bright > 0 ? 1.5F * bright : 1;
}

std::optional<vec3> read_card(const FramePixels& frame, Rect card) {
  // Its middle, so that a small bump or a loose rectangle takes in no backdrop.
  const vec2 corner(card.x, card.y), size(card.width, card.height);
  const ivec2 last = frame.pixels.size() - 1, low = glm::min(ivec2(frame.locate(corner + 0.2F * size)), last);
  const ivec2 high = glm::clamp(ivec2(frame.locate(corner + 0.8F * size) - 0.5F), low, last);
  dvec3 sum(0);
  for (int y = low.y; y <= high.y; ++y) {
    for (int x = low.x; x <= high.x; ++x) {
      if (!frame.clipped.empty() && frame.clipped(x, y) != 0) return {};
      sum += frame.pixels(x, y);
    }
  }
  return sum / static_cast<double>((high.x - low.x + 1) * (high.y - low.y + 1));
}

cv::Mat3b encode(Image& image, float white) {
  cv::Mat values = as_mat(image);
  cv::max(values.reshape(1), 0, values.reshape(1));
  cv::sqrt(values, values);
  cv::Mat3b pixels;
  values.convertTo(pixels, CV_8U, 255 / std::sqrt(white));
  return pixels;
}

void separate_pattern(PassSurvey& pass) {
  cv::Mat3f sum = cv::Mat3f::zeros(pass.keys[0].pixels.size());
  for (const KeyFrame& key : pass.keys) cv::accumulate(key.pixels, sum);
  pass.mean = sum / (255.0 * static_cast<double>(pass.keys.size()));
  cv::Mat grey_mean;
  cv::cvtColor(pass.mean, grey_mean, cv::COLOR_RGB2GRAY);
  grey_mean.convertTo(grey_mean, CV_8U, 255);
  parallel_for(static_cast<int>(pass.keys.size()), [&](int i) {
    cv::Mat1b pattern;
    cv::cvtColor(pass.keys[i].pixels, pattern, cv::COLOR_RGB2GRAY);
    cv::addWeighted(pattern, 0.8, grey_mean, -0.8, 128, pattern);
    cv::GaussianBlur(pattern, pattern, {3, 3}, 0);
    cv::buildPyramid(pattern, pass.keys[i].pattern, kPatternLevels - 1);
  });
}

}  // namespace

Survey survey_shoot(const Shoot& shoot) {
  Survey survey;
  while (survey.reduction < 8 && std::max(shoot.size_px().x, shoot.size_px().y) > kLongestSide * survey.reduction)
    survey.reduction *= 2;
  const Pass& first = shoot.passes[0];
  if (!first.info.clips || first.frames[0].exposures.size() > 1) {
    stream_frames(shoot, first, {0}, [&](int, const FrameDecoding& decode) {
      survey.white = white_level(decode({.reduction = survey.reduction}).pixels);
      return [] {};
    });
  }
  for (const Pass& pass : shoot.passes) {
    const std::vector<int> indices = choose_keys(static_cast<int>(pass.frames.size()));
    std::vector<KeyFrame>& keys = survey.passes.emplace_back().keys;
    keys.resize(indices.size());
    Progress progress("Looking through " + pass.path.filename().string(), static_cast<double>(keys.size()), "frames");
    stream_frames(shoot, pass, indices, [&](int i, const FrameDecoding& decode) {
      FramePixels frame = decode({.reduction = survey.reduction});
      keys[i].index = indices[i];
      keys[i].landmarks = frame.landmarks;
      if (shoot.settings.card.rect_px) keys[i].card = read_card(frame, *shoot.settings.card.rect_px);
      keys[i].pixels = encode(frame.pixels, survey.white);
      progress.advance();
      return [&survey, region = frame.region] { survey.origin_px = {region.x, region.y}; };
    });
  }
  undo_bumps(survey);
  for (PassSurvey& pass : survey.passes) separate_pattern(pass);
  return survey;
}

vec3 colour_at(const cv::Mat3b& pixels, dvec2 at) {
  const vec2 p = glm::clamp(vec2(at) - 0.5F, vec2(0), vec2(pixels.cols, pixels.rows) - 1.001F);
  const ivec2 corner(p);
  const vec2 f = p - vec2(corner);
  const auto read = [&](int dx, int dy) {
    const cv::Vec3b& pixel = pixels(corner.y + dy, corner.x + dx);
    return vec3(pixel[0], pixel[1], pixel[2]);
  };
  return glm::mix(glm::mix(read(0, 0), read(1, 0), f.x), glm::mix(read(0, 1), read(1, 1), f.x), f.y) / 255.0F;
}

Image light_of(const cv::Mat3b& pixels, float white) {
  Image image(pixels.cols, pixels.rows);
  cv::Mat values = as_mat(image);
  pixels.convertTo(values, CV_32F, std::sqrt(white) / 255);
  cv::multiply(values, values, values);
  return image;
}

}  // namespace milkink
