#pragma once

#include <optional>

#include "support/compress.hpp"
#include "support/workers.hpp"

namespace planish::detail {

/// The median of at least one value: the mean of the middle two if their number is even.
double median(const double* values, Index size, Workers& workers);
double median(const double* values, Index size);

/// The value that has `rank` others below it.
double order_statistic(const double* values, Index size, Index rank);

/// Copies the values from `low` to `high` without a branch. Returns how many were below, and how
/// many were copied. `out` needs room for all.
inline std::pair<Index, Index> keep_between(const double* values, Index size, double low,
                                            double high, double* out) {
  Index below = 0;
  Index kept = 0;
  Index i = 0;
  for (; i + kLanes <= size; i += kLanes) {
    const Lanes some = Lanes::load(values + i);
    const unsigned are_below = bits_of(some < low);
    below += count_of(are_below);
    kept += compress(some, bits_of(some <= high) & ~are_below, out + kept);
  }
  for (; i < size; ++i) {
    const double value = values[i];
    out[kept] = value;
    below += static_cast<Index>(value < low);
    kept += static_cast<Index>(value <= high) - static_cast<Index>(value < low);
  }
  return {below, kept};
}

/// A value near the bulk of the values even if one of them is wild. Taking it off before summing
/// keeps a large mean from costing digits.
inline double typical_value(const double* values, Index size) {
  const auto [low, high] = std::minmax(values[0], values[size - 1]);
  return std::clamp(values[size / 2], low, high);
}

/// The median size of the steps between neighbours that differ, from a sample of them.
std::optional<double> typical_step(const double* values, Index size);

}  // namespace planish::detail
