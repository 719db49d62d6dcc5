#pragma once

#include "support/workers.hpp"

namespace planish::detail {

/// The median of at least one value: the mean of the middle two if their number is even.
double median(const double* values, Index size, Workers& workers);

}  // namespace planish::detail
