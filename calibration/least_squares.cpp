#include "calibration/least_squares.h"

#include <opencv2/calib3d.hpp>

namespace milkink {
namespace {

class Differences : public cv::LMSolver::Callback {
 public:
  Differences(double step, std::function<Numbers(const Numbers&)> residuals)
      : step_(step), residuals_(std::move(residuals)) {}

  bool compute(cv::InputArray parameters, cv::OutputArray errors, cv::OutputArray jacobian) const override {
    const Numbers at = parameters.getMat();
    cv::Mat(residuals_(at), true).copyTo(errors);
    if (!jacobian.needed()) return true;
    jacobian.create(errors.rows(), parameters.rows(), CV_64F);
    for (int i = 0; i < parameters.rows(); ++i) {
      Numbers ahead = at, behind = at;
      ahead[i] += step_;
      behind[i] -= step_;
      const cv::Mat slope = (cv::Mat(residuals_(ahead), true) - cv::Mat(residuals_(behind), true)) / (2 * step_);
      slope.copyTo(jacobian.getMat().col(i));
    }
    return true;
  }

 private:
  double step_;
  std::function<Numbers(const Numbers&)> residuals_;
};

}  // namespace

Numbers least_squares(Numbers start, double step, const std::function<Numbers(const Numbers&)>& residuals,
                      int most_rounds) {
  cv::Mat parameters(start);  // shares its numbers
  cv::LMSolver::create(cv::makePtr<Differences>(step, residuals), most_rounds)->run(parameters);
  return start;
}

}  // namespace milkink
