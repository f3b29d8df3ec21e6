#pragma once

#include <ceres/evaluation_callback.h>
#include <ceres/problem.h>

namespace milkink {

/// A Ceres problem whose costly residuals are worked out on all cores. Ceres's own threads would add them up in a
/// varying order, and a build must give the same maps on any number of threads.
class ParallelProblem : private ceres::EvaluationCallback, public ceres::Problem {
 public:
  ParallelProblem();

  /// Like AddResidualBlock. The cost must be safe to call from any thread.
  ceres::ResidualBlockId add_costly(ceres::CostFunction* cost, ceres::LossFunction* loss,
                                    const std::vector<double*>& blocks);

  /// Half of each block's squared residual, with no loss applied.
  std::vector<double> costs_of(const std::vector<ceres::ResidualBlockId>& ids);

 private:
  class Stored;
  void PrepareForEvaluation(bool evaluate_jacobians, bool new_evaluation_point) override;

  std::vector<Stored*> stored_;  // the problem owns them
  bool has_jacobians_ = false;
};

}  // namespace milkink
