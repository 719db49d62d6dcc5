#pragma once

#include <algorithm>

#include "penalized/banded_qr.hpp"

namespace planish::detail {

/// B-splines on evenly spaced knots, of which the inner ones run from the least x to the greatest.
class BSplineBasis {
 public:
  /// An interval, and the position in it: from 0 to 1 within the data.
  struct Place {
    Index interval;
    double t;
  };

  BSplineBasis(const MatrixView& x, Index size, int degree);

  [[nodiscard]] Index size() const { return intervals_ + degree_; }
  [[nodiscard]] int degree() const { return degree_; }
  [[nodiscard]] Index intervals() const { return intervals_; }
  [[nodiscard]] double knot(Index i) const {
    return i == intervals_ ? high_ : low_ + static_cast<double>(i) / per_unit_;
  }
  /// The number of intervals in one unit of x.
  [[nodiscard]] double per_unit() const { return per_unit_; }

  [[nodiscard]] Place locate(double x) const {
    const double position =
        x == high_ && low_ < high_ ? static_cast<double>(intervals_) : (x - low_) * per_unit_;
    const auto interval =
        static_cast<Index>(std::clamp(position, 0.0, static_cast<double>(intervals_ - 1)));
    return {interval, position - static_cast<double>(interval)};
  }

  /// The ascending coefficients in t of the j-th B-spline that is not zero on an interval.
  [[nodiscard]] const double* polynomial(int j) const { return polynomials_[j].data(); }

 private:
  int degree_;
  Index intervals_;
  double low_;
  double high_;
  double per_unit_;
  std::array<std::array<double, kMostBand>, kMostBand> polynomials_{};
};

}  // namespace planish::detail
