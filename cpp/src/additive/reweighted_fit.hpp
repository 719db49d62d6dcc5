#pragma once

#include "additive/coordinates.hpp"
#include "additive/noise_sizes.hpp"

// Iteratively reweighted least squares. Each round makes one pass over the rows, chooses the lams
// for the quadratic that results, and steps to its minimum under any shapes.
//
// A Gaussian fit needs one round. For the other families, the lams that the rounds settle at
// maximise Laplace's approximation to the restricted likelihood, as those of mgcv's `gam` do.

namespace planish::detail {

/// One layout on one set of rows. It is never moved, since its parts view each other.
struct AdditiveProblem {
  AdditiveProblem(std::vector<TermBasis> bases, const Observations& observations, const Loss& loss,
                  Workers& workers);
  AdditiveProblem(const AdditiveProblem&) = delete;
  AdditiveProblem& operator=(const AdditiveProblem&) = delete;

  /// The sum of the terms and the offset at some rows.
  [[nodiscard]] Eigen::ArrayXd links(const Observations& some, const Eigen::VectorXd& coefficients,
                                     Workers& workers) const;

  const Observations& rows;
  Layout layout;
  ModelMatrix matrix;
  Coordinates coordinates;
};

struct ReweightedFit {
  Loss loss;                  ///< With the theta or the softness that was found
  NormalEquations equations;  ///< Those of the last pass
  Eigen::VectorXd start;      ///< The coefficients at that pass
  Eigen::ArrayXd lams;
  Eigen::VectorXd coefficients;
  Eigen::MatrixXd doubt{};  ///< As in `RemlChoice`
  double dispersion = 1;    ///< What the search assumed, unless the loss is quadratic
  NoiseSizes sizes{};       ///< Those that a quantile's softness follows
  bool converged = true;

  /// The solution of the last pass's quadratic at the present lams.
  [[nodiscard]] PenalizedSolution solve(const AdditiveProblem& problem, Workers& workers) const;
  /// Takes a solution, or the nearest coefficients to it that have the shapes.
  void adopt(const AdditiveProblem& problem, const PenalizedSolution& solution, Workers& workers);
};

/// The best constant for the sum of the terms, and its deviance.
struct NullFit {
  double intercept;
  double deviance;
};
NullFit fit_intercept(const Observations& rows, const Loss& loss, Workers& workers);

/// With `allows_overdispersion`, counts that vary more than their family says are smoothed more.
ReweightedFit fit_reweighted(const AdditiveProblem& problem, const Loss& loss, double intercept,
                             bool allows_overdispersion, Workers& workers);

}  // namespace planish::detail
