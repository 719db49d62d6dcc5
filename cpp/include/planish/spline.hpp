#pragma once

#include "planish/model.hpp"
#include "planish/piecewise_polynomial.hpp"

namespace planish {

namespace detail {
struct ChosenSpline;
}  // namespace detail

/// What both splines offer. They take one predictor, and go on as straight lines outside the data.
class PLANISH_API Spline : public Model {
 public:
  /// The penalty's weight in use.
  [[nodiscard]] double lam() const { return lam_; }

  /// The fitted curve.
  [[nodiscard]] PiecewisePolynomial pieces() const;

 protected:
  Spline(std::shared_ptr<const detail::Sample> sample, detail::ChosenSpline chosen);

 private:
  double lam_;
};

struct SmoothingSplineOptions {
  Smoothing lam = automatic;   ///< 0 interpolates, and infinity is the least-squares line.
  std::optional<double> df{};  ///< Degrees of freedom in place of `lam`
  Criterion criterion = Criterion::gcv;
};

/// Minimises sum w (y - f(x))^2 + lam * integral f''^2: the natural cubic spline with a knot at
/// every distinct x.
class PLANISH_API SmoothingSpline : public Spline {
 public:
  static SmoothingSpline fit(const Design& x, const VectorView& y,
                             const SmoothingSplineOptions& options = {}, Weights weights = {},
                             const Execution& execution = {});

 private:
  using Spline::Spline;
};

struct PenalizedSplineOptions {
  Smoothing lam = automatic;   ///< The penalty's weight, from 0 to infinity
  std::optional<double> df{};  ///< Degrees of freedom in place of `lam`
  Index n_basis =
      40;          ///< B-splines: more than both `degree` and `penalty_order`, and at most 10,000
  int degree = 3;  ///< The degree of the B-splines, 1 to 5
  int penalty_order = 2;  ///< The order of the differences, 1 to 4
  Criterion criterion = Criterion::reml;
};

/// B-splines on evenly spaced knots with a difference penalty (Eilers and Marx 1996).
class PLANISH_API PenalizedSpline : public Spline {
 public:
  static PenalizedSpline fit(const Design& x, const VectorView& y,
                             const PenalizedSplineOptions& options = {}, Weights weights = {},
                             const Execution& execution = {});

 private:
  using Spline::Spline;
};

}  // namespace planish
