#include "neighbors/distinct_points.hpp"

#include "support/sort.hpp"

namespace planish::detail {

DistinctPoints::DistinctPoints(const Eigen::MatrixXd& points, Workers& workers) {
  // The sum of the coordinates does not depend on the order of the columns, and rounding it keeps
  // the points of a grid in one order whatever their unit.
  Eigen::VectorXd key = new_vector(points.rows());
  workers.for_ranges(key.size(), kRowGrain, 2, [&](Index begin, Index end) {
    auto part = key.segment(begin, end - begin).setZero();
    for (Index j = 0; j < points.cols(); ++j) part += points.col(j).segment(begin, end - begin);
    part = (part * 1e9).array().round();
  });
  Sorted sorted = sort_values(key.data(), key.size(), workers);
  Index* order = sorted.order.data();
  const auto precedes = [&](Index a, Index b) {
    for (Index column = 0; column < points.cols(); ++column) {
      if (points(a, column) != points(b, column)) return points(a, column) < points(b, column);
    }
    return false;
  };
  Index comparisons = 0;
  const auto interruptibly_precedes = [&](Index a, Index b) {
    if (++comparisons % kRowGrain == 0) workers.checkpoint();
    return precedes(a, b);
  };
  for (Index begin = 0, end = 1; begin < key.size(); begin = end++) {
    while (end < key.size() && sorted.values[end] == sorted.values[begin]) ++end;
    if (!std::is_sorted(order + begin, order + end, interruptibly_precedes))
      std::stable_sort(order + begin, order + end, interruptibly_precedes);
  }
  const auto repeats = [&, order](Index row) {
    return sorted.values[row] == sorted.values[row - 1] && !precedes(order[row - 1], order[row]);
  };
  set_order(std::move(sorted.order), repeats, workers);
}

}  // namespace planish::detail
