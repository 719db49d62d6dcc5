#pragma once

#include "rbf/network_design.hpp"
#include "uncertainty/error_model.hpp"
#include "uncertainty/noise_profile.hpp"

// The errors of any fit on several predictors. As in `AxisErrors`, a pilot stands in for the true
// surface; here it is a network that smooths a little less than would be best. The variance of its
// residuals is a product of one profile a predictor.

namespace planish::detail {

class SpaceErrors final : public AutomaticErrors {
 public:
  /// The fit must outlive this; the rows need not.
  SpaceErrors(const Smoother& fit, const std::shared_ptr<const NetworkDesign>& design,
              const Rows& rows, Workers& workers);

  void evaluate(Allowance allowance, const Queries& queries, const Outputs& outputs,
                Workers& workers) const override;
  [[nodiscard]] double dof(bool /*new_row*/) const override { return dof_; }
  [[nodiscard]] double df() const override { return df_; }
  [[nodiscard]] NoiseStructure structure() const override {
    return {.size_varies = !sizes_.empty()};
  }
  [[nodiscard]] double row_variance(const MatrixView& x, Index query) const override;

 private:
  /// A predictor along which the noise's size changes.
  struct Size {
    Index predictor;
    Polyline of_row;
    Polyline felt_by_fit;
    Polyline felt_by_pilot;
  };

  void find_sizes(const Eigen::MatrixXd& x, Eigen::ArrayXd squares, double fit_df, double pilot_df,
                  Workers& workers);
  /// As `Smoother::evaluate`, with the variance under the noise that was found.
  void evaluate_under_noise(const Smoother& smoother, Polyline Size::* felt, const Queries& queries,
                            const Outputs& outputs, Workers& workers) const;

  const Smoother& fit_;
  std::unique_ptr<const Smoother> pilot_;
  double copies_;
  double df_ = 1;
  double dof_ = 1;
  double profile_df_ = 1;
  double variance_ = 0;  ///< That of a row of weight one, where all profiles are one
  std::vector<Size> sizes_;
};

}  // namespace planish::detail
