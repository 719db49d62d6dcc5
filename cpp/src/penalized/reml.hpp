#pragma once

#include <optional>

#include "penalized/normal_equations.hpp"

// Chooses several lams together (Wood 2011). Minus twice the restricted log-likelihood is
//
//     (deviance + b' S b) / dispersion  +  log |H|  -  log |S|,       S = sum_j lam_j S_j,
//
// and Newton's method minimises it in the logarithms of the lams. Every S_j is diagonal, so all
// derivatives follow from the one inverse of H.

namespace planish::detail {

/// One lam, and the diagonal that it multiplies.
struct DiagonalPenalty {
  Index term;
  Index first;  ///< The coefficient at which `weights` start
  Eigen::ArrayXd weights;
  std::optional<double> given{};

  template <class Vector>
  [[nodiscard]] auto part_of(Vector& all) const {
    return all.segment(first, weights.size());
  }
};

struct Penalties {
  std::vector<DiagonalPenalty> parts;
  Eigen::ArrayXd prior;  ///< A fixed diagonal besides, which is too weak to count as smoothing

  /// The diagonal of S, without the prior.
  [[nodiscard]] Eigen::ArrayXd at(const Eigen::ArrayXd& lams) const;
  [[nodiscard]] bool is_searched() const;
};

/// A weighted least-squares problem about some coefficients.
struct WorkingProblem {
  const NormalEquations& equations;
  const Penalties& penalties;
  const Eigen::VectorXd& start;
  double rows;
  std::optional<double> dispersion;  ///< Estimated with the lams if unset
  /// The gradient of log |H| in the coefficients, through the working weights; empty for none
  Eigen::VectorXd weight_gradient{};
};

/// The solution at some lams.
struct PenalizedSolution {
  PenalizedSolution(const WorkingProblem& problem, Eigen::ArrayXd chosen, Workers& workers);

  Eigen::ArrayXd lams;
  Eigen::ArrayXd penalty;  ///< Without the prior
  PenalizedSystem system;
  Eigen::VectorXd coefficients;
  double objective;  ///< The deviance plus the penalty
};

/// Where a search starts and how far it may go. A given lam is all three.
struct LamRange {
  LamRange(const NormalEquations& equations, const Penalties& penalties);

  [[nodiscard]] Eigen::ArrayXd clamp(const Eigen::ArrayXd& lams) const {
    return lams.max(least).min(most);
  }

  Eigen::ArrayXd least;
  Eigen::ArrayXd start;
  Eigen::ArrayXd most;
};

struct RemlChoice {
  PenalizedSolution solution;
  /// Columns whose outer products add up to the covariance that doubt about the lams causes
  Eigen::MatrixXd doubt;
};

RemlChoice choose_lams(const WorkingProblem& problem, const Eigen::ArrayXd& from, Workers& workers);

}  // namespace planish::detail
