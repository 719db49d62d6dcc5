#pragma once

#include "local/local_smoother.hpp"

namespace planish::detail {

/// Which rows a search scores.
enum class Scored : std::uint8_t {
  all,
  subsample_first,  ///< On large data a subsample finds the basins. All rows decide.
  subsample_only,
};

/// The local smoothers of one data set at every reach, which share all work that no reach changes.
struct LocalFamily {
  std::function<std::shared_ptr<const LocalSmoother>(const Reach&)> make;
  double nanoseconds;  ///< Rough cost of one fit at every row
  Scored scored;
  Index sites;
  double extent;                    ///< The size of the data
  std::function<double()> spacing;  ///< A typical distance between neighbouring sites

  /// `rows` and `workers` must outlive the result, but only `rows` the smoothers.
  static LocalFamily of(const Rows& rows, const LocalSpec& spec, bool scale, Workers& workers);

  /// Whether single sites that enter a compact window leave visible kinks in the score.
  [[nodiscard]] bool has_few_sites() const { return sites < 20'000; }

  /// Chooses among the smoothers whose reach is reach_of(value).
  [[nodiscard]] Selection select(const Smoothing& smoothing, SearchSpace space,
                                 const std::function<Reach(double)>& reach_of,
                                 const Scoring& scoring, Workers& workers) const;
};

}  // namespace planish::detail
