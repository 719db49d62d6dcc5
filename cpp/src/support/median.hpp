#pragma once

#include <optional>

#include "support/workers.hpp"

namespace planish::detail {

/// The median of at least one value: the mean of the middle two if their number is even.
double median(const double* values, Index size, Workers& workers);

/// The median size of the steps between neighbours that differ, from a sample of them.
std::optional<double> typical_step(const double* values, Index size);

}  // namespace planish::detail
