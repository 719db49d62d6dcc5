#pragma once

#include <array>
#include <vector>

#include "planish/types.hpp"

// The interpolated surface, after Cleveland, Devlin and Grosse (1988). Within a cell, a quantity is
//
//     f(x) = sum over the vertices v of   f(v)  L_v1(x_1) ... L_vp(x_p),
//
// where the L are the cubic Lagrange polynomials through four even nodes.
//
//     o--o--o--o-----o-----o-----o
//     o  o  o  o                 |      Cells are halved where the blend misses exact fits,
//     o  o  o  o     o     o     o      and share their vertices.
//     o--o--o--o                 |

namespace planish::detail {

/// Cells on which a local fit is interpolated by cubics through exact fits at 4^p vertices each.
class Mesh {
 public:
  static constexpr Index kMostPredictors = 4;

  /// One a column.
  [[nodiscard]] const Eigen::MatrixXd& vertices() const { return vertices_; }
  [[nodiscard]] Eigen::MatrixXd values() const { return fits_.topRows(1); }

  /// Blends quantities that have a column a vertex. Returns false where an exact fit is needed.
  bool blend(const double* query, const MatrixView& at_vertices, double* out) const;

 private:
  friend class MeshBuilder;
  using Corner = std::array<double, kMostPredictors>;

  static constexpr Index kNodes = 4;  ///< The vertices of a cell along each axis
  /// A cell reaches this share of its sides beyond them.
  static constexpr double kSlack = 1e-6;

  struct Cell {
    Corner low{};
    Corner high{};
    Index axis = 0;
    double cut = 0;
    Index left = 0;                 ///< The right half follows it; zero if the cell is not split.
    std::vector<Index> vertices{};  ///< Empty if it is split, or left to exact fits

    [[nodiscard]] Eigen::Array4d sides() const {
      return Eigen::Array4d(high.data()) - Eigen::Array4d(low.data());
    }
  };

  explicit Mesh(Index dimension)
      : dimension_(dimension),
        per_cell_(Index{1} << (2 * dimension)),
        cells_(1),
        vertices_(dimension, 0) {}

  /// A point's coordinates along the cells' axes.
  [[nodiscard]] Corner turned(const double* point) const;
  void blend_in(const Cell& cell, const Corner& point, const MatrixView& at_vertices,
                double* out) const;

  Index dimension_;
  Index per_cell_;
  Eigen::MatrixXd axes_;  ///< One a column
  std::vector<Cell> cells_;
  Eigen::MatrixXd vertices_;
  Eigen::MatrixXd fits_;  ///< The value and the logarithm of the unit leverage at each vertex
};

}  // namespace planish::detail
