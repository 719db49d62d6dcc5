#include "planish/loess.hpp"

#include "local/family.hpp"
#include "local/kernel_shape.hpp"
#include "local/space/mesh.hpp"
#include "models/local_checks.hpp"
#include "support/median.hpp"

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
  require(options.surface == Surface::exact || rows.predictors() <= Mesh::kMostPredictors,
          "surface", text("'interpolate' with ", rows.predictors()), "'exact' with more than ",
          Mesh::kMostPredictors, " predictors");
  if (!options.neighbors) return;
  check_neighbors(*options.neighbors, rows.size());
  require(options.span.is_fixed(), "span", "a search", "left alone when neighbors is given");
}

/// Searches over the number of neighbours, which counts on past the rows as span times rows.
Selection select_span(const LocalFamily& family, const LoessOptions& options, const Rows& rows,
                      Workers& workers) {
  const Scoring scoring(options.criterion, rows);
  const double unit = options.span.is_automatic() ? scoring.rows() : 1;
  const auto reach_of = [&](double value) { return Reach::of_span(value / unit, rows.size()); };
  const double n = scoring.rows();
  const SearchSpace space{
      .low = std::min(n, static_cast<double>(term_count(rows.predictors(), options.degree) + 1)),
      .high = 2 * n,
      .step = n < 2000 ? 1.1 : 1.5,
      .lower = 2,
      .most = 1e4 * n,
      .whole_numbers = true,
      .jagged = family.has_few_sites()};
  Selection selection = family.select(options.span, space, reach_of, scoring, workers);
  for (double& value : selection.values) value /= unit;
  selection.best_value /= unit;
  return selection;
}

}  // namespace

Loess Loess::fit(const MatrixView& x, const VectorView& y, const LoessOptions& options,
                 Weights weights, const Execution& execution) {
  Workers workers(execution);
  auto sample = std::make_shared<const Sample>(x, y, std::move(weights), workers);
  const Rows rows = sample->rows();
  check(options, rows);
  const LocalSpec spec{options.kernel, options.degree, options.robust_iterations,
                       options.surface == Surface::interpolate};
  const auto family = LocalFamily::of(rows, spec, options.scale, workers);
  std::optional<Selection> selection;
  if (!options.span.is_fixed()) selection = select_span(family, options, rows, workers);
  const double span =
      options.neighbors ? static_cast<double>(*options.neighbors) / static_cast<double>(rows.size())
                        : value_in_use(options.span, selection);
  Loess model(std::move(sample), family.make(Reach::of_span(span, rows.size())),
              std::move(selection));
  model.span_ = span;
  model.kernel_ = options.kernel;
  return model;
}

std::pair<double, Eigen::VectorXd> Loess::window(double x, const VectorView& points) const {
  const Rows rows = sample().rows();
  require(rows.predictors() == 1, "X", rows.predictors(), "one column to have a window on a line");
  require(std::abs(x) <= kLargestValue, "at", x, "finite");
  const Reach reach = Reach::of_span(span_, rows.size());
  const Eigen::VectorXd distances = (rows.x.array() - x).abs();
  const double h =
      reach.stretch * order_statistic(distances.data(), rows.size(), reach.neighbors - 1);
  const auto weight = [&](double point) {
    const double distance = std::abs(point - x);
    if (distance == 0 || distance >= h) return distance == 0 ? 1.0 : 0.0;
    return visit_compact(kernel_, [&](auto shape) { return shape.weight(distance, h, 1 / h)[0]; });
  };
  return {h, points.unaryExpr(weight)};
}

Eigen::VectorXd Loess::robustness_weights() const {
  auto weights = dynamic_cast<const LocalSmoother&>(smoother()).robustness_weights();
  return sample().to_input_rows(
      std::move(weights).value_or(Eigen::VectorXd::Ones(sample().rows().size())),
      std::numeric_limits<double>::quiet_NaN());
}

}  // namespace planish
