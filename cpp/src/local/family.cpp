#include "local/family.hpp"

#include "local/axis_smoother.hpp"
#include "local/space/space_smoother.hpp"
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
          .scored = Scored::subsample_first,
          .sites = data->axis->sites(),
          .extent = data->axis->range(),
          .spacing = [data] { return data->axis->typical_gap(); }};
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
                         (1 + spec.robust_iterations) * (is_compact(spec.kernel) ? 1 : 1.5),
          .scored = spec.robust_iterations == 0 ? Scored::subsample_first : Scored::all,
          .sites = axis.sites(),
          .extent = axis.range(),
          .spacing = [design] { return design->data.axis->typical_gap(); }};
}

LocalFamily space_family(const Rows& rows, const LocalSpec& spec, bool scale, Workers& workers) {
  const auto design = std::make_shared<const SpaceDesign>(rows, spec, scale, workers);
  const SpaceData& data = design->data;
  const auto sites = static_cast<double>(data.tree.sites());
  return {
      .make =
          [design, &workers](const Reach& reach) {
            return std::make_shared<const SpaceSmoother>(design, reach, workers);
          },
      .nanoseconds = design->nanoseconds(sites / 2) * sites *
                     (1 / static_cast<double>(design->score_stride) + spec.robust_iterations),
      .scored = design->score_stride > 1 || spec.interpolate ? Scored::subsample_only : Scored::all,
      .sites = data.tree.sites(),
      .extent = data.scaling.extent() * data.scaling.unit(),
      .spacing =
          [design] { return typical_spacing(design->data.tree) * design->data.scaling.unit(); }};
}

}  // namespace

LocalFamily LocalFamily::of(const Rows& rows, const LocalSpec& spec, bool scale, Workers& workers) {
  if (rows.predictors() > 1) return space_family(rows, spec, scale, workers);
  return spec.kernel == Kernel::spline ? spline_kernel_family(rows, workers)
                                       : axis_family(rows, spec, workers);
}

Selection LocalFamily::select(const Smoothing& smoothing, SearchSpace space,
                              const std::function<Reach(double)>& reach_of, const Scoring& scoring,
                              Workers& workers) const {
  // Longer fits share their own work well, and one at a time keeps the memory down.
  constexpr double kLongFit = 5e5;
  const auto scorer = [&](bool subsample) {
    return Objective::one_at_a_time([&, subsample](double value) {
      return make(reach_of(value))->score(scoring, subsample, workers);
    });
  };
  const bool screens = scored == Scored::subsample_first && is_worth_subsampling(sites, scoring);
  const Objective objective{.exact = scorer(scored == Scored::subsample_only),
                            .estimate = screens ? scorer(true) : nullptr,
                            .nanoseconds = nanoseconds,
                            .concurrent = nanoseconds < kLongFit};
  if (scored == Scored::subsample_only) space.tolerance = kSubsampleTolerance;
  Selection selection = detail::select(smoothing, space, objective, scoring, workers);
  if (scored == Scored::subsample_only) mark_estimated(selection);
  return selection;
}

}  // namespace planish::detail
