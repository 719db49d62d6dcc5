#pragma once

#include "spline/spline_smoother.hpp"

namespace planish::detail {

/// B-splines on even knots with a difference penalty of this order (Eilers and Marx 1996).
std::unique_ptr<SplineFamily> penalized_splines(const Rows& rows, Index size, int degree, int order,
                                                Workers& workers);

}  // namespace planish::detail
