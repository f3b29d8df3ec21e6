#include "calibration/parallel_problem.h"

#include <ceres/sized_cost_function.h>
#include <ceres/solver.h>
#include <gtest/gtest.h>

#include <atomic>

namespace milkink {
namespace {

/// x² - target.
class CountedCost : public ceres::SizedCostFunction<1, 1> {
 public:
  CountedCost(double target, std::atomic<int>& calls) : target_(target), calls_(calls) {}

  bool Evaluate(const double* const* x, double* residuals, double** jacobians) const override {
    ++calls_;
    residuals[0] = x[0][0] * x[0][0] - target_;
    if (jacobians != nullptr) jacobians[0][0] = 2 * x[0][0];
    return true;
  }

 private:
  double target_;
  std::atomic<int>& calls_;
};

TEST(ParallelProblem, FindsTheLeastSquaresAndWorksOutEachCostOnce) {
  std::atomic<int> calls = 0;
  double x = 1;
  ParallelProblem problem;
  std::vector<ceres::ResidualBlockId> ids(51);
  for (int i = 0; i <= 50; ++i) ids[i] = problem.add_costly(new CountedCost(i, calls), nullptr, {&x});
  ceres::Solver::Summary summary;
  ceres::Solve({}, &problem, &summary);
  EXPECT_NEAR(x, 5, 0.01);

  calls = 0;
  x = 3;
  EXPECT_EQ(problem.costs_of(ids)[5], 8);
  EXPECT_EQ(calls, 51);
}

}  // namespace
}  // namespace milkink
