#include "local/family.hpp"

#include "local/axis_smoother.hpp"
#include "local/spline_kernel.hpp"
#include "selection/site_ranges.hpp"

namespace planish::detail {
namespace {

LocalFamily spline_kernel_family(const Rows& rows, Workers& workers) {
  const auto data = std::make_shared<const AxisData>(rows, workers);
  return {.make =
              [data, &workers](const Reach& reach) {
                return std::make_shared<const SplineKernelSmoother>(data, reach.bandwidth, workers);
              },
          .nanoseconds = SplineKernelSmoother::kNanoseconds * static_cast<double>(rows.size()),
          .can_subsample = false,
          .sites = data->axis->sites(),
          .extent = data->axis->range(),
          .spacing = data->axis->typical_gap()};
}

LocalFamily axis_family(const Rows& rows, const LocalSpec& spec, Workers& workers) {
  const auto design = std::make_shared<const AxisDesign>(spec, workers, rows);
  const SortedAxis& axis = *design->data.axis;
  const double depth =
      is_compact(spec.kernel) ? 0 : gaussian_depth(design->data.sites, spec.degree);
  return {.make =
              [design, depth, &axis, &workers](const Reach& reach) {
                const Windows windows = depth > 0 ? Windows(axis, reach, design->spec.degree, depth)
                                                  : Windows(axis, reach);
                return std::make_shared<const AxisSmoother>(design, windows, workers);
              },
          .nanoseconds = AxisSmoother::kNanoseconds * static_cast<double>(rows.size()) *
                         (1 + spec.robust_iterations),
          .can_subsample = spec.robust_iterations == 0 && is_worth_subsampling(axis),
          .sites = axis.sites(),
          .extent = axis.range(),
          .spacing = axis.typical_gap()};
}

}  // namespace

LocalFamily LocalFamily::of(const Rows& rows, const LocalSpec& spec, bool /*scale*/,
                            Workers& workers) {
  require(rows.predictors() == 1, "X", rows.predictors(), "one column");
  return spec.kernel == Kernel::spline ? spline_kernel_family(rows, workers)
                                       : axis_family(rows, spec, workers);
}

Objective LocalFamily::objective(std::function<Reach(double)> reach_of, const Scoring& scoring,
                                 Workers& workers) const {
  // Longer fits share their own work well, and one at a time keeps the memory down.
  constexpr double kLongFit = 5e5;
  const auto scorer = [&](bool subsample) {
    return Objective::one_at_a_time([this, reach_of, &scoring, subsample, &workers](double value) {
      return make(reach_of(value))->score(scoring, subsample, workers);
    });
  };
  return {.exact = scorer(false),
          .estimate = can_subsample ? scorer(true) : nullptr,
          .nanoseconds = nanoseconds,
          .concurrent = nanoseconds < kLongFit};
}

}  // namespace planish::detail
