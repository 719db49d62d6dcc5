#pragma once

#include "neighbors/sorted_axis.hpp"
#include "spline/spline_smoother.hpp"

namespace planish::detail {

/// Natural cubic smoothing splines with a knot at every distinct x.
std::unique_ptr<SplineFactory> natural_splines(std::shared_ptr<const SortedAxis> axis,
                                               const Rows& rows, Workers& workers);

}  // namespace planish::detail
