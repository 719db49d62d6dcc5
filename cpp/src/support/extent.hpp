#pragma once

#include <cmath>

#include "support/workers.hpp"

namespace planish::detail {

/// The least and the greatest of some finite values.
struct Extent {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  void operator+=(const Extent& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }
  [[nodiscard]] double range() const { return high - low; }

  static Extent of(const double* values, Index size, Workers& workers) {
    return workers.sum_ranges(size, kRowGrain, 0.4, Extent{}, [values](Index begin, Index end) {
      const auto part = Eigen::ArrayXd::Map(values + begin, end - begin);
      return Extent{part.minCoeff(), part.maxCoeff()};
    });
  }
};

}  // namespace planish::detail
