#include "planish/loess.hpp"

#include "local/axis_smoother.hpp"
#include "models/local_checks.hpp"
#include "selection/site_ranges.hpp"

namespace planish {

using namespace detail;

namespace {

void check(const LoessOptions& options, const Rows& rows) {
  check_degree(options.degree, rows.predictors());
  check_robust_iterations(options.robust_iterations);
  check_positive("span", options.span);
  require_general(options.criterion);
  require(is_compact(options.kernel), "kernel", "one without an edge",
          "'tricube', 'epanechnikov', 'biweight', 'triangular' or 'uniform'");
  if (!options.neighbors) return;
  require(*options.neighbors >= 2 && *options.neighbors <= rows.size(), "neighbors",
          *options.neighbors, "from 2 to the number of usable rows, ", rows.size());
  require(options.span.is_fixed(), "span", "a search", "left alone when neighbors is given");
}

/// Searches over the number of neighbours, which counts on past the rows as span times rows.
Selection search_span(const SmootherFactory& make, const LoessOptions& options, const Rows& rows,
                      bool can_subsample, double nanoseconds, Workers& workers) {
  const Scoring scoring(options.criterion, rows);
  const auto objective = [&](const SmootherFactory& factory) {
    return objective_of(factory, scoring, nanoseconds, can_subsample, workers);
  };
  if (!options.span.is_automatic()) {
    return choose(options.span.values(), objective(make), scoring, workers);
  }
  const double n = scoring.rows();
  const SearchSpace space{.low = std::min(n, options.degree + 2.0),
                          .high = 2 * n,
                          .step = n < 2000 ? 1.1 : 1.5,
                          .most = 1e4 * n,
                          .whole_numbers = true,
                          .jagged = true};
  Selection selection =
      search(space, objective([&](double count) { return make(count / n); }), scoring, workers);
  for (double& value : selection.values) value /= n;
  selection.best_value /= n;
  return selection;
}

}  // namespace

Loess Loess::fit(const MatrixView& x, const VectorView& y, const LoessOptions& options,
                 Weights weights, const Execution& execution) {
  auto sample = std::make_shared<const Sample>(x, y, std::move(weights));
  const Rows rows = sample->rows();
  check(options, rows);
  require(rows.predictors() == 1, "X", rows.predictors(), "one column");
  Workers workers(execution);
  const LocalSpec spec{options.kernel, options.degree, options.robust_iterations};
  const auto design = std::make_shared<const AxisDesign>(spec, workers, rows);
  const SmootherFactory make = [&](double span) {
    const Windows windows(*design->data.axis, Reach::of_span(span, rows.size()));
    return std::make_shared<const AxisSmoother>(design, windows, workers);
  };

  const auto n = static_cast<double>(rows.size());
  std::optional<Selection> selection;
  if (!options.span.is_fixed()) {
    const bool can_subsample =
        spec.robust_iterations == 0 && is_worth_subsampling(*design->data.axis);
    selection = search_span(make, options, rows, can_subsample,
                            AxisSmoother::kNanoseconds * n * (1 + spec.robust_iterations), workers);
  }
  double span = selection ? selection->best_value : options.span.values()[0];
  if (options.neighbors) span = static_cast<double>(*options.neighbors) / n;
  Loess model(std::move(sample), make(span), std::move(selection));
  model.span_ = span;
  return model;
}

Eigen::VectorXd Loess::robustness_weights() const {
  return sample().to_input_rows(dynamic_cast<const LocalSmoother&>(smoother()).robustness_weights(),
                                std::numeric_limits<double>::quiet_NaN());
}

}  // namespace planish
