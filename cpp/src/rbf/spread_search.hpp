#pragma once

#include <map>

#include "rbf/ridge_path.hpp"

namespace planish::detail {

struct SpreadAndRidge {
  double spread;  ///< The spread in the caller's units
  double ridge;
  double log_score;  ///< The logarithm of their score
  /// The search over the spread, or over the ridge if the spread is fixed
  std::optional<Selection> selection;
};

/// Chooses the spread by the score of its best ridge.
struct SpreadSearch {
  std::function<Selection(double scaled_spread)> best_ridge;
  /// The scaled spreads between which an automatic search starts
  double narrowest;
  double widest;
  double nanoseconds;  ///< Rough cost of one spread
  bool subsampled;
  /// The spreads that are scored so far, so that a finer run need not repeat them.
  std::map<double, Selection> known{};

  /// `unit` is the length of a scaled spread of one. Without a `tolerance`, it is as fine as the
  /// rows can tell.
  SpreadAndRidge run(const Smoothing& spread, const Smoothing& ridge, double unit,
                     std::optional<double> tolerance, const Scoring& scoring, Workers& workers);
};

}  // namespace planish::detail
