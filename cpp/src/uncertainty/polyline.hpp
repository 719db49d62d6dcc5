#pragma once

#include "neighbors/ranks.hpp"

namespace planish::detail {

/// Straight lines between points of ascending x, and level beyond them.
struct Polyline {
  Eigen::ArrayXd x;
  Eigen::ArrayXd y;

  static Polyline constant(double value) {
    return {Eigen::ArrayXd::Zero(1), Eigen::ArrayXd::Constant(1, value)};
  }

  /// Calls visit(i, point) with the last point that is not right of at[i], or the first.
  template <class Visit>
  void for_points_before(const double* at, Index begin, Index end, const Visit& visit) const {
    std::array<int, 128> points;
    for (; begin < end; begin += std::ssize(points)) {
      const Index count = std::min(std::ssize(points), end - begin);
      last_not_above(x.data(), x.size(), at + begin, count, points.data());
      for (Index i = 0; i < count; ++i) visit(begin + i, points[i]);
    }
  }
  [[nodiscard]] double after(Index point, double at) const {
    if (at <= x[point] || point + 1 == x.size()) return y[point];
    return y[point] + (at - x[point]) / (x[point + 1] - x[point]) * (y[point + 1] - y[point]);
  }
  [[nodiscard]] double operator()(double at) const {
    int point = 0;
    last_not_above(x.data(), x.size(), &at, 1, &point);
    return after(point, at);
  }
};

}  // namespace planish::detail
