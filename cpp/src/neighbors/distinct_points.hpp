#pragma once

#include "neighbors/row_order.hpp"

namespace planish::detail {

/// Groups equal rows of a matrix. The sites' order follows from their coordinates alone.
class DistinctPoints : public RowOrder {
 public:
  DistinctPoints(const Eigen::MatrixXd& points, Workers& workers);

  /// One row for each of `count` sites, the i-th being site_at(i), and then `padding` rows of
  /// zeros.
  template <class SiteAt>
  [[nodiscard]] Eigen::MatrixXd pick(const Eigen::MatrixXd& points, Index count, Workers& workers,
                                     const SiteAt& site_at, Index padding = 0) const {
    Eigen::MatrixXd picked = new_matrix(count + padding, points.cols());
    picked.bottomRows(padding).setZero();
    for (Index j = 0; j < points.cols(); ++j) {
      workers.for_ranges(count, kRowGrain, 2, [&](Index begin, Index end) {
        for (Index i = begin; i < end; ++i)
          picked(i, j) = points(input_row(first_row(site_at(i))), j);
      });
    }
    return picked;
  }
};

}  // namespace planish::detail
