// Bundle adjustment through the glass. It has no unknown points: a match is two rays, and they should meet the layer
// at the same place.

#include "calibration/adjust.h"

#include <ceres/crs_matrix.h>
#include <ceres/loss_function.h>
#include <ceres/numeric_diff_cost_function.h>
#include <ceres/solver.h>
#include <glog/logging.h>

#include <bit>
#include <glm/matrix.hpp>
#include <map>
#include <opencv2/core.hpp>

#include "calibration/parallel_problem.h"

namespace milkink {
namespace {

/// Ceres takes each group of unknowns as an array of doubles, which these structs are.
template <class T>
double* block(T& value) {
  return reinterpret_cast<double*>(&value);
}

template <class T>
T unpack(const double* values) {
  std::array<double, sizeof(T) / sizeof(double)> copy;
  std::copy_n(values, copy.size(), copy.begin());
  return std::bit_cast<T>(copy);
}

/// The profile changes by swellings at its controls, taken as even between two of them while the fit runs.
struct Swelling {
  int control;
  double share;  // of the next control

  Swelling(const RadiusCurve& curve, double y_mm) {
    const double x = std::clamp(y_mm / curve.spacing_mm(), 0.0, static_cast<double>(curve.controls_mm.size()) - 3.001);
    control = static_cast<int>(x) + 1;
    share = x + 1 - control;
  }
  double mm(const double* below, const double* above) const { return glm::mix(*below, *above, share); }
};

struct MatchCost {
  const Rig& rig;
  Swelling swelling;
  std::array<dvec2, 2> pixels;
  std::array<dvec3, 2> crossings;
  glm::dmat2 weight;  // from a miss in angle and outer_y to standard deviations
  bool same_shift;

  bool operator()(const double* viewpoint, const double* seating, const double* thickness_mm, const double* angle_a,
                  const double* angle_b, const double* shift_a, const double* shift_b, const double* below,
                  const double* above, double* residuals) const {
    const Camera camera = camera_of(rig.lens, unpack<Viewpoint>(viewpoint));
    const std::array poses = {Pose{*angle_a, unpack<dvec2>(shift_a)},
                              Pose{*angle_b, unpack<dvec2>(same_shift ? shift_a : shift_b)}};
    std::array<LayerPlace, 2> places;
    for (int i = 0; i < 2; ++i) {
      const Camera view = in_vessel_frame(camera, unpack<Seating>(seating), poses[i]);
      places[i] =
          trace_to_layer(rig.wall, view.eye, ray_through(view, pixels[i]), glm::distance(view.eye, crossings[i]),
                         {swelling.mm(below, above), *thickness_mm - rig.wall.thickness_mm});
    }
    const dvec2 miss =
        weight * dvec2(wrap_angle(places[1].angle - places[0].angle), places[1].outer_y_mm - places[0].outer_y_mm);
    residuals[0] = miss.x;
    residuals[1] = miss.y;
    return true;
  }
};

struct EdgeCost {
  const Rig& rig;
  Swelling swelling;
  EdgeSighting edge;
  double radius_mm, angle, weight;  // `angle` is the frame's

  bool operator()(const double* viewpoint, const double* seating, const double* shift, const double* below,
                  const double* above, double* residual) const {
    const Camera view = in_vessel_frame(camera_of(rig.lens, unpack<Viewpoint>(viewpoint)), unpack<Seating>(seating),
                                        {angle, unpack<dvec2>(shift)});
    const dvec3 point = revolve({radius_mm + swelling.mm(below, above), edge.y_mm}, edge.angle);
    *residual = weight * glm::dot(project(view, point) - edge.pixel, edge.normal);
    return true;
  }
};

/// Any one residual of a few unknowns.
struct Belief {
  std::function<double(const double*, const double*, const double*)> miss;

