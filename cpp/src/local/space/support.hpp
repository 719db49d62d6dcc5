#pragma once

#include <Eigen/Core>

namespace planish::detail {

/// The terms of a polynomial: the constant, the linear, then the quadratic.
constexpr Eigen::Index term_count(Eigen::Index predictors, int degree) {
  if (predictors == 1) return degree + 1;
  return degree == 0 ? 1 : degree == 1 ? 1 + predictors : (predictors + 1) * (predictors + 2) / 2;
}

/// From the triangular factor R of a weighted design, a matrix T such that the design times T is
/// orthonormal and spans its supported directions.
///
/// Directions are dropped degree by degree, by singular values, so the order of the predictors does
/// not matter and the constant is never shrunk.
Eigen::MatrixXd supported_basis(const Eigen::MatrixXd& r, Eigen::Index predictors);

}  // namespace planish::detail
