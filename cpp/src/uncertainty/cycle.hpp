#pragma once

#include <optional>

#include "uncertainty/polyline.hpp"

namespace planish::detail {

/// The period of a cycle that rules the points of a curve and repeats at least `fewest_cycles`
/// times: the first lag at which their autocorrelation, having fallen, is high again. They are
/// averaged in so many even `bins`.
std::optional<double> find_period(const Polyline& curve, Index bins, double fewest_cycles);

}  // namespace planish::detail
