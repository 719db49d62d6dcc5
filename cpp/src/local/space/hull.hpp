#pragma once

#include "neighbors/point_tree.hpp"

namespace planish::detail {

/// The distance from a point to the convex hull of the sites: zero inside, and at most `limit`.
double distance_to_hull(const PointTree& tree, const double* point, double limit);

}  // namespace planish::detail
