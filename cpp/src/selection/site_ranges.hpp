#pragma once

#include "neighbors/row_order.hpp"
#include "selection/criteria.hpp"

namespace planish::detail {

/// A subsample of an axis is this many evenly spread runs of sites, each of this length.
inline constexpr Index kSubsampleRuns = 512;
inline constexpr Index kSubsampleRunLength = 64;

/// Whether a subsample is so much smaller than the whole that estimates from it save time.
inline bool is_worth_subsampling(const RowOrder& order) {
  return order.sites() >= 3 * kSubsampleRuns * kSubsampleRunLength;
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
