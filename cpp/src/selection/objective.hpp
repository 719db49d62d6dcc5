#pragma once

#include <functional>
#include <span>

#include "selection/criteria.hpp"

namespace planish::detail {

/// What a search minimises.
struct Objective {
  /// Scores at most `width` ascending values.
  using Scorer = std::function<void(std::span<const double>, Trial*)>;

  Scorer exact;
  /// Optional and cheap. It finds the basins that `exact` then explores.
  Scorer estimate{};
  // The rest only shares out the work, and changes no result.
  Index width = 1;         ///< How many values one call scores at no extra cost
  double nanoseconds = 0;  ///< Rough cost of one exact call
  /// Whether calls run side by side; if not, each is free to use all the threads.
  bool concurrent = true;
  bool reports_progress = true;  ///< False in a search within a search

  template <class Score>
  static Scorer one_at_a_time(Score score) {
    return [score](std::span<const double> values, Trial* out) { *out = score(values[0]); };
  }
};

}  // namespace planish::detail
