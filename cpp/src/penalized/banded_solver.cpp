#include "penalized/banded_solver.hpp"

#include <cmath>

namespace planish::detail {
namespace {

/// This far from one, lam gives its limit to the last digit.
constexpr double kExtremeLam = 1e60;

}  // namespace

BandedSolver::BandedSolver(BandedQR data, Penalty penalty, double least_weight)
    : data_(std::move(data)), penalty_(std::move(penalty)), differences_(size()) {
  for (Index i = penalty_.first; i + penalty_.order < size(); ++i) {
    if (i > penalty_.first && penalty_.uneven_rows.empty()) {
      differences_[i] = differences_[i - 1];
    } else {
      std::ranges::copy(penalty_.stencil(i), differences_[i].entries.begin());
    }
  }
  // Where the penalty alone fixes some coefficient, rounding costs 1e-16 / sqrt(lam) and the bound
  // costs lam, so the two are balanced.
  constexpr double kLeastLamForGaps = 1e-14;
  constexpr double kRoundingInPivot = 1e-24;
  const bool full_rank = std::ranges::all_of(data_.rows(), [&](const BandRow& row) {
    return row.weight > kRoundingInPivot * least_weight;
  });
  least_lam_ = (full_rank ? 1 / kExtremeLam : kLeastLamForGaps) * least_weight;
}

double BandedSolver::bounded(double lam) const { return std::clamp(lam, least_lam_, kExtremeLam); }

BandedQR BandedSolver::penalized(double lam) const {
  const double weight = bounded(lam);
  BandedQR problem(size(), data_.width());
  for (Index i = 0; i < size(); ++i) {
    problem.add(i, data_.rows()[i]);
    if (i >= penalty_.first && i + penalty_.order < size())
      problem.add(i, {weight, differences_[i].entries});
  }
  return problem;
}

BandedSolution BandedSolver::solve(double lam) const {
  const BandedQR problem = penalized(lam);
  return {problem.solve(), problem.covariance_roots()};
}

RemlParts BandedSolver::reml_parts(double lam) const {
  const BandedQR problem = penalized(lam);
  const auto rank = static_cast<double>(penalty_.rank(size()));
  return {data_.residual() + problem.residual(),
          problem.log_determinant() - rank * std::log(bounded(lam))};
}

double BandedSolver::df(const BandedSolution& solution) const {
  double total = 0;
  for (Index i = 0; i < size(); ++i) {
    const BandRow& row = data_.rows()[i];
    total +=
        row.weight * variance_of(solution.covariance_roots[i], row.entries.data(), data_.width());
  }
  return total;
}

double BandedSolver::residual_squares(const BandedSolution& solution) const {
  double squares = data_.residual();
  for (Index i = 0; i < size(); ++i) {
    const BandRow& row = data_.rows()[i];
    double residual = row.y;
    for (int k = 0; k < kMostBand; ++k) residual -= row.entries[k] * solution.coefficients[i + k];
    squares += row.weight * residual * residual;
  }
  return squares;
}

}  // namespace planish::detail
