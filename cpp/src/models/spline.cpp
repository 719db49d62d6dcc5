#include "planish/spline.hpp"

#include "models/option_checks.hpp"
#include "models/sample.hpp"
#include "spline/basis_choice.hpp"
#include "spline/natural_spline.hpp"
#include "spline/penalized_spline.hpp"

namespace planish {

using namespace detail;

namespace {

void check_spline(const Rows& rows, const Smoothing& lam, std::optional<double> df) {
  if (rows.predictors() != 1) {
    fail("X must be one predictor for a spline; got ", rows.predictors(),
         " columns. Loess and RBFNetwork take several");
  }
  check_smoothing("lam", lam, "zero or more", [](double value) { return value >= 0; });
  require(!df || lam.is_automatic(), "lam", "both", "left at 'auto' when df is given");
}

/// Nothing if lam needs no search.
template <class Options>
std::optional<Scoring> spline_scoring(const Options& options, const Scoring::Preference& preference,
                                      const Sample& sample, Workers& workers) {
  if (options.df || options.lam.is_fixed()) return std::nullopt;
  return Scoring(
      options.criterion, preference, sample.rows(),
      [&]() -> const RowOrder& { return *sample.design().axis(workers); }, workers);
}

/// The basis that the options fix.
BSplineBasis given_basis(const PenalizedSplineOptions& options, const Rows& rows) {
  constexpr Index kMostBasis = 10'000;
  const std::vector<double>& knots = options.knots;
  Index size = options.n_basis.value_or(kUsualBasisSize);
  if (!knots.empty()) {
    size = std::ssize(knots) - 1 + options.degree;
  } else if (!options.n_basis && options.df && *options.df > kUsualBasisSize) {
    size = static_cast<Index>(std::min<double>(2 * *options.df, kMostBasis));
  }
  require_between("n_basis", size, std::max(options.degree, options.penalty_order) + 1, kMostBasis);
  if (knots.empty()) return {rows.x, size, options.degree};
  const bool ascend = std::ranges::adjacent_find(knots, std::not_fn(std::less())) == knots.end();
  require(ascend && knots.front() == rows.x.minCoeff() && knots.back() == rows.x.maxCoeff(),
          "knots", "others", "ascending from the least x to the greatest");
  return {knots, options.degree};
}

}  // namespace

Spline::Spline(std::shared_ptr<const Sample> sample, ChosenSpline chosen, Errors errors)
    : Model(std::move(sample), std::move(chosen.smoother), std::move(chosen.selection), errors),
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
  const auto scoring = spline_scoring(options, Scoring::kForSmoothingSplines, *sample, workers);
  return {sample, choose_spline(*factory, options.lam, options.df, scoring, workers),
          options.errors};
}

PenalizedSpline PenalizedSpline::fit(const Design& x, const VectorView& y,
                                     const PenalizedSplineOptions& options, Weights weights,
                                     const Execution& execution) {
  Workers workers(execution);
  const auto sample = std::make_shared<const Sample>(x, y, std::move(weights), workers);
  const Rows rows = sample->rows();
  check_spline(rows, options.lam, options.df);
  require_between("degree", options.degree, 1, 5);
  require_between("penalty_order", options.penalty_order, 1, 4);
  const auto scoring =
      spline_scoring(options, {Criterion::reml, Criterion::gcv, Criterion::reml}, *sample, workers);
  const auto axis = [&design = sample->design()](Workers& some) { return design.axis(some); };
  const auto choose = [&]() -> ChosenBasis {
    if (scoring && options.lam.is_automatic() && !options.n_basis && options.knots.empty())
      return choose_basis(options, axis(workers), rows, *scoring, workers);
    BSplineBasis basis = given_basis(options, rows);
    const auto factory = penalized_splines(basis, options.penalty_order, rows, axis, workers);
    return {std::move(basis), choose_spline(*factory, options.lam, options.df, scoring, workers)};
  };
  ChosenBasis chosen = choose();
  PenalizedSpline model(sample, std::move(chosen.spline), options.errors);
  model.n_basis_ = chosen.basis.size();
  model.uneven_knots_ = chosen.basis.uneven_knots();
  return model;
}

}  // namespace planish
