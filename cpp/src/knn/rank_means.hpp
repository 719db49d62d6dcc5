#pragma once

#include "neighbors/sites.hpp"
#include "planish/knn_regression.hpp"

namespace planish::detail {

/// Means of y under linear or quadratic rank weights, on an axis of single rows of one weight. It
/// merges the two sides of a query and keeps only running sums, so it cannot share ranks among
/// ties.
class RankMeans {
 public:
  /// So many queries go side by side, since each step of one waits on the step before.
  static constexpr Index kAbreast = 8;

  RankMeans(const SortedAxis& axis, const double* y);

  /// Takes `kAbreast` queries, each with the first site that is not below it. A mean is NaN where
  /// two of its distances tie.
  void evaluate(RankWeights weights, Index k, const double* queries, const Index* next_sites,
                double* out) const;

 private:
  template <bool IsQuadratic>
  void merge(Index k, const double* queries, const Index* next_sites, double* out) const;

  Buffer<double> x_;  ///< Between two infinite sites, which end a side
  const double* y_;
  double largest_;
  double least_gap_;
};

}  // namespace planish::detail
