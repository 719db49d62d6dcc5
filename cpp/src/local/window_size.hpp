#pragma once

#include <algorithm>
#include <cmath>

#include "neighbors/sites.hpp"

namespace planish::detail {

/// How the kernel's width h follows from a query: the one difference between LOESS and kernel
/// regression.
struct WindowSize {
  double bandwidth = 0;  ///< A fixed h, used if `neighbors` is zero
  Index neighbors = 0;   ///< h is the distance to this nearest row, times `stretch`.
  double stretch = 1;

  static WindowSize of_span(double span, Index rows) {
    // Wider than this, every weight is one to the last digit.
    constexpr double kWidestSpan = 1e36;
    const double count = std::floor(std::min(span, 1.0) * static_cast<double>(rows) + 1e-7);
    return {.neighbors = std::clamp<Index>(static_cast<Index>(count), 2, rows),
            .stretch = std::sqrt(std::clamp(span, 1.0, kWidestSpan))};
  }

  /// `extent` is the size of the data. Past these bounds the fit no longer changes, and powers of
  /// distance / h would leave the range of doubles.
  static WindowSize of_bandwidth(double bandwidth, double extent) {
    return {.bandwidth =
                extent > 0 ? std::clamp(bandwidth, 1e-40 * extent, 1e18 * extent) : bandwidth};
  }

  bool operator==(const WindowSize&) const = default;

  [[nodiscard]] WindowSize widened(Index times, Index rows) const {
    return {.neighbors = std::min(rows, times * neighbors), .stretch = stretch};
  }
};

/// With no row inside a window, the nearest rows get a width this many times their distance, at
/// which every kernel weighs them equally.
inline constexpr double kFlatWidth = 1e12;

/// Gaussian weights underflow below exp(-kLargestCutoff).
inline constexpr double kLargestCutoff = 700;

/// How far the logarithm of a Gaussian weight must fall before its row cannot matter, however large
/// that row's y or sample weight is among these.
double gaussian_cutoff(const Sites& sites, int degree, Workers& workers);

}  // namespace planish::detail
