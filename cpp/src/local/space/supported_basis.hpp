#pragma once

#include <Eigen/Core>

namespace planish::detail {

/// The terms of a polynomial: the constant, the linear, then the quadratic.
constexpr Eigen::Index term_count(Eigen::Index predictors, int degree) {
  if (predictors == 1) return degree + 1;
  return degree == 0 ? 1 : degree == 1 ? 1 + predictors : (predictors + 1) * (predictors + 2) / 2;
}

/// The supported directions of a weighted design with the triangular factor R.
struct SupportedBasis {
  Eigen::MatrixXd coefficients;  ///< A direction a column
  Eigen::MatrixXd images;        ///< R times those, which are orthonormal
};

/// Directions are dropped degree by degree, by singular values, so the order of the predictors does
/// not matter and the constant is never shrunk.
SupportedBasis supported_basis(const Eigen::MatrixXd& r, Eigen::Index predictors);

}  // namespace planish::detail
