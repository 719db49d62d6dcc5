#pragma once

#include <optional>
#include <span>

#include "neighbors/point_tree.hpp"

namespace planish::detail {

/// Finds balls around one query after another. It is fastest when each query is near the last.
class BallSearch {
 public:
  struct Run {
    Index begin;
    Index end;
  };

  explicit BallSearch(const PointTree& tree) : tree_(tree) {}

  /// The distance from the point to its k-th nearest row.
  double radius(const double* point, Index k);

  /// Runs of sites that hold all within `radius` of the point, and some beyond. Valid until the
  /// next call.
  std::span<const Run> runs(const double* point, double radius);

 private:
  /// A few repeated rows are quicker to list one by one than to count by site.
  [[nodiscard]] bool has_many_ties() const { return tree_.rows() > 8 * tree_.sites(); }
  [[nodiscard]] double squared_bound(const double* point, Index k) const;
  [[nodiscard]] std::pair<double, double> likely_ring(const double* point, Index k) const;
  std::optional<double> find_in_ring(const double* point, Index k, double inner, double outer);
  void collect_ring(Index node, const double* point, double inner, double outer);
  void collect_runs(Index node, const double* point, double squared_radius);

  const PointTree& tree_;
  std::vector<Run> runs_;

  std::vector<double> last_point_;
  Index last_k_ = 0;
  double last_radius_ = 0;

  Index rows_inside_ = 0;
  Index ring_size_ = 0;
  std::vector<double> ring_;  ///< Squared distances
  std::vector<std::pair<double, Index>>
      tied_ring_;  ///< Squared distances, each with its number of rows
};

/// The median distance from a site to the nearest other, from a sample; 1 if there is no other.
double typical_spacing(const PointTree& tree);

}  // namespace planish::detail
