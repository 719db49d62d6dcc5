#pragma once

#include "support/lazy.hpp"
#include "uncertainty/axis_noise.hpp"
#include "uncertainty/error_model.hpp"

// The errors of any fit on one predictor. A pilot spline, with a posterior variance v, stands in
// for the true curve, so the fit's expected squared error is
//
//     v + (fit - pilot)^2.
//
//             .-.       <- pilot           The second term is averaged over a part of the fit's
//        ____/___\____  <- fit             window, or the band would pinch wherever the two cross.
//     --'   '     '   `--
//
// A trend that is drawn through a season on purpose is not wrong by that season. So where the
// difference is a cycle much shorter than the fit's window, the pilot is smoothed until that is
// gone.

namespace planish::detail {

class AxisErrors final : public AutomaticErrors {
 public:
  /// The fit must outlive this; the rows need not.
  AxisErrors(const Smoother& fit, const std::shared_ptr<const SortedAxis>& axis, const Rows& rows,
             Workers& workers);

  void evaluate(Allowance allowance, const Queries& queries, const Outputs& outputs,
                Workers& workers) const override;
  [[nodiscard]] double dof(bool new_row) const override {
    return new_row ? noise_.row_dof() : noise_.dof(df());
  }
  [[nodiscard]] double df() const override { return std::max(fit_df_, truth_.df); }
  [[nodiscard]] NoiseStructure structure() const override {
    return {noise_.correlation(), noise_.size_varies(), period_};
  }
  [[nodiscard]] double row_variance(const MatrixView& x, Index query) const override {
    return noise_.row_variance(x(query, 0)) + cycle_variance_(x(query, 0));
  }

 private:
  static constexpr int kHighestDerivative = 2;  ///< Of those that the pilot can judge

  /// The fit beside the pilot, at some points.
  struct Comparison {
    Eigen::ArrayXd difference;
    Eigen::ArrayXd fit_variance;
    Eigen::ArrayXd pilot_variance;
  };
  /// The errors of one derivative, on the pilot's grid.
  struct Table {
    Polyline difference;
    Polyline squared_bias;
    Polyline fit_variance;
    Polyline pilot_variance;
  };

  [[nodiscard]] Comparison compare_at(const Eigen::ArrayXd& x, int derivative,
                                      Workers& workers) const;
  void set_cycles_aside(Workers& workers);
  [[nodiscard]] const Table& table(int derivative, Workers& workers) const;
  void find_squared_errors(double weight_of_bias, const Queries& queries, const Outputs& outputs,
                           Workers& workers) const;

  const Smoother& fit_;
  double fit_df_;
  Scoring scoring_;
  Pilot pilot_;
  AxisNoise noise_;
  PilotFit truth_;
  Polyline felt_by_fit_;
  Polyline felt_by_pilot_;
  double period_ = 0;
  Polyline cycle_variance_ = Polyline::constant(0);
  std::array<Lazy<Table>, kHighestDerivative + 1> tables_;
};

}  // namespace planish::detail
