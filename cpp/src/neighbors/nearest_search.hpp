#pragma once

#include <optional>
#include <span>

#include "neighbors/candidates.hpp"
#include "neighbors/distance_filter.hpp"
#include "neighbors/scaling.hpp"

namespace planish::detail {

/// Finds the nearest rows of several queries in one walk of the tree, so that nearby queries share
/// its boxes and scan each leaf while it is in the cache.
class NearestSearch {
 public:
  static constexpr Index kGroup = DistanceFilter::kQueries;

  /// Without `needs_order`, the rows may come in any order where none ties with the last.
  NearestSearch(const PointTree& tree, const Scaling& scaling, Index rows_wanted, bool needs_order);

  /// Searches for up to `kGroup` sites of `queries`.
  void search(const PointTree& queries, std::span<const Index> sites);

  /// At least the wanted rows, and all that tie with the last of them.
  [[nodiscard]] const Candidates& found(Index query) const { return lists_[query]; }
  [[nodiscard]] const double* point(Index query) const {
    return &points_[query * tree_.dimension()];
  }

 private:
  using PerQuery = std::array<double, kGroup>;

  [[nodiscard]] PerQuery box_distances(Index node) const;
  void visit(Index node, const PerQuery& distances);
  /// `queries` has a bit for each that reaches the leaf.
  void scan_leaf(Index begin, Index end, unsigned queries);
  void scan(Index begin, Index end, Index query);
  [[nodiscard]] double past_ties(Index query, double squared_distance) const;
  std::optional<double> cut_unsorted(Index query);
  std::optional<double> cut_sorted(Index query);
  bool tighten(Index query);

  const PointTree& tree_;
  const Scaling& scaling_;
  Index wanted_;
  bool needs_order_;
  double guess_;
  std::optional<DistanceFilter> filter_;
  std::vector<double> points_;     ///< A row a query
  std::vector<PerQuery> columns_;  ///< The same, transposed
  PerQuery limits_;                ///< Squared; negative for a query that is not searching
  std::array<Candidates, kGroup> lists_;
  std::array<Index, kGroup> crowded_at_;
};

}  // namespace planish::detail
