#pragma once

#include "penalized/bspline_reduction.hpp"
#include "spline/spline_smoother.hpp"

namespace planish::detail {

/// B-splines with a difference penalty of this order, at every lam.
std::unique_ptr<SplineFactory> penalized_splines(const BSplineBasis& basis, int order,
                                                 const Rows& rows, AxisSource axis,
                                                 Workers& workers);

}  // namespace planish::detail
