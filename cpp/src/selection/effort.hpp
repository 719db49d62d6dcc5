#pragma once

#include <algorithm>

#include "planish/types.hpp"

namespace planish::detail {

/// How hard a search looks, in numbers of scores.
///
/// This decides which value is chosen, so it follows from the size of the problem alone. Estimates
/// of time, and the processor's number of lanes, only decide how the scores are shared out.
struct Effort {
  /// The first grid is made denser, and wider, if that takes no more values than this.
  double dense_grid = 0;
  /// The most values that are added to that grid, in splitting its intervals.
  Index refinements = 64;
  /// The most parabolic steps that pin the minimum down at the end.
  int polishing_steps = 0;

  /// For passes of `size` row fits that each score `values` candidates. A row fit is the work of
  /// one local polynomial on one predictor. Small problems have ragged scores, and can afford a
  /// close look; large ones have smooth scores, and need none.
  static Effort for_passes(double size, Index values = 1) {
    constexpr double kGridRowFits = 48'000;
    constexpr double kRefinementRowFits = 8e6;
    constexpr double kPolishingRowFits = 80'000;
    constexpr double kOverheadOfPass = 40;
    constexpr double kFewestPasses = 40;
    constexpr double kMostPasses = 1500;
    constexpr double kMostSteps = 5;  // Each doubles the digits.
    const double passes = std::clamp(kRefinementRowFits / size, kFewestPasses, kMostPasses);
    return {.dense_grid = kGridRowFits / (size + kOverheadOfPass) * static_cast<double>(values),
            .refinements = static_cast<Index>(passes) * values,
            .polishing_steps = static_cast<int>(std::min(kMostSteps, kPolishingRowFits / size))};
  }
};

}  // namespace planish::detail