  bool operator()(const double* a, double* residual) const { return (*this)(a, nullptr, nullptr, residual); }
  bool operator()(const double* a, const double* b, double* residual) const { return (*this)(a, b, nullptr, residual); }
  bool operator()(const double* a, const double* b, const double* c, double* residual) const {
    *residual = miss(a, b, c);
    return true;
  }
};

template <int Residuals, int... Sizes, class Cost>
ceres::CostFunction* differentiate(const Cost& cost) {
  return new ceres::NumericDiffCostFunction<Cost, ceres::FORWARD, Residuals, Sizes...>(new Cost(cost));
}

/// The symmetric square root of a matrix with no negative eigenvalue.
glm::dmat2 square_root(const glm::dmat2& m) {
  const double root = std::sqrt(std::max(glm::determinant(m), 0.0));
  return (m + glm::dmat2(root)) / std::sqrt(m[0][0] + m[1][1] + 2 * root + 1e-12);
}

class Adjustment {
 public:
  explicit Adjustment(Rig& rig)
      : rig_(rig), thickness_mm_(rig.wall.thickness_mm), swellings_mm_(rig.wall.outer.controls_mm.size()) {
    for (double& swelling_mm : swellings_mm_) problem_.AddParameterBlock(&swelling_mm, 1);
    problem_.AddParameterBlock(&thickness_mm_, 1);
    problem_.AddParameterBlock(block(unused_shift_), 2);
    problem_.SetParameterBlockConstant(block(unused_shift_));
  }

  void add_matches(const std::vector<Match>& matches) {
    std::vector<double> misses;
    for (const Match& match : matches)
      misses.push_back(glm::length(square_root(match.patch.firmness) * match.patch.shift));
    match_px_ = std::max(median(misses), 0.05);
    for (const Match& match : matches) {
      PassRig& pass = rig_.passes[match.pass];
      const std::array shifts = {shift_of(pass, match.keys[0]), shift_of(pass, match.keys[1])};
      MatchCost cost{
          rig_,
          Swelling(rig_.wall.outer, match.place.outer_y_mm),
          {},
          {},
          square_root(match.patch.firmness) * glm::dmat2(1 / match.per_px.x, 0, 0, 1 / match.per_px.y) / match_px_,
          shifts[0] == shifts[1]};
      for (int i = 0; i < 2; ++i) {
        const Camera camera = frame_camera(rig_, match.pass, pass.poses[match.keys[i]]);
        cost.crossings[i] = crossing_towards(rig_.wall, i == 0 ? match.place : match.second_place(), camera.eye).point;
        cost.pixels[i] = project(camera, cost.crossings[i]);
      }
      match_blocks_.push_back(problem_.add_costly(
          differentiate<2, 6, 4, 1, 1, 1, 2, 2, 1, 1>(cost), new ceres::CauchyLoss(2),
          {block(rig_.viewpoint), block(pass.seating), &thickness_mm_, &pass.poses[match.keys[0]].angle,
           &pass.poses[match.keys[1]].angle, shifts[0], cost.same_shift ? block(unused_shift_) : shifts[1],
           &swellings_mm_[cost.swelling.control], &swellings_mm_[cost.swelling.control + 1]}));
    }
  }

  void add_edges(const std::vector<EdgeSighting>& edges) {
    for (const EdgeSighting& edge : edges) {
      PassRig& pass = rig_.passes[edge.pass];
      const EdgeCost cost{rig_,
                          Swelling(rig_.wall.outer, edge.y_mm),
                          edge,
                          rig_.wall.outer.at(edge.y_mm).radius_mm,
                          pass.poses[edge.key].angle,
                          edge.strength / kEdgePx};
      edge_blocks_.push_back(
          problem_.add_costly(differentiate<1, 6, 4, 2, 1, 1>(cost), new ceres::CauchyLoss(2),
                              {block(rig_.viewpoint), block(pass.seating), shift_of(pass, edge.key),
                               &swellings_mm_[cost.swelling.control], &swellings_mm_[cost.swelling.control + 1]}));
    }
  }

