#include "penalized/normal_equations.hpp"

#include "support/check.hpp"
#include "support/dense.hpp"

namespace planish::detail {

Eigen::ArrayXd NormalEquations::diagonal() const {
  Eigen::ArrayXd all(dense() + levels());
  all << gram.diagonal(), level_weights;
  return all;
}

PenalizedSystem::PenalizedSystem(const NormalEquations& equations, const Eigen::ArrayXd& penalty,
                                 Workers& workers, double least_ridge) {
  constexpr double kShareOfLargest = 1e-3;  // For a column that is zero but for rounding
  const Eigen::ArrayXd diagonal = equations.diagonal();
  const Index dense = equations.dense();
  for (int attempt = 0; attempt < 5; ++attempt) {
    const double ridge = least_ridge * std::pow(1000, attempt);
    penalty_ = penalty + ridge * (diagonal + kShareOfLargest * diagonal.maxCoeff());
    level_pivots_ = equations.level_weights.array() + penalty_.tail(equations.levels());
    lower_ = equations.gram;
    lower_.diagonal() += penalty_.head(dense).matrix();
    level_means_ = equations.by_level * level_pivots_.inverse().matrix().asDiagonal();
    if (equations.levels() > 0)
      lower_ -= product(level_means_, equations.by_level.transpose(), workers);
    if (lower_.allFinite() && cholesky_in_place(lower_, workers)) return;
  }
  fail("the fit must stay within the range of doubles, but it overflowed: rescale the data");
}

Eigen::MatrixXd PenalizedSystem::solve(Eigen::MatrixXd columns, Workers& workers) const {
  const Index levels = level_pivots_.size();
  Eigen::MatrixXd dense = columns.topRows(lower_.rows());
  if (levels > 0) dense -= product(level_means_, columns.bottomRows(levels), workers);
  solve_lower(lower_, dense, workers);
  solve_lower_transposed(lower_, dense, workers);
  columns.topRows(lower_.rows()) = dense;
  if (levels == 0) return columns;
  columns.bottomRows(levels).array().colwise() /= level_pivots_;
  columns.bottomRows(levels) -= product(dense.transpose(), level_means_, workers).transpose();
  return columns;
}

double PenalizedSystem::log_determinant() const {
  return 2 * lower_.diagonal().array().log().sum() + level_pivots_.log().sum();
}

Eigen::MatrixXd PenalizedSystem::dense_inverse(Workers& workers) const {
  // The columns of a panel are zero above its first, and the inverse is symmetric, so only the
  // corner from there on takes part.
  constexpr Index kPanel = 24;
  const Index size = lower_.rows();
  Eigen::MatrixXd inverse = Eigen::MatrixXd::Identity(size, size);
  workers.for_ranges(
      size, kPanel, 0.05 * static_cast<double>(size * size), [&](Index begin, Index end) {
        const auto corner = lower_.bottomRightCorner(size - begin, size - begin);
        solve_lower(corner, inverse.block(begin, begin, size - begin, end - begin), workers);
        solve_lower_transposed(corner, inverse.block(begin, begin, size - begin, end - begin),
                               workers);
      });
  return inverse.selfadjointView<Eigen::Lower>();
}

// With C the levels' mean rows and P their pivots, V has -V C beside the dense block, and
// P^-1 + C' V C for the levels.
InverseParts::InverseParts(const PenalizedSystem& system, Workers& workers)
    : dense(system.dense_inverse(workers)), diagonal(system.penalty().size()) {
  diagonal.head(dense.rows()) = dense.diagonal();
  if (system.level_means().cols() > 0) add_levels(system, workers);
  df = 1 - diagonal * system.penalty();
}

void InverseParts::add_levels(const PenalizedSystem& system, Workers& workers) {
  const Eigen::MatrixXd& means = system.level_means();
  const Eigen::MatrixXd beside = product(dense, means, workers);
  const Eigen::ArrayXd own = system.level_pivots().inverse();
  const Eigen::ArrayXd shared = beside.cwiseProduct(means).colwise().sum().transpose();
  diagonal.tail(means.cols()) = own + shared;
  squares_with_levels = beside.rowwise().squaredNorm();
  const Eigen::MatrixXd folded = product(beside, means.transpose(), workers);
  squares_among_levels =
      (own * (own + 2 * shared)).sum() + folded.cwiseProduct(folded.transpose()).sum();
}

}  // namespace planish::detail
