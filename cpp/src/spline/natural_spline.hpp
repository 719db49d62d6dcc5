#pragma once

#include "spline/spline_smoother.hpp"

namespace planish::detail {

/// Natural cubic smoothing splines with a knot at every distinct x.
std::unique_ptr<SplineFamily> natural_splines(const Rows& rows, Workers& workers);

}  // namespace planish::detail
