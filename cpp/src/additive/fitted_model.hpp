#pragma once

#include "additive/noise_sizes.hpp"

namespace planish::detail {

/// All that a fitted additive model keeps.
struct AdditiveFit {
  Index columns;  ///< Those of X
  Layout layout;
  Loss loss;
  Eigen::VectorXd coefficients;
  Covariance covariance;
  /// The inverse of the penalised normal equations; empty where the covariance is a multiple of it
  Eigen::MatrixXd inverse;
  NoiseSizes sizes;
  Eigen::VectorXd new_level_variances;  ///< For each term that is a random effect
  /// Predictions of a quantile are rounded to this, so that one which rests on tied y equals them.
  double resolution;
  AdditiveSummary summary;
  std::vector<TermSummary> terms;
};

}  // namespace planish::detail
