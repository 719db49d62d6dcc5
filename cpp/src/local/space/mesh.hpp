#pragma once

#include <functional>
#include <map>

#include "neighbors/point_tree.hpp"

namespace planish::detail {

/// Cells on which a local fit is interpolated by cubics through exact fits at 4^p vertices each.
///
/// A cell is halved until it is no wider than the window and matches exact fits at some of its own
/// rows. One with too few rows to repay its vertices is left to exact fits. Cells lie along the
/// principal axes of strongly correlated predictors, which keeps their vertices near the data.
class Mesh {
 public:
  static constexpr Index kMostPredictors = 4;

  /// Exact fits at points, one a column: the value, the logarithm of the influence, and the
  /// window's width.
  using Fit = std::function<Eigen::Matrix3Xd(const Eigen::MatrixXd& points)>;

  Mesh(const PointTree& tree, const Fit& fit);

  /// One a column.
  [[nodiscard]] const Eigen::MatrixXd& vertices() const { return vertices_; }
  [[nodiscard]] Eigen::MatrixXd values() const { return fits_.topRows(1); }

  /// Blends quantities that have a column a vertex. Returns false where an exact fit is needed.
  bool blend(const double* point, const MatrixView& at_vertices, double* out) const;

 private:
  using Corner = std::array<double, kMostPredictors>;

  struct Cell {
    Corner low{};
    Corner high{};
    Index axis = 0;
    double cut = 0;
    Index left = 0;                 ///< The right half follows it; zero if the cell is not split.
    std::vector<Index> vertices{};  ///< Empty if it is split, or left to exact fits

    [[nodiscard]] Eigen::Vector4d sides() const {
      return Eigen::Vector4d(high.data()) - Eigen::Vector4d(low.data());
    }
    static Cell around(const std::vector<Corner>& places, const std::vector<Index>& sites);
    void tighten(const Cell& bounds);
  };
  struct Pending;

  /// A point's coordinates along the cells' axes.
  [[nodiscard]] Corner turned(const double* point) const;
  std::vector<Corner> orient(const PointTree& tree, const std::vector<Index>& sites);
  void blend_in(const Cell& cell, const Corner& point, const MatrixView& at_vertices,
                double* out) const;
  void place_vertices(Cell& cell, std::map<Corner, Index>& known,
                      std::vector<Corner>& points) const;
  [[nodiscard]] Index roughest_axis(const Cell& cell, const Eigen::Array2d& tolerance) const;

  Index dimension_;
  Index per_cell_;
  Eigen::MatrixXd axes_;  ///< One a column
  std::vector<Cell> cells_;
  Eigen::MatrixXd vertices_;
  Eigen::MatrixXd fits_;  ///< The value and the logarithm of the influence at each vertex
};

}  // namespace planish::detail
