#pragma once

#include "neighbors/sites.hpp"

namespace planish::detail {

/// The rows outside the stretches where y is all but flat, or a sample of them if there are many.
/// Empty unless such stretches hold enough of the rows to drag the median residual down.
std::vector<Index> active_rows(const RowOrder& order, const double* y, Workers& workers);

}  // namespace planish::detail
