#pragma once

#include "support/lanes.hpp"

namespace planish::detail {

/// An analytic function as a Chebyshev series on each of a row of equal cells. A cell whose series
/// has not converged to rounding gives NaN.
class ChebyshevCells {
 public:
  static constexpr int kNodes = 12;

  struct Grid {
    double low;
    double width;
    Index cells;

    /// Ascending: `kNodes` a cell.
    [[nodiscard]] Eigen::VectorXd nodes() const;
  };

  /// `values` has the function at the grid's nodes, or NaN.
  ChebyshevCells(const Grid& grid, const Eigen::VectorXd& values);

  /// NaN also outside the cells.
  void evaluate(const double* x, Index count, double* out) const;

 private:
  static constexpr int kRecord = whole_lanes(kNodes);

  Grid grid_;
  /// A column a cell, between two of NaN
  Eigen::Matrix<double, kRecord, Eigen::Dynamic> coefficients_;
};

}  // namespace planish::detail
