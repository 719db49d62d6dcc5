#include "local/axis_backend.hpp"
#include "models/local_models.hpp"
#include "planish/loess.hpp"

namespace planish {

using namespace detail;

namespace {

constexpr ArgumentNames kLowessNames{.x = "x", .weights = "weights"};

WindowSize lowess_window(const LowessOptions& options, Index rows) {
  if (!options.neighbors) return WindowSize::of_span(options.span, rows);
  check_neighbors(*options.neighbors, rows);
  return {.neighbors = *options.neighbors};
}

/// Robustness would take every event of a 0/1 outcome, of rare counts or of rainfall for an
/// outlier.
int iterations_for(const Rows& rows) {
  constexpr int kUsualIterations = 3;
  // Fewer values off a flat line are spikes.
  constexpr Index kFewestEvents = 5;
  const auto y = rows.response().array();
  if ((y == 0 || y == 1).all()) return 0;
  const Index at_least_value = (y == y.minCoeff()).count();
  const bool are_events =
      2 * at_least_value > y.size() && y.size() - at_least_value >= kFewestEvents;
  return are_events ? 0 : kUsualIterations;
}

}  // namespace

Eigen::MatrixXd lowess(const VectorView& x, const SeriesView& y, const LowessOptions& options,
                       const Execution& execution) {
  check_positive("span", options.span);
  check_degree(options.degree, 1);
  if (options.robust_iterations) check_robust_iterations(*options.robust_iterations);
  if (x.size() != y.rows())
    fail("x and y must have the same length; got ", x.size(), " and ", y.rows());
  require(y.cols() > 0, "y", "no columns", "at least one series");
  Workers workers(execution);
  const auto design = std::make_shared<const SharedDesign>(
      Eigen::Map<const Eigen::MatrixXd>(x.data(), x.size(), 1), kLowessNames.x);
  const Weights weights{.sample = options.weights};
  const VectorView at = options.at ? VectorView(*options.at) : x;
  const bool at_gaps = options.at ? check_values("at", at) : design->has_gaps();
  // Sorted now, on all threads, and not by each of the first series.
  if (y.cols() > 1 && x.size() >= kFewestRows && !design->has_gaps())
    static_cast<void>(design->axis(workers));
  const auto smooth = [&](const VectorView& series, double* out) {
    const UsableRows usable(design, series, weights, workers, kLowessNames);
    const WindowSize window = lowess_window(options, usable.rows().size());
    const bool at_rows = !options.at && usable.is_complete();
    LocalSpec spec{
        Kernel::tricube, options.degree,
        options.robust_iterations ? *options.robust_iterations : iterations_for(usable.rows())};
    spec.without_tree = at_rows && spec.robust_iterations == 0 && options.weights.size() == 0 &&
                        window.neighbors > 0 && window.neighbors <= AxisBackend::kMostTaps &&
                        x.size() > kRowGrain && design->axis(workers)->is_even_grid(workers);
    const auto smoother = local_factory(usable, spec, false, workers).make(window, true);
    const auto evaluate = [&](const Queries& queries, const Outputs& outputs) {
      smoother->evaluate(queries, outputs, workers);
    };
    evaluate_anywhere(evaluate, {at, at_rows}, at_gaps, {.value = out});
  };
  Eigen::MatrixXd smoothed = new_matrix(at.size(), y.cols());
  const double cost = AxisBackend::kNanoseconds * static_cast<double>(x.size()) *
                      (1 + options.robust_iterations.value_or(3));
  workers.for_each(y.cols(), cost, [&](Index series) {
    try {
      smooth(y.col(series), smoothed.col(series).data());
    } catch (const InvalidArgument& error) {
      if (y.cols() == 1) throw;
      fail(error.what(), " (column ", series, " of y)");
    }
  });
  return smoothed;
}

}  // namespace planish
