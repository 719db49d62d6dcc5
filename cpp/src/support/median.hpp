#pragma once

#include <optional>

#include "support/workers.hpp"

namespace planish::detail {

/// The median of at least one value: the mean of the middle two if their number is even.
double median(const double* values, Index size, Workers& workers);

/// A value near the bulk of the values even if one of them is wild. Taking it off before summing
/// keeps a large level from costing digits.
inline double typical_level(const double* values, Index size) {
  const auto [low, high] = std::minmax(values[0], values[size - 1]);
  return std::clamp(values[size / 2], low, high);
}

/// The median size of the steps between neighbours that differ, from a sample of them.
std::optional<double> typical_step(const double* values, Index size);

}  // namespace planish::detail
