#pragma once

#include "planish/types.hpp"

namespace planish::detail {

/// Whether residuals, in an order that keeps neighbours together, still hold a signal: sums of
/// neighbouring blocks, of some length, resemble each other more than chance allows. A basis that
/// is far too coarse gains nothing from one doubling, so its score cannot tell this.
inline bool has_missed_signal(Eigen::ArrayXd residuals) {
  constexpr Index kFewestBlocks = 16;
  constexpr double kBeyondChance = 3.5;  // Standard deviations, with a dozen lengths tried
  for (Index size = residuals.size(); size >= kFewestBlocks; size /= 2) {
    const double largest = residuals.head(size).abs().maxCoeff();
    if (largest == 0) return false;
    residuals.head(size) /= largest;
    const auto products = residuals.head(size - 1) * residuals.segment(1, size - 1);
    // Scaled by their own size, the products allow for noise that is uneven or heavy-tailed.
    if (products.sum() > kBeyondChance * std::sqrt(products.square().sum())) return true;
    for (Index i = 0; i < size / 2; ++i) residuals[i] = residuals[2 * i] + residuals[2 * i + 1];
  }
  return false;
}

}  // namespace planish::detail
