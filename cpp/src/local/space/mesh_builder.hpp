#pragma once

#include <functional>

#include "local/space/mesh.hpp"
#include "neighbors/point_tree.hpp"

namespace planish::detail {

/// Exact fits at points, one a column: the value, the logarithm of the unit leverage, and the
/// window's width.
using ExactFits = std::function<Eigen::Matrix3Xd(const Eigen::MatrixXd& points)>;

/// Halves each cell until it is no wider than the window and matches exact fits at some of its own
/// rows. One with too few rows to repay its vertices is left to exact fits.
Mesh build_mesh(const PointTree& tree, const ExactFits& fit);

}  // namespace planish::detail
