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
  Spline(std::shared_ptr<const detail::Sample> sample, detail::ChosenSpline chosen, Errors errors);

 private:
  double lam_;
};

struct SmoothingSplineOptions {
  Smoothing lam = automatic;   ///< 0 interpolates, and infinity is the least-squares line.
  std::optional<double> df{};  ///< Degrees of freedom in place of `lam`
  Criterion criterion = Criterion::automatic;
  Errors errors = Errors::automatic;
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
  /// Even B-splines: more than both `degree` and `penalty_order`, and at most 10,000. If unset, a
  /// search for `lam` also fits the number and the knots to the data; otherwise there are 40.
  std::optional<Index> n_basis{};
  int degree = 3;         ///< The degree of the B-splines, 1 to 5
  int penalty_order = 2;  ///< The order of the differences, 1 to 4
  Criterion criterion = Criterion::automatic;
  std::vector<double> knots{};  ///< The `uneven_knots()` of an earlier fit, in place of `n_basis`
  Errors errors = Errors::automatic;
};

/// B-splines with a difference penalty (Eilers and Marx 1996).
class PLANISH_API PenalizedSpline : public Spline {
 public:
  static PenalizedSpline fit(const Design& x, const VectorView& y,
                             const PenalizedSplineOptions& options = {}, Weights weights = {},
                             const Execution& execution = {});

  /// The number of B-splines in use.
  [[nodiscard]] Index n_basis() const { return n_basis_; }
  /// The knots from the least x to the greatest; empty if they are evenly spaced.
  [[nodiscard]] const std::vector<double>& uneven_knots() const { return uneven_knots_; }

 private:
  using Spline::Spline;
  Index n_basis_ = 0;
  std::vector<double> uneven_knots_;
};

}  // namespace planish
