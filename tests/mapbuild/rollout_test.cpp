#include "mapbuild/rollout.h"

#include <gtest/gtest.h>

#include "core/base/random.h"
#include "core/image/cubic.h"
#include "core/image/opencv.h"

#include <opencv2/imgproc.hpp>

namespace milkink {
namespace {

TEST(Rollout, IsTheWeightedMeanAndFillsWhatNoFrameSaw) {
  Rollout rollout({4, 3});
  rollout.add({-1, 0}, std::vector{vec4(1, 0, 0, 1), vec4(1, 0, 0, 1), vec4(0, 0, 1, 0.001)});
  rollout.add({0, 0}, std::vector{vec4(0, 1, 0, 3)});
  rollout.fill_unseen();
  const Image light = reduced_copy(rollout.rows(), 4), coverage = reduced_copy(rollout.coverage(), 4);
  EXPECT_EQ(light(3, 0), vec3(1, 0, 0));
  EXPECT_EQ(light(0, 0), vec3(0.25, 0.75, 0));
  for (const ivec2 unseen : {ivec2(2, 0), ivec2(0, 2)}) {
    EXPECT_LT(glm::distance(light(unseen.x, unseen.y), vec3(1.25, 0.75, 1) / 3.0F), 1e-3);
    EXPECT_EQ(coverage(unseen.x, unseen.y).r, 0);
  }
  EXPECT_EQ(coverage(0, 0).r, 1);
  EXPECT_EQ(coverage(1, 0).r, 0.5);
}

TEST(Rollout, IsSampledAsOpenCvWouldInsideThePictureAndPastItsEdges) {
  Random random(5);
  Image image(23, 9);
  for (vec3& pixel : image.pixels) pixel = vec3(random.uniform(), random.uniform(), random.uniform());
  // OpenCV rounds to a 32nd of a pixel, and counts from the first one's centre.
  std::vector<vec2> positions(301);
  for (vec2& at : positions) at = glm::round(32.0F * vec2(random.uniform(-7, 30), random.uniform(-7, 16))) / 32.0F;
  cv::Mat expected;
  cv::remap(as_mat(image), expected, cv::Mat(1, 301, CV_32FC2, positions.data()) - cv::Scalar(0.5, 0.5), {},
            cv::INTER_CUBIC, cv::BORDER_REPLICATE);
  std::vector<vec4> colours(positions.size());
  sample_cubic(image, positions, colours.data());
  for (int i = 0; i < 301; ++i) ASSERT_LT(glm::distance(vec3(colours[i]), expected.ptr<vec3>()[i]), 1e-5) << i;
}

}  // namespace
}  // namespace milkink
