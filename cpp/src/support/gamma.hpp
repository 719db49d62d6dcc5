#pragma once

#include <cmath>
#include <numbers>

namespace planish::detail {

/// log Gamma(x) for positive x, by Stirling's series. The standard lgamma writes a global, and is
/// not safe in threads.
inline double log_gamma(double x) {
  constexpr double kLarge = 12;
  double product = 1;
  while (x < kLarge) product *= x++;
  const double r = 1 / (x * x);
  const double series =
      (1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r * (1.0 / 1680 - r / 1188)))) / x;
  return (x - 0.5) * std::log(x) - x + series + std::log(std::sqrt(2 * std::numbers::pi) / product);
}

}  // namespace planish::detail
