#pragma once

#include "planish/types.hpp"

namespace planish::detail {

/// Straight lines between points of ascending x, and level beyond them.
struct Polyline {
  Eigen::ArrayXd x;
  Eigen::ArrayXd y;

  static Polyline constant(double value) {
    return {Eigen::ArrayXd::Zero(1), Eigen::ArrayXd::Constant(1, value)};
  }

  /// The last point that is not right of `at`, or the first. It has no branches to mispredict.
  [[nodiscard]] Index point_before(double at) const {
    Index point = 0;
    for (Index left = x.size(); left > 1; left -= left / 2)
      point += x[point + left / 2] <= at ? left / 2 : 0;
    return point;
  }
  [[nodiscard]] double after(Index point, double at) const {
    if (at <= x[point] || point + 1 == x.size()) return y[point];
    return y[point] + (at - x[point]) / (x[point + 1] - x[point]) * (y[point + 1] - y[point]);
  }
  [[nodiscard]] double operator()(double at) const { return after(point_before(at), at); }
};

}  // namespace planish::detail
