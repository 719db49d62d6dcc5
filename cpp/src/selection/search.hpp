#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "selection/criteria.hpp"
#include "selection/effort.hpp"
#include "selection/objective.hpp"
#include "support/check.hpp"
#include "support/workers.hpp"

// A global search for the least score, over the logarithms of both the value and the score. Scores
// often have several minima, so a bracketing method would not do.
//
//     log score  \                        .        1. Score a geometric grid.
//                 o     o                o         2. From the bends nearby, bound how far the
//                  \   / \       o-.   /              score could sag within each interval.
//                   `o'   `o   /    `o'            3. Split those that could hide a better score,
//                           \./ <- sag                until none is left.
//                ------------------------ log value
//
// It is branch and bound, with an estimated curvature in the place of a Lipschitz constant (Shubert
// 1972).

namespace planish::detail {

/// Where an automatic search looks. Larger values must smooth more. Deriving the bounds from the
/// data's own scale makes the search independent of units.
struct SearchSpace {
  /// The first grid runs from `low` to `high`, with neighbours at most `step` times apart.
  double low;
  double high;
  double step;
  Effort effort{};
  /// A dense grid starts from here, for rows far closer together than most.
  double lower = low;
  /// While the best score lies at an end and still moves, the grid grows toward these.
  double least = low;
  double most = high;
  bool whole_numbers = false;
  /// The score has kinks or jumps, so a dip may hide between close values.
  bool jagged = false;
  bool with_zero = false;  ///< Zero is a candidate too.
  /// The least gain in the log score that is worth looking for, if not the finest that the rows
  /// can tell.
  std::optional<double> tolerance{};
};

/// Picks the best of the caller's candidates.
Selection choose(std::vector<double> candidates, const Objective& objective, const Scoring& scoring,
                 Workers& workers);

/// Picks among distinct ascending values that were all scored in one pass.
Selection best_of(const std::vector<double>& values, const std::vector<Trial>& trials,
                  bool automatic, const Scoring& scoring, Workers& workers);

/// Finds the global minimum of the score.
Selection search(const SearchSpace& space, const Objective& objective, const Scoring& scoring,
                 Workers& workers);

/// A choice among the caller's candidates, or else a search.
inline Selection select(const Smoothing& smoothing, const SearchSpace& space,
                        const Objective& objective, const Scoring& scoring, Workers& workers) {
  return smoothing.is_automatic() ? search(space, objective, scoring, workers)
                                  : choose(smoothing.values(), objective, scoring, workers);
}

/// Adds the scores of an earlier search to the record of a later one, whose choice stands.
void add_scores(const Selection& earlier, Selection& later);

/// Scores from a subsample alone differ from the true ones by more than this.
inline constexpr double kSubsampleTolerance = 5e-4;

inline void mark_estimated(Selection& selection) {
  selection.exact.assign(selection.exact.size(), false);
}

/// The value that a search chose, or else the fixed one.
inline double value_in_use(const Smoothing& smoothing, const std::optional<Selection>& selection) {
  return selection ? selection->best_value : smoothing.values()[0];
}

}  // namespace planish::detail
