#pragma once

#include <optional>
#include <span>

#include "neighbors/distance_filter.hpp"
#include "neighbors/scaling.hpp"

namespace planish::detail {

/// Finds the nearest rows of several queries in one walk of the tree, so that nearby queries share
/// its boxes and scan each leaf while it is in the cache.
class NearestSearch {
 public:
  static constexpr Index kGroup = DistanceFilter::kQueries;

  struct Found {
    double squared_distance;
    Index site;
  };

  NearestSearch(const PointTree& tree, const Scaling& scaling, Index rows_wanted);

  /// Searches for up to `kGroup` sites of `queries`.
  void search(const PointTree& queries, std::span<const Index> sites);

  /// Nearest first: at least the wanted rows, and all that tie with the last of them.
  [[nodiscard]] std::span<const Found> found(Index query) const {
    return {lists_[query].data(), static_cast<std::size_t>(sizes_[query])};
  }
  [[nodiscard]] const double* point(Index query) const {
    return &points_[query * tree_.dimension()];
  }

 private:
  using PerQuery = std::array<double, kGroup>;

  [[nodiscard]] PerQuery box_distances(Index node) const;
  void visit(Index node, const PerQuery& distances);
  void scan_leaf(Index begin, Index end, std::span<const int> queries);
  void scan(Index begin, Index end, Index query);
  void sort(Index query);
  bool tighten(Index query);

  const PointTree& tree_;
  const Scaling& scaling_;
  Index wanted_;
  double guess_;
  std::optional<DistanceFilter> filter_;
  std::vector<double> points_;     ///< A row a query
  std::vector<PerQuery> columns_;  ///< The same, transposed
  PerQuery limits_;                ///< Squared; negative for a query that is not searching
  std::array<std::vector<Found>, kGroup> lists_;
  std::array<Index, kGroup> sizes_;
  std::array<Index, kGroup> crowded_at_;
};

}  // namespace planish::detail
