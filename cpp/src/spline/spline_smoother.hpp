#pragma once

#include "planish/piecewise_polynomial.hpp"
#include "selection/row_smoother.hpp"

namespace planish::detail {

/// A fitted spline: polynomial pieces that go on as straight lines outside the data.
class SplineSmoother : public RowSmoother {
 public:
  [[nodiscard]] virtual PiecewisePolynomial pieces() const = 0;
};

/// Makes the splines of one data set at every lam, which here is in units of `lam_unit`.
class SplineFactory {
 public:
  SplineFactory() = default;
  SplineFactory(const SplineFactory&) = delete;
  SplineFactory& operator=(const SplineFactory&) = delete;
  virtual ~SplineFactory() = default;

  [[nodiscard]] virtual double lam_unit() const = 0;
  /// The degrees of freedom at an infinite lam and at zero.
  [[nodiscard]] virtual std::pair<double, double> df_limits(Workers& workers) const = 0;
  [[nodiscard]] virtual double df(double lam, Workers& workers) const = 0;
  [[nodiscard]] virtual SearchSpace search_space(Criterion criterion) const = 0;
  [[nodiscard]] virtual Objective objective(const Scoring& scoring, Workers& workers) const = 0;
  [[nodiscard]] virtual std::shared_ptr<const SplineSmoother> fit(double lam,
                                                                  Workers& workers) const = 0;
};

/// A derivative at `t` of the polynomial with these `count` ascending coefficients.
inline double polynomial_at(const double* coefficients, int count, double t, int derivative) {
  double value = 0;
  for (int k = count - 1; k >= derivative; --k) {
    double factor = 1;
    for (int j = 0; j < derivative; ++j) factor *= k - j;
    value = value * t + factor * coefficients[k];
  }
  return value;
}

}  // namespace planish::detail
