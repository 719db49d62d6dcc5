#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace planish::detail {

/// How far two distances near `distance` from a point of size `x` may differ and still be a tie.
///
/// That is a few units in the last place of the coordinates. A shifted grid carries the rounding
/// of its `largest` coordinate even near zero, so that counts too, up to a negligible share.
inline double tie_tolerance(double x, double distance, double largest) {
  constexpr double kUlps = 2.5 * std::numeric_limits<double>::epsilon();
  return std::max(kUlps * (std::abs(x) + distance), std::min(kUlps * largest, 1e-9 * distance));
}

}  // namespace planish::detail
