#pragma once

#include "selection/criteria.hpp"
#include "support/workers.hpp"

namespace planish::detail {

/// A subsample of an axis is this many evenly spread runs of sites, each of this length.
inline constexpr Index kSubsampleRuns = 512;
inline constexpr Index kSubsampleRunLength = 64;

/// Whether estimates from a subsample save time, and rest on enough rows that have score weight.
inline bool is_worth_subsampling(Index sites, const Scoring& scoring) {
  constexpr double kFewestEffectiveRows = 1000;
  const double share = kSubsampleRuns * kSubsampleRunLength / static_cast<double>(sites);
  return share <= 1.0 / 3 && share * scoring.effective_rows() >= kFewestEffectiveRows;
}

/// Adds up task(begin, end) over ranges of at most `grain` sites: all, or those of the subsample.
template <class Task>
ErrorSums sum_site_ranges(Index sites, bool subsample, Index grain, double nanoseconds,
                          Workers& workers, const Task& task) {
  if (!subsample) return workers.sum_ranges(sites, grain, nanoseconds, ErrorSums{}, task);
  return workers.sum_ranges(
      kSubsampleRuns, 1, nanoseconds * kSubsampleRunLength, ErrorSums{}, [&](Index run, Index) {
        const Index begin = (sites - kSubsampleRunLength) * run / (kSubsampleRuns - 1);
        return task(begin, begin + kSubsampleRunLength);
      });
}

}  // namespace planish::detail
