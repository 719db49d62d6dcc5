#include "planish/kernel_regression.hpp"

#include "models/local_models.hpp"

namespace planish {

using namespace detail;

namespace {

void check_kernel(const KernelOptions& options, const Rows& rows) {
  check_kernel_degree(options, rows.predictors());
  check_positive("bandwidth", options.bandwidth);
  require_general(options.criterion);
  if (options.kernel != Kernel::spline) return;
  require(rows.predictors() == 1, "X", rows.predictors(), "one column with the spline kernel");
}

/// How a search steps through the bandwidths of one kind of kernel.
struct BandwidthGrid {
  double narrowest;  ///< The bandwidth, in typical spacings, at which neighbours all but vanish
  double few_rows;   ///< Below this many rows, single ones show in the score.
  double step_for_few_rows;
  double step_for_many_rows;
};

// A compact kernel's score has a kink wherever a row enters a window, so it needs finer steps.
constexpr BandwidthGrid kCompactGrid{0.9, 2000, 1.12, 1.6};
constexpr BandwidthGrid kSmoothGrid{0.25, 500, 1.4, 2.0};

/// From a bandwidth that reaches no neighbour to one that spans all rows evenly.
SearchSpace bandwidths(const LocalFactory& factory, const KernelOptions& options,
                       const Scoring& scoring) {
  // Data that stretch this many times further than their spacing suggests have isolated rows.
  constexpr double kStretchOfIsolatedRows = 10;
  // The closest pairs of random rows are far closer than the typical spacing.
  constexpr double kCloseRows = 0.03;
  constexpr double kClosestRows = 1e-3;
  // This many times wider than the data, any kernel is flat to four digits.
  constexpr double kFlatKernel = 1e4;
  const bool compact = is_compact(options.kernel);
  const BandwidthGrid& grid = compact ? kCompactGrid : kSmoothGrid;
  const double spacing = factory.spacing();
  const double low = grid.narrowest * spacing;
  const double high = 2 * std::max(factory.extent, spacing);
  // Left out, an isolated row is fitted by extrapolation, and its error alone makes narrow dips.
  const bool spiky = options.degree > 0 && scoring.leaves_out() && factory.has_few_sites() &&
                     factory.extent > kStretchOfIsolatedRows * spacing *
                                          static_cast<double>(factory.order->sites());
  const double step =
      scoring.rows() < grid.few_rows ? grid.step_for_few_rows : grid.step_for_many_rows;
  return {.low = low,
          .high = high,
          .step = spiky ? kCompactGrid.step_for_few_rows : step,
          .lower = kCloseRows * low,
          .least = kClosestRows * low,
          .most = kFlatKernel * high,
          .jagged = spiky || (compact && factory.has_few_sites())};
}

}  // namespace

KernelRegression KernelRegression::fit(const Design& x, const VectorView& y,
                                       const KernelOptions& options, Weights weights,
                                       const Execution& execution) {
  Workers workers(execution);
  auto sample = std::make_shared<const Sample>(x, y, std::move(weights), workers);
  const Rows rows = sample->rows();
  check_kernel(options, rows);
  const auto factory =
      local_factory(sample->usable(), {options.kernel, options.degree}, options.scale, workers);
  const auto window_of = [&](double bandwidth) {
    return WindowSize::of_bandwidth(bandwidth, factory.extent);
  };
  std::optional<Selection> selection;
  if (!options.bandwidth.is_fixed()) {
    const Scoring scoring = factory.scoring(options.criterion, rows, workers);
    selection = factory.select(options.bandwidth, bandwidths(factory, options, scoring), window_of,
                               scoring, workers);
  }
  const double bandwidth = value_in_use(options.bandwidth, selection);
  KernelRegression model(std::move(sample),
                         factory.make(window_of(bandwidth), options.bandwidth.is_fixed()),
                         std::move(selection), options.errors);
  model.bandwidth_ = bandwidth;
  return model;
}

}  // namespace planish