  /// Holds the viewpoint to what is given, and loosely to where it is.
  void believe_viewpoint(const Givens& givens, bool has_edges) {
    const auto believe = [&](const auto& value_of, double expected, double deviation,
                             ceres::LossFunction* loss = nullptr) {
      const Belief belief{[=](const double* view, const double*, const double*) {
        return (std::invoke(value_of, unpack<Viewpoint>(view)) - expected) / deviation;
      }};
      problem_.AddResidualBlock(differentiate<1, 6>(belief), loss, block(rig_.viewpoint));
    };
    const Viewpoint now = rig_.viewpoint;
    const double px_mm = 1 / now.px_per_mm(), firm = radians(0.002), slack = has_edges ? 1 : 1e-4;
    believe(&Viewpoint::log_px_per_mm, now.log_px_per_mm, 0.002 * slack);
    believe(&Viewpoint::aim_y_mm, now.aim_y_mm, px_mm * slack);
    believe(&Viewpoint::log_focal_px, now.log_focal_px, 0.05);
    if (givens.focal_px) {
      believe(&Viewpoint::log_focal_px, std::log(givens.focal_px->value), givens.focal_is_rough ? 0.003 : 2e-5,
              givens.focal_is_rough ? new ceres::CauchyLoss(5) : nullptr);
    }
    believe(&Viewpoint::pitch, givens.pitch ? givens.pitch->value : now.pitch, givens.pitch ? firm : radians(5.0));
    believe(&Viewpoint::roll, givens.roll ? givens.roll->value : now.roll, givens.roll ? 10 * firm : radians(0.2));
    believe(&Viewpoint::aim_x_mm, givens.yaw ? std::tan(givens.yaw->value) * now.distance_mm() : now.aim_x_mm, px_mm);
    if (!has_edges) return;  // lengths mean nothing until the ends are found
    if (givens.distance_mm)
      believe(&Viewpoint::distance_mm, givens.distance_mm->value, 1e-3 * givens.distance_mm->value,
              new ceres::CauchyLoss(5));
    if (givens.camera_height_mm)
      believe(&Viewpoint::height_mm, givens.camera_height_mm->value, 0.5, new ceres::CauchyLoss(5));
  }

  void believe_passes(bool has_edges) {
    const double px_mm = 1 / rig_.viewpoint.px_per_mm();
    for (PassRig& pass : rig_.passes) {
      for (int i = 0; i < 4; ++i)
        keep_near<4>(block(pass.seating), i,
                     (i < 2 ? px_mm : px_mm / rig_.wall.outer.height_mm) * (has_edges ? 1 : 0.02));
      for (const int key : pass.bumps) {
        for (int i = 0; i < 2; ++i) keep_near<2>(block(pass.poses[key].shift_px), i, 1);
      }
      // Where the pattern says nothing, a step stays as it is.
      for (size_t key = 1; key < pass.poses.size(); ++key) {
        const double step = pass.poses[key].angle - pass.poses[key - 1].angle;
        const Belief belief{
            [step](const double* a, const double* b, const double*) { return (*b - *a - step) / radians(0.3); }};
        problem_.AddResidualBlock(differentiate<1, 1, 1>(belief), nullptr, &pass.poses[key - 1].angle,
                                  &pass.poses[key].angle);
        if (key == 1 || pass.angles_known) problem_.SetParameterBlockConstant(&pass.poses[key - 1].angle);
      }
      if (pass.angles_known) problem_.SetParameterBlockConstant(&pass.poses.back().angle);
    }
    problem_.SetParameterBlockConstant(block(rig_.passes[0].poses[0].shift_px));
  }

  void believe_wall(bool thickness_known, bool profile_known) {
    const double px_mm = 1 / rig_.viewpoint.px_per_mm(), radius_mm = rig_.wall.outer.max_radius_mm();
    keep_near<1>(&thickness_mm_, 0, 0.05 * radius_mm);
    if (thickness_known) problem_.SetParameterBlockConstant(&thickness_mm_);
    const std::vector<double>& c = rig_.wall.outer.controls_mm;
    for (size_t i = 0; i < c.size(); ++i) {
      keep_near<1>(&swellings_mm_[i], 0, 3 * px_mm);
      if (profile_known) problem_.SetParameterBlockConstant(&swellings_mm_[i]);
      if (i < 2 || i + 2 >= c.size()) continue;
      const double bend = c[i - 1] - 2 * c[i] + c[i + 1], deviation = 0.6 * px_mm;
      const Belief belief{
          [=](const double* a, const double* b, const double* d) { return (bend + *a - 2 * *b + *d) / deviation; }};
      problem_.AddResidualBlock(differentiate<1, 1, 1, 1>(belief), nullptr, &swellings_mm_[i - 1], &swellings_mm_[i],
                                &swellings_mm_[i + 1]);
    }
  }

