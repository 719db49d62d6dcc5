#include "penalized/sign_constraints.hpp"

#include "support/dense.hpp"

namespace planish::detail {
namespace {

/// The factor of the binding constraints' covariance. Under a stiff penalty they are all but
/// collinear, so it takes the least ridge that it needs.
Eigen::MatrixXd binding_factor(const Eigen::MatrixXd& covariance, const std::vector<Index>& binding,
                               Workers& workers) {
  Eigen::MatrixXd lower;
  for (int attempt = 0; attempt < 6; ++attempt) {
    lower = covariance(binding, binding);
    lower.diagonal() *= 1 + 1e-15 * std::pow(1000, attempt);
    if (cholesky_in_place(lower, workers)) break;
  }
  return lower;
}

/// Adds the last binding constraint to the factor of the others. False if it depends on them.
bool extend_factor(Eigen::MatrixXd& lower, const Eigen::MatrixXd& covariance,
                   const std::vector<Index>& binding, Workers& workers) {
  constexpr double kLeastNewShare = 1e-9;
  const Index size = lower.rows();
  if (size == 0 || size + 1 != std::ssize(binding)) return false;
  Eigen::MatrixXd row = covariance(binding, binding.back());
  solve_lower(lower, row.topRows(size), workers);
  const double left = row(size) - row.topRows(size).squaredNorm();
  if (!(left > kLeastNewShare * row(size))) return false;
  row(size) = std::sqrt(left);
  lower.conservativeResizeLike(Eigen::MatrixXd::Zero(size + 1, size + 1));
  lower.row(size) = row.transpose();
  return true;
}

}  // namespace

// The dual method of Lawson and Hanson (1974): the constraint that is most violated is made to
// bind, and any whose multiplier would turn negative on the way is let go.
Projection project(const PenalizedSystem& system, const Eigen::VectorXd& free,
                   const Eigen::MatrixXd& constraints, Workers& workers) {
  constexpr double kRounding = 1e-13;
  const Index count = constraints.cols();
  const Eigen::VectorXd values = constraints.transpose() * free;
  if ((values.array() >= 0).all()) return {free, Eigen::MatrixXd(free.size(), 0)};
  const Eigen::MatrixXd moves = system.solve(constraints, workers);
  const Eigen::MatrixXd covariance = product(constraints.transpose(), moves, workers);
  const Eigen::ArrayXd deviations = covariance.diagonal().array().abs().sqrt();
  const double tolerance = kRounding * (values.array().abs() / deviations).maxCoeff();

  Eigen::VectorXd multipliers = Eigen::VectorXd::Zero(count);
  std::vector<Index> binding;
  Eigen::MatrixXd lower;
  for (Index round = 0; round < 10 * count; ++round) {
    Eigen::ArrayXd slack = (values + covariance * multipliers).array() / deviations;
    slack(binding).setZero();
    Index worst = 0;
    if (slack.minCoeff(&worst) >= -tolerance) break;
    binding.push_back(worst);
    while (!binding.empty()) {
      workers.checkpoint();
      if (!extend_factor(lower, covariance, binding, workers))
        lower = binding_factor(covariance, binding, workers);
      Eigen::MatrixXd wanted = -values(binding);
      solve_lower(lower, wanted, workers);
      solve_lower_transposed(lower, wanted, workers);
      double share = 1;
      Index released = -1;
      for (Index k = 0; k < wanted.size(); ++k) {
        const double now = multipliers[binding[k]];
        if (wanted(k) >= 0 || now >= share * (now - wanted(k))) continue;
        share = now / (now - wanted(k));
        released = k;
      }
      for (Index k = 0; k < wanted.size(); ++k)
        multipliers[binding[k]] = std::lerp(multipliers[binding[k]], wanted(k), share);
      if (released < 0) break;
      multipliers[binding[released]] = 0;
      binding.erase(binding.begin() + released);
    }
    if (binding.empty() || binding.back() != worst) break;  // Its violation was only rounding.
  }
  Projection result{free + moves * multipliers, moves(Eigen::indexing::all, binding)};
  if (!binding.empty()) solve_lower_transposed_on_right(lower, result.lost_freedom);
  return result;
}

}  // namespace planish::detail
