#pragma once

#include <algorithm>

#include "penalized/banded_qr.hpp"
#include "penalized/penalty.hpp"

namespace planish::detail {

/// B-splines whose inner knots run from the least x to the greatest. Beyond those, the knots go on
/// at the width of the last interval.
class BSplineBasis {
 public:
  /// An interval, and the position in it: from 0 to 1 within the data.
  struct Place {
    Index interval;
    double t;
  };

  /// `size` B-splines on evenly spaced knots.
  BSplineBasis(const MatrixView& x, Index size, int degree);
  /// On these ascending inner knots.
  BSplineBasis(std::vector<double> knots, int degree);

  [[nodiscard]] Index size() const { return intervals_ + degree_; }
  [[nodiscard]] int degree() const { return degree_; }
  [[nodiscard]] Index intervals() const { return intervals_; }
  [[nodiscard]] bool is_even() const { return uneven_knots_.empty(); }
  /// Empty if they are even.
  [[nodiscard]] const std::vector<double>& uneven_knots() const { return uneven_knots_; }
  [[nodiscard]] double knot(Index i) const {
    if (!is_even()) return uneven_knots_[i];
    return i == intervals_ ? high_ : low_ + static_cast<double>(i) / per_unit_;
  }
  /// One over the width of an interval.
  [[nodiscard]] double per_unit(Index interval) const {
    return is_even() ? per_unit_ : 1 / (uneven_knots_[interval + 1] - uneven_knots_[interval]);
  }
  /// The range of x in widths of a typical interval, which is the penalty's unit of length.
  [[nodiscard]] double length() const { return (high_ - low_) * per_unit_; }

  [[nodiscard]] Place locate(double x) const {
    if (!is_even()) return search(x);
    const double position =
        x == high_ && low_ < high_ ? static_cast<double>(intervals_) : (x - low_) * per_unit_;
    const auto interval =
        static_cast<Index>(std::clamp(position, 0.0, static_cast<double>(intervals_ - 1)));
    return {interval, position - static_cast<double>(interval)};
  }

  /// The ascending coefficients in t of the j-th B-spline that is not zero on an interval.
  [[nodiscard]] const double* polynomial(Index interval, int j) const {
    return polynomials_[is_even() ? 0 : interval][j].data();
  }

  /// Differences of the coefficients. On uneven knots they are divided ones, weighted to follow the
  /// integral of a squared derivative, so that from order 2 they still leave straight lines free.
  [[nodiscard]] Penalty penalty(int order) const;

 private:
  using Polynomials = std::array<std::array<double, kMostBand>, kMostBand>;

  [[nodiscard]] Place search(double x) const;
  /// The distance from one knot to another, outer ones too.
  [[nodiscard]] double distance(Index from, Index to) const;
  [[nodiscard]] Polynomials polynomials_on(Index interval) const;

  int degree_;
  Index intervals_;
  double low_;
  double high_;
  double per_unit_;  ///< One over the median width of the intervals
  std::vector<double> uneven_knots_;
  std::vector<Polynomials> polynomials_;  ///< For each interval, or one for all if they are even
};

}  // namespace planish::detail
