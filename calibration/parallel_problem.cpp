#include "calibration/parallel_problem.h"

#include <ceres/cost_function.h>

#include "core/base/parallel.h"

namespace milkink {

/// Answers Ceres with what `prepare` found.
class ParallelProblem::Stored : public ceres::CostFunction {
 public:
  Stored(ceres::CostFunction* cost, std::vector<double*> blocks)
      : cost_(cost), blocks_(std::move(blocks)), residuals_(cost->num_residuals()) {
    set_num_residuals(cost->num_residuals());
    *mutable_parameter_block_sizes() = cost->parameter_block_sizes();
    for (const int size : parameter_block_sizes()) jacobians_.emplace_back(size * num_residuals());
  }

  void prepare(const ceres::Problem& problem, bool with_jacobians) {
    std::vector<double*> wanted;
    for (size_t i = 0; with_jacobians && i < blocks_.size(); ++i)
      wanted.push_back(problem.IsParameterBlockConstant(blocks_[i]) ? nullptr : jacobians_[i].data());
    valid_ = cost_->Evaluate(blocks_.data(), residuals_.data(), with_jacobians ? wanted.data() : nullptr);
  }

  bool Evaluate(const double* const* /*parameters*/, double* residuals, double** jacobians) const override {
    std::copy(residuals_.begin(), residuals_.end(), residuals);
    for (size_t i = 0; jacobians != nullptr && i < jacobians_.size(); ++i) {
      if (jacobians[i] != nullptr) std::copy(jacobians_[i].begin(), jacobians_[i].end(), jacobians[i]);
    }
    return valid_;
  }

 private:
  std::unique_ptr<ceres::CostFunction> cost_;
  std::vector<double*> blocks_;
  std::vector<double> residuals_;
  std::vector<std::vector<double>> jacobians_;
  bool valid_ = false;
};

ParallelProblem::ParallelProblem() : ceres::Problem({.evaluation_callback = this}) {}

ceres::ResidualBlockId ParallelProblem::add_costly(ceres::CostFunction* cost, ceres::LossFunction* loss,
                                                   const std::vector<double*>& blocks) {
  return AddResidualBlock(stored_.emplace_back(new Stored(cost, blocks)), loss, blocks);
}

std::vector<double> ParallelProblem::costs_of(const std::vector<ceres::ResidualBlockId>& ids) {
  PrepareForEvaluation(false, true);
  std::vector<double> costs(ids.size());
  for (size_t i = 0; i < ids.size(); ++i)
    EvaluateResidualBlockAssumingParametersUnchanged(ids[i], false, &costs[i], nullptr, nullptr);
  return costs;
}

void ParallelProblem::PrepareForEvaluation(bool evaluate_jacobians, bool new_evaluation_point) {
  // Ceres also calls this before each single block that is asked for.
  if (!new_evaluation_point && (has_jacobians_ || !evaluate_jacobians)) return;
  has_jacobians_ = evaluate_jacobians;
  parallel_for(static_cast<int>(stored_.size()), [&](int i) { stored_[i]->prepare(*this, evaluate_jacobians); });
}

}  // namespace milkink
