#pragma once

#include <vector>

#include "neighbors/sorted_axis.hpp"

namespace planish::detail {

/// Knots for at most this many intervals that follow the sites, from the least x to the greatest.
/// Empty where even knots serve, since none of their intervals would be crowded.
std::vector<double> knots_for(const SortedAxis& axis, Index intervals);

}  // namespace planish::detail
