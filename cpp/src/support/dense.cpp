#include "support/dense.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Jacobi>
#include <Eigen/QR>
#include <numeric>

#include "support/lanes.hpp"

namespace planish::detail {
namespace {

constexpr Index kTile = 192;
/// Rough cost of a multiply-add in a matrix product.
constexpr double kProductNanoseconds = 0.05;

/// Takes v c' + c v' off a symmetric matrix's `column`, from its diagonal down, and adds that
/// column's part in the product with `factor` to `product`.
void update_and_multiply(double* column, Index count, const double* v, const double* c,
                         const double* factor, double* product) {
  const double v0 = v[0];
  const double c0 = c[0];
  const double factor0 = factor[0];
  column[0] -= 2 * v0 * c0;
  double along = column[0] * factor0;
  Lanes lanes_along = 0.0;
  Index i = 1;
  for (; i + kLanes <= count; i += kLanes) {
    const Lanes value = Lanes::load(column + i) - c0 * Lanes::load(v + i) - v0 * Lanes::load(c + i);
    value.store(column + i);
    lanes_along += value * Lanes::load(factor + i);
    (Lanes::load(product + i) + factor0 * value).store(product + i);
  }
  for (; i < count; ++i) {
    column[i] -= c0 * v[i] + v0 * c[i];
    along += column[i] * factor[i];
    product[i] += factor0 * column[i];
  }
  product[0] += along + sum(lanes_along);
}

}  // namespace

bool cholesky_in_place(Eigen::MatrixXd& matrix, Workers& workers) {
  const Index size = matrix.rows();
  for (Index first = 0; first < size; first += kTile) {
    const Index width = std::min(kTile, size - first);
    const Index next = first + width;
    Eigen::Ref<Eigen::MatrixXd> corner = matrix.block(first, first, width, width);
    if (Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>>(corner).info() != Eigen::Success) return false;
    const auto panel = [&](Index begin, Index end) {
      return matrix.block(next + begin, first, end - begin, width);
    };
    workers.for_ranges(size - next, kTile, kProductNanoseconds * kTile * kTile,
                       [&](Index begin, Index end) {
                         solve_lower_transposed_on_right(corner, panel(begin, end));
                       });
    const double cost = kProductNanoseconds * static_cast<double>(kTile * (size - next));
    workers.for_ranges(size - next, kTile, cost, [&](Index begin, Index end) {
      const auto columns = panel(begin, end);
      matrix.block(next + begin, next + begin, end - begin, end - begin)
          .selfadjointView<Eigen::Lower>()
          .rankUpdate(columns, -1);
      matrix.block(next + end, next + begin, size - next - end, end - begin).noalias() -=
          panel(end, size - next) * columns.transpose();
    });
  }
  return true;
}

void solve_lower(const MatrixView& lower, Eigen::Ref<Eigen::MatrixXd> columns, Workers& workers) {
  for (Index first = 0, size = lower.rows(); first < size; first += kTile) {
    if (first > 0) workers.checkpoint();
    const Index width = std::min(kTile, size - first);
    const Index rest = size - first - width;
    lower.block(first, first, width, width)
        .triangularView<Eigen::Lower>()
        .solveInPlace(columns.middleRows(first, width));
    columns.bottomRows(rest).noalias() -=
        lower.block(first + width, first, rest, width) * columns.middleRows(first, width);
  }
}

void solve_lower_transposed(const MatrixView& lower, Eigen::Ref<Eigen::MatrixXd> columns,
                            Workers& workers) {
  for (Index end = lower.rows(); end > 0; end -= kTile) {
    const Index rest = lower.rows() - end;
    if (rest > 0) workers.checkpoint();
    const Index width = std::min(kTile, end);
    auto part = columns.middleRows(end - width, width);
    part.noalias() -=
        lower.block(end, end - width, rest, width).transpose() * columns.bottomRows(rest);
    lower.block(end - width, end - width, width, width)
        .transpose()
        .triangularView<Eigen::Upper>()
        .solveInPlace(part);
  }
}

void solve_lower_transposed_on_right(const MatrixView& lower,
                                     const Eigen::Ref<Eigen::MatrixXd>& rows) {
  lower.transpose().triangularView<Eigen::Upper>().solveInPlace<Eigen::OnTheRight>(rows);
}

void add_gram(Eigen::MatrixXd& sum, const Eigen::MatrixXd& rows) {
  sum.selfadjointView<Eigen::Lower>().rankUpdate(rows.transpose());
}

Eigen::VectorXd inverse_diagonal(const Eigen::MatrixXd& lower, Workers& workers) {
  const Index size = lower.rows();
  Eigen::VectorXd diagonal(size);
  workers.for_ranges(
      size, 64, kProductNanoseconds * static_cast<double>(size * size) / 4,
      [&](Index begin, Index end) {
        Eigen::MatrixXd columns = Eigen::MatrixXd::Identity(size - begin, end - begin);
        solve_lower(lower.bottomRightCorner(size - begin, size - begin), columns, workers);
        diagonal.segment(begin, end - begin) = columns.colwise().squaredNorm();
      });
  return diagonal;
}

void reflect_in(Eigen::MatrixXd& upper, const Eigen::MatrixXd& rows, Workers& workers) {
  constexpr Index kPanel = 96;
  const Index size = upper.cols();
  Eigen::MatrixXd stacked(std::min(kPanel, size) + rows.rows(), size);
  stacked.bottomRows(rows.rows()) = rows;
  // A panel's reflections leave the later rows of the triangle alone.
  for (Index first = 0; first < size; first += kPanel) {
    workers.checkpoint();
    const Index width = std::min(kPanel, size - first);
    auto done = upper.block(first, first, width, size - first);
    auto active = stacked.bottomRightCorner(width + rows.rows(), size - first);
    active.topRows(width) = done;
    Eigen::Ref<Eigen::MatrixXd> panel = active.leftCols(width);
    const Eigen::HouseholderQR<Eigen::Ref<Eigen::MatrixXd>> in_place(panel);
    workers.for_ranges(size - first - width, kTile,
                       2 * kProductNanoseconds * static_cast<double>(panel.size()),
                       [&](Index begin, Index end) {
                         active.middleCols(width + begin, end - begin)
                             .applyOnTheLeft(in_place.householderQ().transpose());
                       });
    done = active.topRows(width).triangularView<Eigen::Upper>();
  }
}

Eigen::MatrixXd product(const MatrixView& left, const MatrixView& right, Workers& workers) {
  constexpr Index kColumnsInTask = 96;
  Eigen::MatrixXd result(left.rows(), right.cols());
  workers.for_ranges(right.cols(), kColumnsInTask,
                     kProductNanoseconds * static_cast<double>(left.size()),
                     [&](Index begin, Index end) {
                       result.middleCols(begin, end - begin).noalias() =
                           left * right.middleCols(begin, end - begin);
                     });
  return result;
}

// Implicit QR steps with Wilkinson's shift on the tridiagonal form (Golub and Van Loan, section
// 8.3). Eigen's solver does the same, but cannot be interrupted.
SymmetricEigen symmetric_eigen(const Eigen::MatrixXd& matrix, Workers& workers) {
  constexpr Index kMostStepsAValue = 30;
  constexpr double kRounding = std::numeric_limits<double>::epsilon();
  if (matrix.size() == 0) return {};
  const double scale = std::max(matrix.cwiseAbs().maxCoeff(), std::numeric_limits<double>::min());
  auto [vectors, diagonal, below] = Tridiagonal(matrix / scale, workers);
  const auto is_split = [&d = diagonal, &e = below](Index i) {
    return !(std::abs(e[i]) > kRounding * (std::abs(d[i]) + std::abs(d[i + 1]) + 1e-100));
  };
  Index last = matrix.rows() - 1;
  for (Index step = 0; step < kMostStepsAValue * matrix.rows(); ++step) {
    while (last > 0 && is_split(last - 1)) --last;
    if (last == 0) break;
    if (last > 100) workers.checkpoint();
    Index first = last - 1;
    while (first > 0 && !is_split(first - 1)) --first;
    const double half = (diagonal[last - 1] - diagonal[last]) / 2;
    const double corner = below[last - 1];
    const double shift =
        diagonal[last] - corner * (corner / (half + std::copysign(std::hypot(half, corner), half)));
    double kept = diagonal[first] - shift;
    double bulge = below[first];
    for (Index k = first; k < last; ++k) {
      Eigen::JacobiRotation<double> turn;
      double length = 0;
      turn.makeGivens(kept, bulge, &length);
      if (k > first) below[k - 1] = length;
      const double c = turn.c();
      const double s = turn.s();
      const double moved = s * (s * (diagonal[k] - diagonal[k + 1]) + 2 * c * below[k]);
      kept = c * s * (diagonal[k] - diagonal[k + 1]) + (c - s) * (c + s) * below[k];
      below[k] = kept;
      diagonal[k] -= moved;
      diagonal[k + 1] += moved;
      if (k + 1 < last) {
        bulge = -s * below[k + 1];
        below[k + 1] *= c;
      }
      vectors.applyOnTheRight(k, k + 1, turn);
    }
  }
  std::vector<Index> order(matrix.rows());
  std::iota(order.begin(), order.end(), 0);
  if (!diagonal.hasNaN())
    std::ranges::sort(order, {}, [&d = diagonal](Index i) { return std::pair(d[i], i); });
  return {scale * diagonal(order), vectors(Eigen::indexing::all, order)};
}

Tridiagonal::Tridiagonal(Eigen::MatrixXd matrix, Workers& workers)
    : below(Eigen::VectorXd::Zero(matrix.rows())) {
  const Index size = matrix.rows();
  Eigen::VectorXd scales = Eigen::VectorXd::Zero(size);
  // Each reflection changes the trailing matrix by -(v c' + c v'). That waits for the pass which
  // multiplies the matrix by the next reflector, so the matrix is read once a step.
  Eigen::VectorXd last_reflector = Eigen::VectorXd::Zero(size);
  Eigen::VectorXd last_change = Eigen::VectorXd::Zero(size);
  Eigen::VectorXd reflector(size);
  Eigen::VectorXd change(size);
  for (Index i = 0; i < size; ++i) {
    if (i % 16 == 15) workers.checkpoint();
    const Index rest = size - i - 1;
    matrix.col(i).tail(rest + 1) -= last_change[i] * last_reflector.tail(rest + 1) +
                                    last_reflector[i] * last_change.tail(rest + 1);
    if (rest == 0) break;
    auto column = matrix.col(i).tail(rest);
    column.makeHouseholderInPlace(scales[i], below[i]);
    column[0] = 1;
    reflector.tail(rest) = column;
    change.setZero();
    for (Index j = i + 1; j < size; ++j)
      update_and_multiply(&matrix(j, j), size - j, &last_reflector[j], &last_change[j],
                          &reflector[j], &change[j]);
    change *= scales[i];
    change.tail(rest) -= 0.5 * scales[i] * change.tail(rest).dot(column) * column;
    last_reflector.swap(reflector);
    last_change.swap(change);
  }
  diagonal = matrix.diagonal();
  q = Eigen::MatrixXd::Identity(size, size);
  // A reflection leaves the columns before its own alone.
  workers.for_ranges(
      size, 128, kProductNanoseconds * static_cast<double>(size * size),
      [&](Index begin, Index end) {
        q.middleCols(begin, end - begin)
            .applyOnTheLeft(
                Eigen::householderSequence(matrix, scales).setLength(end - 1).setShift(1));
      });
}

}  // namespace planish::detail
