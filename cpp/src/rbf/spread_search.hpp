#pragma once

#include "rbf/ridge_path.hpp"

namespace planish::detail {

struct SpreadAndRidge {
  double spread;  ///< In the caller's units
  double ridge;
  double level;  ///< Of the score
  std::optional<Selection>
      selection;  ///< Over the spread, or over the ridge if the spread is fixed
};

void check_spread_and_ridge(const Smoothing& spread, const Smoothing& ridge, Criterion criterion);

/// Chooses the spread by the score of its best ridge, which best_ridge(scaled spread) gives.
/// `narrowest` and `widest` are the scaled spreads at which an automatic search starts.
SpreadAndRidge select_spread(const Smoothing& spread, const Smoothing& ridge,
                             const std::function<Selection(double)>& best_ridge,
                             const Scaling& scaling, double narrowest, double widest,
                             double nanoseconds, const Scoring& scoring, Workers& workers);

}  // namespace planish::detail
