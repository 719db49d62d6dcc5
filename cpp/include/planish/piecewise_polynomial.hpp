#pragma once

#include "planish/types.hpp"

namespace planish {

/// From breaks[i] on, the curve is the sum over k of coefficients(i, k) * (x - breaks[i])^k.
/// The last piece is a straight line, and so is the curve before the first break.
struct PiecewisePolynomial {
  Eigen::VectorXd breaks;
  Eigen::MatrixXd coefficients;
};

}  // namespace planish
