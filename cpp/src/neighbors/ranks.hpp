#pragma once

#include "support/lanes.hpp"

namespace planish::detail {

/// The first i from `begin` to `end` with key(i) >= bound, for ascending keys. The cost grows with
/// the logarithm of the distance from `begin`.
template <class Key>
Index first_not_below(const Key& key, Index begin, Index end, double bound) {
  Index step = 1;
  for (; begin + step <= end && key(begin + step - 1) < bound; step *= 2) begin += step;
  for (step /= 2; step > 0; step /= 2) {
    if (begin + step <= end && key(begin + step - 1) < bound) begin += step;
  }
  return begin;
}

inline Index first_not_below(const double* keys, Index begin, Index end, double bound) {
  return first_not_below([keys](Index i) { return keys[i]; }, begin, end, bound);
}

/// For points in any order: the last of `size` ascending keys that is not above each, or the first.
/// All points take each step of the bisection together, so that none waits for its own last one.
inline void last_not_above(const double* keys, Index size, const double* points, Index count,
                           int* places) {
  std::fill_n(places, count, 0);
  for (auto left = static_cast<int>(size); left > 1; left -= left / 2) {
    const int step = left / 2;
    for (Index i = 0; i < count; ++i)
      places[i] += step & -static_cast<int>(keys[places[i] + step] <= points[i]);
  }
}

/// ranks[j] = how many of `size` ascending keys lie below the ascending bounds[j].
///
/// Dense bounds are counted in lanes, since a plain merge mispredicts a branch at every step.
template <class Key>
void merge_ranks(const Key key, Index size, const double* bounds, Index count, Index* ranks) {
  constexpr int kGroup = 8;
  constexpr int kVectors = kGroup / kLanes;
  constexpr int kLookAhead = 16;
  Index rank = 0;
  for (Index j = 0; j < count;) {
    const bool dense = j + kGroup <= count && rank + kLookAhead < size &&
                       key(rank + kLookAhead) >= bounds[j + kGroup / 2];
    if (!dense) {
      ranks[j] = rank = first_not_below(key, rank, size, bounds[j]);
      ++j;
      continue;
    }
    std::array<double, kLookAhead> keys;
    for (int i = 0; i < kLookAhead; ++i) keys[i] = key(rank + i);
    std::array<double, kGroup> below;
    PLANISH_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      const Lanes bound = Lanes::load(bounds + j + v * kLanes);
      std::array<Lanes, 4> counts{-0.0, -0.0, -0.0, -0.0};
      PLANISH_UNROLL
      for (int i = 0; i < kLookAhead; ++i) counts[i % 4] += (Lanes(keys[i]) < bound) & 1.0;
      ((counts[0] + counts[1]) + (counts[2] + counts[3])).store(&below[v * kLanes]);
    }
    for (int k = 0; k < kGroup; ++k) ranks[j + k] = rank + static_cast<Index>(below[k]);
    // Later bounds may lie past the keys that were counted, and get another turn.
    int settled = kGroup;
    while (settled > kGroup / 2 + 1 && below[settled - 1] == kLookAhead) --settled;
    j += settled;
    rank = ranks[j - 1];
  }
}

inline void merge_ranks(const double* keys, Index size, const double* bounds, Index count,
                        Index* ranks) {
  merge_ranks([keys](Index i) { return keys[i]; }, size, bounds, count, ranks);
}

/// For ascending queries: where the run of the `k` nearest of `size` ascending values starts, and
/// the distance to the farthest of them.
inline void nearest_runs(const double* values, Index size, Index k, const double* queries,
                         Index count, Index* start, double* radius) {
  const auto midpoint = [values, k](Index i) { return 0.5 * (values[i] + values[i + k]); };
  merge_ranks(midpoint, size - k, queries, count, start);
  for (Index j = 0; j < count; ++j) {
    radius[j] = std::max(queries[j] - values[start[j]], values[start[j] + k - 1] - queries[j]);
  }
}

}  // namespace planish::detail
