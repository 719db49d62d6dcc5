#pragma once

#include <span>

#include "neighbors/sites.hpp"
#include "planish/knn_regression.hpp"

namespace planish::detail {

/// Means of y under rank weights, on an axis of single rows of one weight. It
/// merges the two sides of a query and keeps only running sums, so it cannot share ranks among
/// ties.
class RankMeans {
 public:
  /// So many queries go side by side, since each step of one waits on the step before.
  static constexpr Index kAbreast = 8;

  /// A row for each k, and a column for each of the queries.
  using Table = Eigen::ArrayXXd;

  RankMeans(const SortedAxis& axis, const double* y);

  /// Takes `kAbreast` queries, each with the first site that is not below it. A mean is NaN where
  /// two of its distances tie.
  void at_queries(RankWeights weights, double k, const double* queries, const Index* next_sites,
                  double* out) const;

  /// For up to `kAbreast` sites and ascending `ks`: each mean less the site's own y. A column
  /// starts with NaN where two distances tie.
  void at_sites(RankWeights weights, std::span<const double> ks, std::span<const Index> sites,
                bool leave_out, Table& out) const;

 private:
  struct Walks;

  /// Writes the means less their origins, with those of one query side by side.
  void merge(RankWeights weights, std::span<const double> ks, const Walks& walks,
             double* out) const;
  template <RankWeights Weights>
  void merge(std::span<const double> ks, Walks walks, double* out) const;

  Buffer<double> x_;  ///< Between two infinite sites, which end a side
  const double* y_;
  double largest_;
  double least_gap_;
};

}  // namespace planish::detail
