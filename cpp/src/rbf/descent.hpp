#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "support/workers.hpp"

namespace planish::detail {

/// Gives the loss at a point, and sets its gradient.
using DifferentiableLoss =
    std::function<double(const Eigen::VectorXd& point, Eigen::VectorXd& gradient)>;

struct DescentLimits {
  int iterations;
  /// It has converged within this share of `least_loss` if that is known, and otherwise once ten
  /// steps together gain less than this share.
  double tolerance;
  std::optional<double> least_loss{};
};

/// Gradient descent whose steps adapt to the curvature that recent gradients show (L-BFGS), each
/// checked by a line search, so the loss never rises. Plain steps would need millions of iterations
/// on overlapping units. Appends each loss to `curve`, and returns whether it converged.
bool descend(const DifferentiableLoss& loss, Eigen::VectorXd& point, const DescentLimits& limits,
             std::vector<double>& curve, Workers& workers);

}  // namespace planish::detail