  FitQuality solve() {
    FLAGS_minloglevel = google::GLOG_FATAL;
    ceres::Solver::Options options;
    options.linear_solver_type = ceres::SPARSE_NORMAL_CHOLESKY;
    options.sparse_linear_algebra_library_type = ceres::EIGEN_SPARSE;  // SuiteSparse would ignore --threads
    options.max_num_iterations = 10;
    options.function_tolerance = 4e-3;
    options.initial_trust_region_radius = 1e6;
    options.logging_type = ceres::SILENT;
    ceres::Solver::Summary summary;
    ceres::Solve(options, &problem_, &summary);

    FitQuality quality = deviations();
    quality.match_px = match_px_ * median_miss(match_blocks_);
    quality.edge_px = kEdgePx * median_miss(edge_blocks_);
    rig_.wall.thickness_mm = thickness_mm_;
    std::vector<double>& c = rig_.wall.outer.controls_mm;
    if (!problem_.IsParameterBlockConstant(&swellings_mm_[1])) {
      for (size_t i = 1; i + 1 < c.size(); ++i) c[i] += swellings_mm_[i];
      c.front() = 2 * c[1] - c[2];
      c.back() = 2 * c[c.size() - 2] - c[c.size() - 3];
    }
    for (PassRig& pass : rig_.passes) {
      for (int key = 0; key < std::ssize(pass.poses); ++key)
        pass.poses[key].shift_px = unpack<dvec2>(shift_of(pass, key));
    }
    return quality;
  }

 private:
  static constexpr double kEdgePx = 0.25;

  /// Frames between two bumps share the shift of the first of them.
  static double* shift_of(PassRig& pass, int key) {
    return block(pass.poses[*(std::upper_bound(pass.bumps.begin(), pass.bumps.end(), key) - 1)].shift_px);
  }

  template <int Size>
  void keep_near(double* values, int index, double deviation) {
    const Belief belief{[=, now = values[index]](const double* x, const double*, const double*) {
      return (x[index] - now) / deviation;
    }};
    problem_.AddResidualBlock(differentiate<1, Size>(belief), nullptr, values);
  }

  double median_miss(const std::vector<ceres::ResidualBlockId>& blocks) {
    return std::sqrt(2 * median(problem_.costs_of(blocks)));
  }

  FitQuality deviations() {
    ceres::Problem::EvaluateOptions options;
    problem_.GetParameterBlocks(&options.parameter_blocks);
    std::erase_if(options.parameter_blocks, [&](double* values) { return problem_.IsParameterBlockConstant(values); });
    ceres::CRSMatrix jacobian;
    if (edge_blocks_.empty() || !problem_.Evaluate(options, nullptr, nullptr, nullptr, &jacobian)) return {};
    cv::Mat1d normal = cv::Mat1d::zeros(jacobian.num_cols, jacobian.num_cols);
    for (int row = 0; row < jacobian.num_rows; ++row) {
      for (int i = jacobian.rows[row]; i < jacobian.rows[row + 1]; ++i) {
        for (int j = jacobian.rows[row]; j < jacobian.rows[row + 1]; ++j)
          normal(jacobian.cols[i], jacobian.cols[j]) += jacobian.values[i] * jacobian.values[j];
      }
    }
    const cv::Mat1d covariance = normal.inv(cv::DECOMP_CHOLESKY);
    std::map<const double*, double> deviation;
    int column = 0;
    for (const double* values : options.parameter_blocks) {
      for (int i = 0; i < problem_.ParameterBlockSize(values); ++i, ++column)
        deviation[values + i] = std::sqrt(covariance(column, column));
    }
    FitQuality quality;
    for (int i = 0; i < 6; ++i) block(quality.viewpoint)[i] = deviation[block(rig_.viewpoint) + i];
    quality.wall_mm = deviation[&thickness_mm_];
    quality.radius_mm = deviation[&swellings_mm_[swellings_mm_.size() / 2]];
    quality.seat_mm = deviation[block(rig_.passes[0].seating)];
    quality.angle = deviation[&rig_.passes[0].poses[rig_.passes[0].poses.size() / 2].angle];
    return quality;
  }

  Rig& rig_;
  ParallelProblem problem_;
  double thickness_mm_, match_px_ = 0;
  std::vector<double> swellings_mm_;
  dvec2 unused_shift_{0};
  std::vector<ceres::ResidualBlockId> match_blocks_, edge_blocks_;
};

}  // namespace

FitQuality adjust_rig(Rig& rig, const Givens& givens, const std::vector<Match>& matches,
                      const std::vector<EdgeSighting>& edges, bool wall_known) {
  Adjustment adjustment(rig);
  adjustment.add_matches(matches);
  adjustment.add_edges(edges);
  adjustment.believe_viewpoint(givens, !edges.empty());
  adjustment.believe_passes(!edges.empty());
  adjustment.believe_wall(wall_known, edges.empty() || givens.profile);
  return adjustment.solve();
}

}  // namespace milkink
