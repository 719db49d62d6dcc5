#include "planish/spline.hpp"

#include "models/sample.hpp"
#include "spline/lam_choice.hpp"
#include "spline/natural_spline.hpp"
#include "spline/penalized_spline.hpp"

namespace planish {

using namespace detail;

Spline::Spline(std::shared_ptr<const Sample> sample, ChosenSpline chosen)
    : Model(std::move(sample), std::move(chosen.smoother), std::move(chosen.selection)),
      lam_(chosen.lam) {}

PiecewisePolynomial Spline::pieces() const {
  return dynamic_cast<const SplineSmoother&>(smoother()).pieces();
}

SmoothingSpline SmoothingSpline::fit(const Design& x, const VectorView& y,
                                     const SmoothingSplineOptions& options, Weights weights,
                                     const Execution& execution) {
  Workers workers(execution);
  const auto sample = std::make_shared<const Sample>(x, y, std::move(weights), workers);
  const Rows rows = sample->rows();
  check_spline(rows, options.lam, options.df);
  const auto factory = natural_splines(sample->design().axis(workers), rows, workers);
  return {sample,
          choose_spline(*factory, options.lam, options.df, options.criterion, rows, workers)};
}

PenalizedSpline PenalizedSpline::fit(const Design& x, const VectorView& y,
                                     const PenalizedSplineOptions& options, Weights weights,
                                     const Execution& execution) {
  constexpr Index kMostBasis = 10'000;
  Workers workers(execution);
  const auto sample = std::make_shared<const Sample>(x, y, std::move(weights), workers);
  const Rows rows = sample->rows();
  check_spline(rows, options.lam, options.df);
  require_between("degree", options.degree, 1, 5);
  require_between("penalty_order", options.penalty_order, 1, 4);
  require_between("n_basis", options.n_basis, std::max(options.degree, options.penalty_order) + 1,
                  kMostBasis);
  const auto axis = [&design = sample->design()](Workers& some) { return design.axis(some); };
  const auto factory = penalized_splines({rows.x, options.n_basis, options.degree},
                                         options.penalty_order, rows, axis, workers);
  return {sample,
          choose_spline(*factory, options.lam, options.df, options.criterion, rows, workers)};
}

}  // namespace planish
