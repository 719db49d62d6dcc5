#include "planish/kernel_regression.hpp"

#include "local/family.hpp"
#include "models/local_checks.hpp"

namespace planish {

using namespace detail;

namespace {

void check(const KernelOptions& options, const Rows& rows) {
  check_degree(options.degree, rows.predictors());
  check_positive("bandwidth", options.bandwidth);
  require_general(options.criterion);
  if (options.kernel != Kernel::spline) return;
  require(options.degree == 0, "degree", options.degree, "0 with the spline kernel");
  require(rows.predictors() == 1, "X", rows.predictors(), "one column with the spline kernel");
}

/// From a bandwidth that reaches no neighbour to one that spans all rows evenly.
SearchSpace bandwidths(const LocalFamily& family, const KernelOptions& options, Index rows) {
  const bool compact = is_compact(options.kernel);
  const double spacing = family.spacing();
  const double low = (compact ? 0.9 : 0.25) * spacing;
  const double high = 2 * std::max(family.extent, spacing);
  // Left out, an isolated row is fitted by extrapolation, and its error alone makes narrow dips.
  const bool spiky = options.degree > 0 && options.criterion == Criterion::loo &&
                     family.has_few_sites() &&
                     family.extent > 10 * spacing * static_cast<double>(family.sites);
  const double step = compact ? (rows < 2000 ? 1.12 : 1.6) : (rows < 500 ? 1.4 : 2.0);
  return {.low = low,
          .high = high,
          .step = spiky ? 1.12 : step,
          .lower = 0.03 * low,
          .least = 1e-3 * low,
          .most = 1e4 * high,
          .jagged = spiky || (compact && family.has_few_sites())};
}

}  // namespace

KernelRegression KernelRegression::fit(const MatrixView& x, const VectorView& y,
                                       const KernelOptions& options, Weights weights,
                                       const Execution& execution) {
  Workers workers(execution);
  auto sample = std::make_shared<const Sample>(x, y, std::move(weights), workers);
  const Rows rows = sample->rows();
  check(options, rows);
  const auto family =
      LocalFamily::of(rows, {options.kernel, options.degree}, options.scale, workers);
  const auto reach_of = [&](double bandwidth) {
    return Reach::of_bandwidth(bandwidth, family.extent);
  };
  std::optional<Selection> selection;
  if (!options.bandwidth.is_fixed()) {
    const Scoring scoring(options.criterion, rows);
    selection = family.select(options.bandwidth, bandwidths(family, options, rows.size()), reach_of,
                              scoring, workers);
  }
  const double bandwidth = value_in_use(options.bandwidth, selection);
  KernelRegression model(std::move(sample), family.make(reach_of(bandwidth)), std::move(selection));
  model.bandwidth_ = bandwidth;
  return model;
}

}  // namespace planish
