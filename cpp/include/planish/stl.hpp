#pragma once

#include <optional>
#include <vector>

#include "planish/execution.hpp"
#include "planish/types.hpp"

namespace planish {

/// One season of a decomposition. Windows count values that are not missing, and are odd.
struct Season {
  Index period = 0;  ///< In rows, at least 2
  /// The cycles over which its pattern may change. If unset, 7; or of several, 11, 15, 19 and so
  /// on.
  std::optional<Index> window{};
  bool periodic = false;  ///< Fixes the pattern, in place of a window
};

struct StlOptions {
  std::vector<Season> seasons{};  ///< By ascending period
  /// If unset, the next odd number from 1.5 period / (1 - 1.5 / window)
  std::optional<Index> trend{};
  std::optional<Index> low_pass{};  ///< If unset, the next odd number above the period
  bool robust = false;
};

/// A column a series. The remainder is y less all of these.
struct Decomposition {
  Eigen::MatrixXd trend;
  std::vector<Eigen::MatrixXd> seasonals;  ///< One for each season
  std::vector<Shortfall> shortfalls;       ///< The series with a period of values, or fewer
};

/// Seasonal decomposition by LOESS (Cleveland and others 1990) of evenly spaced series, in which
/// NaN marks a gap. With several seasons it is MSTL (Bandara, Hyndman and Bergmeir 2021).
PLANISH_API Decomposition stl(const SeriesView& y, const StlOptions& options,
                              const Execution& execution = {});

}  // namespace planish
