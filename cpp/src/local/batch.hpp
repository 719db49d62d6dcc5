#pragma once

#include <array>

#include "support/lanes.hpp"

namespace planish::detail {

inline constexpr int kMostDegree = 3;
/// The most queries that are fitted in one go. Their columns then stay in the cache.
inline constexpr Index kBatchSize = 1024;

/// One value a query. The spare lanes let the last group of queries be loaded whole.
template <class T>
using BatchColumn = std::array<T, kBatchSize + kLanes>;

/// Ascending queries on one predictor, with their windows.
struct WindowBatch {
  Index size = 0;
  BatchColumn<double> x;
  BatchColumn<double> h;   ///< The kernel's width
  BatchColumn<Index> lo;   ///< The first site of the window
  BatchColumn<Index> mid;  ///< The first site that is not left of x
  BatchColumn<Index> hi;   ///< One past the last site of the window
};

/// For queries that each leave out a row: what then remains of that row's site.
struct SiteRemainders {
  BatchColumn<double> weight;
  BatchColumn<double> y;
};

/// The local fits at a batch of queries, with any number of predictors.
struct LocalFits {
  BatchColumn<double> value;
  BatchColumn<double> unit_leverage;  ///< The leverage that a row of weight one has at the query
  BatchColumn<double> remoteness;     ///< That leverage times the total weight of the window
  BatchColumn<double> variance;       ///< The sum of squares that the request asked for
  BatchColumn<double> degree;    ///< The degree that the window supports; -1 if it has no weight
  BatchColumn<bool> unweighted;  ///< Whether the fit did without the robustness weights
};

}  // namespace planish::detail
