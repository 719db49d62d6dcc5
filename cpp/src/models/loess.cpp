#include "planish/loess.hpp"

#include "local/axis_backend.hpp"
#include "local/space/mesh.hpp"
#include "models/local_models.hpp"

namespace planish {

using namespace detail;

namespace {

/// The terms of a local quadratic grow with the square of the predictors, and soon outrun the rows.
int supported_degree(const Rows& rows) {
  constexpr Index kFewPredictors = 4;
  constexpr Index kRowsForQuadraticTerm = 20;
  constexpr Index kRowsForLinearTerm = 3;
  const auto supports = [&](int degree, Index rows_a_term) {
    const Index terms = term_count(rows.predictors(), degree);
    return terms <= kMostTerms && rows.size() >= rows_a_term * terms;
  };
  if (rows.predictors() <= kFewPredictors || supports(2, kRowsForQuadraticTerm)) return 2;
  return supports(1, kRowsForLinearTerm) ? 1 : 0;
}

void check_loess(const LoessOptions& options, int degree, const Rows& rows) {
  check_degree(degree, rows.predictors());
  check_robust_iterations(options.robust_iterations);
  check_positive("span", options.span);
  require_general(options.criterion);
  check_compact(options.kernel);
  require(options.surface == Surface::exact || rows.predictors() <= Mesh::kMostPredictors,
          "surface", text("'interpolate' with ", rows.predictors()), "'exact' with more than ",
          Mesh::kMostPredictors, " predictors");
  if (!options.neighbors) return;
  check_neighbors(*options.neighbors, rows.size());
  require(options.span.is_fixed(), "span", "a search", "left alone when neighbors is given");
}

/// Searches over the number of neighbours, which counts on past the rows as span times rows.
Selection select_span(const LocalFactory& factory, const LoessOptions& options, int degree,
                      const Rows& rows, Workers& workers) {
  const Scoring scoring = factory.scoring(options.criterion, rows, workers);
  const double unit = options.span.is_automatic() ? scoring.rows() : 1;
  const auto window_of = [&](double value) {
    return WindowSize::of_span(value / unit, rows.size());
  };
  // With few rows, each one that enters the windows shows in the score.
  constexpr double kFewRows = 2000;
  constexpr double kStepForFewRows = 1.1;
  constexpr double kStepForManyRows = 1.5;
  // At this span the kernel is flat to six digits.
  constexpr double kWidestSpan = 1e4;
  const double n = scoring.rows();
  const SearchSpace space{
      .low = std::min(n, static_cast<double>(term_count(rows.predictors(), degree) + 1)),
      .high = 2 * n,
      .step = n < kFewRows ? kStepForFewRows : kStepForManyRows,
      .lower = 2,
      .most = kWidestSpan * n,
      .whole_numbers = true,
      .jagged = factory.has_few_sites()};
  Selection selection = factory.select(options.span, space, window_of, scoring, workers);
  for (double& value : selection.values) value /= unit;
  selection.best_value /= unit;
  return selection;
}

}  // namespace

Loess Loess::fit(const Design& x, const VectorView& y, const LoessOptions& options, Weights weights,
                 const Execution& execution) {
  Workers workers(execution);
  auto sample = std::make_shared<const Sample>(x, y, std::move(weights), workers);
  const Rows rows = sample->rows();
  const int degree = options.degree.value_or(supported_degree(rows));
  check_loess(options, degree, rows);
  const LocalSpec spec{options.kernel, degree, options.robust_iterations,
                       options.surface == Surface::interpolate};
  const auto factory = local_factory(sample->usable(), spec, options.scale, workers);
  std::optional<Selection> selection;
  if (!options.span.is_fixed()) selection = select_span(factory, options, degree, rows, workers);
  const double span =
      options.neighbors ? static_cast<double>(*options.neighbors) / static_cast<double>(rows.size())
                        : value_in_use(options.span, selection);
  Loess model(std::move(sample),
              factory.make(WindowSize::of_span(span, rows.size()), options.span.is_fixed()),
              std::move(selection), options.errors);
  model.span_ = span;
  model.degree_ = degree;
  model.kernel_ = options.kernel;
  return model;
}

std::pair<double, Eigen::VectorXd> Loess::window(double x, const VectorView& points) const {
  const Rows rows = sample().rows();
  require(rows.predictors() == 1, "X", rows.predictors(), "one column to have a window on a line");
  require(std::abs(x) <= kLargestValue, "at", x, "finite");
  const auto& backend = dynamic_cast<const LocalSmoother&>(smoother()).backend();
  return dynamic_cast<const AxisBackend&>(backend).windows().describe(x, kernel_, points);
}

Eigen::VectorXd Loess::robustness_weights() const {
  Eigen::VectorXd weights = smoother().robustness_weights();
  if (weights.size() == 0) weights.setOnes(sample().rows().size());
  return sample().usable().to_input_rows(std::move(weights),
                                         std::numeric_limits<double>::quiet_NaN());
}

}  // namespace planish
