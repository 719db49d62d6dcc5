#pragma once

#include "penalized/normal_equations.hpp"

namespace planish::detail {

/// The coefficients nearest to some others, in the metric of H, for which A b >= 0.
struct Projection {
  Eigen::VectorXd coefficients;
  /// The squares in each row of this are what the constraints that bind take off the diagonal of
  /// the inverse of H.
  Eigen::MatrixXd lost_freedom;
};

/// `constraints` is A', with columns that are independent.
Projection project(const PenalizedSystem& system, const Eigen::VectorXd& free,
                   const Eigen::MatrixXd& constraints, Workers& workers);

}  // namespace planish::detail
