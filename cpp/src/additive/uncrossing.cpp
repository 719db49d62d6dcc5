#include <numeric>

#include "planish/additive.hpp"

namespace planish {

// Sorting keeps a slope's sign and a period. A curvature's sign survives only the maximum of convex
// curves, or the minimum of concave ones.
Eigen::MatrixXi uncrossed_columns(const MatrixView& predictions, Shape shape) {
  const auto count = static_cast<int>(predictions.cols());
  Eigen::MatrixXi columns(predictions.rows(), count);
  std::vector<int> order(count);
  for (Index i = 0; i < predictions.rows(); ++i) {
    const auto is_below = [&](int a, int b) { return predictions(i, a) < predictions(i, b); };
    std::iota(order.begin(), order.end(), 0);
    if (shape.curvature == 0 && !predictions.row(i).hasNaN()) std::ranges::sort(order, is_below);
    for (int k = 1; shape.curvature > 0 && k < count; ++k)
      order[k] = std::max(order[k], order[k - 1], is_below);
    for (int k = count - 2; shape.curvature < 0 && k >= 0; --k)
      order[k] = std::min(order[k], order[k + 1], is_below);
    columns.row(i) = Eigen::RowVectorXi::Map(order.data(), count);
  }
  return columns;
}

}  // namespace planish
