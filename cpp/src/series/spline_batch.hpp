#pragma once

#include "neighbors/sorted_axis.hpp"

namespace planish::detail {

/// Beyond this, the filters' states for all rows would leave the cache.
inline constexpr Index kMostBatchRows = 8192;

/// The smoothing spline of many series at one lam, a series a lane. A missing y is a row of weight
/// zero. Returns the series that it left alone, because they have a huge value or too few.
std::vector<Index> smooth_in_lanes(const SortedAxis& axis, const SeriesView& y,
                                   const double* weights, double lam, Eigen::MatrixXd& fitted,
                                   Workers& workers);

}  // namespace planish::detail
