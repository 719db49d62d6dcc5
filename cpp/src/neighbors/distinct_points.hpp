#pragma once

#include "neighbors/row_order.hpp"

namespace planish::detail {

/// Groups equal rows of a matrix. The sites' order follows from their coordinates alone.
class DistinctPoints : public RowOrder {
 public:
  DistinctPoints(const Eigen::MatrixXd& points, Workers& workers);

  /// One row a site, for the sites 0, `stride`, 2 `stride`, ..., and then `padding` rows of zeros.
  [[nodiscard]] Eigen::MatrixXd pick(const Eigen::MatrixXd& points, Index stride, Workers& workers,
                                     Index padding = 0) const;
};

}  // namespace planish::detail
