#include "penalized/dense_solver.hpp"

#include "support/dense.hpp"

namespace planish::detail {

struct DenseSolver::Problem {
  const DenseBasis& basis;
  const Eigen::ArrayXd& y;
  const Eigen::ArrayXd& root_weights;
  const Penalty& penalty;
  double lam;

  /// Weighted rows of the basis, each followed by its y.
  [[nodiscard]] Eigen::MatrixXd equations(Index begin, Index end) const {
    Eigen::MatrixXd rows(end - begin, basis.size() + 1);
    basis.write(begin, rows.leftCols(basis.size()));
    rows.col(basis.size()) = y.segment(begin, end - begin);
    rows.array().colwise() *= root_weights.segment(begin, end - begin);
    return rows;
  }

  /// Folds blocks of equations into a few partial results, which bounds the memory.
  template <class Fold>
  std::vector<Eigen::MatrixXd> fold_blocks(Index block, Workers& workers, const Fold& fold) const {
    constexpr Index kMostParts = 8;
    const Index width = basis.size() + 1;
    const Index grain = block * ceil_div(ceil_div(basis.rows(), block), kMostParts);
    std::vector<Eigen::MatrixXd> parts(ceil_div(basis.rows(), grain));
    const double nanoseconds = basis.nanoseconds() + 0.03 * static_cast<double>(width * width);
    workers.for_ranges(basis.rows(), grain, nanoseconds, [&](Index begin, Index end) {
      parts[begin / grain].setZero(width, width);
      for (Index first = begin; first < end; first += block) {
        workers.checkpoint();
        fold(parts[begin / grain], equations(first, std::min(end, first + block)));
      }
    });
    return parts;
  }
};

DenseSolver::DenseSolver(const DenseBasis& basis, const Eigen::ArrayXd& y,
                         const Eigen::ArrayXd& root_weights, const Penalty& penalty, double lam,
                         Workers& workers) {
  const Problem problem{basis, y, root_weights, penalty, lam};
  if (!reduce_by_products(problem, workers)) reduce_by_reflections(problem, workers);
}

/// The normal equations take a quarter of the time. Returns false if they would lose digits.
bool DenseSolver::reduce_by_products(const Problem& problem, Workers& workers) {
  // Rounding grows by the condition number. The directions that it spoils are those that hardly
  // show in the fit, so the fitted values keep well over the seven digits that this leaves.
  constexpr double kMostConditionNumber = 1e9;
  // The least loss is a difference, and must keep ten digits.
  constexpr double kMostCancellation = 1e6;
  const Index size = problem.basis.size();
  Eigen::MatrixXd products = Eigen::MatrixXd::Zero(size + 1, size + 1);
  for (const Eigen::MatrixXd& part :
       problem.fold_blocks(problem.basis.grain(), workers, add_gram)) {
    workers.checkpoint();
    products += part;
  }
  lower = products.topLeftCorner(size, size);
  for (Index i = problem.penalty.first; i + problem.penalty.order < size; ++i) {
    const std::vector<double> stencil = problem.penalty.stencil(i);
    for (Index a = 0; a < std::ssize(stencil); ++a) {
      for (Index b = 0; b <= a; ++b) lower(i + a, i + b) += problem.lam * stencil[a] * stencil[b];
    }
  }
  const Eigen::VectorXd diagonal = lower.diagonal();
  if (!cholesky_in_place(lower, workers) ||
      !(diagonal.dot(inverse_diagonal(lower, workers)) < kMostConditionNumber))
    return false;
  target = products.row(size).head(size);
  lower.triangularView<Eigen::Lower>().solveInPlace(target);
  least_loss = products(size, size) - target.squaredNorm();
  return least_loss * kMostCancellation >= products(size, size);
}

void DenseSolver::reduce_by_reflections(const Problem& problem, Workers& workers) {
  constexpr Index kBlock = 1024;
  const Index size = problem.basis.size();
  // The penalty's rows are triangular as they stand.
  Eigen::MatrixXd upper = Eigen::MatrixXd::Zero(size + 1, size + 1);
  for (Index i = problem.penalty.first; i + problem.penalty.order < size; ++i) {
    const std::vector<double> stencil = problem.penalty.stencil(i);
    for (Index k = 0; k < std::ssize(stencil); ++k)
      upper(i, i + k) = std::sqrt(problem.lam) * stencil[k];
  }
  const auto add = [&](Eigen::MatrixXd& triangle, const Eigen::MatrixXd& rows) {
    reflect_in(triangle, rows, workers);
  };
  for (const Eigen::MatrixXd& part : problem.fold_blocks(kBlock, workers, add)) add(upper, part);
  lower = upper.topLeftCorner(size, size).transpose();
  target = upper.col(size).head(size);
  least_loss = upper(size, size) * upper(size, size);
}

Eigen::VectorXd DenseSolver::coefficients() const {
  return lower.transpose().triangularView<Eigen::Upper>().solve(target);
}

Eigen::VectorXd DenseSolver::variances(Eigen::MatrixXd basis_rows) const {
  solve_lower_transposed_on_right(lower, basis_rows);
  return basis_rows.rowwise().squaredNorm();
}

}  // namespace planish::detail
