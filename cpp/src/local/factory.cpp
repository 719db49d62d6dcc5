#include "local/factory.hpp"

#include "local/axis_backend.hpp"
#include "local/space/space_backend.hpp"
#include "local/space/supported_basis.hpp"
#include "local/spline_kernel.hpp"
#include "selection/site_ranges.hpp"

namespace planish::detail {

LocalFactory LocalFactory::on_axis(const std::shared_ptr<const AxisDesign>& design,
                                   const Rows& rows, const LocalSpec& spec, Workers& workers) {
  const bool is_gaussian = spec.kernel == Kernel::gaussian;
  const double row_fits =
      static_cast<double>(rows.size()) * (1 + spec.robust_iterations) * (is_gaussian ? 1.5 : 1);
  LocalFactory factory{
      .make = {},
      .nanoseconds = AxisBackend::kNanoseconds * row_fits,
      .effort = Effort::for_passes(row_fits),
      .scored = spec.robust_iterations == 0 ? Scored::subsample_first : Scored::all,
      .order = design.get(),
      .extent = design->range(),
      .spacing = [axis = design.get()] { return axis->typical_gap(); }};
  if (spec.kernel == Kernel::spline) {
    const auto data = std::make_shared<const AxisResponse>(design, rows, workers);
    factory.make = [data, &workers](const WindowSize& size, bool /*will_recur*/) {
      return std::make_shared<const SplineKernelSmoother>(data, size.bandwidth, workers);
    };
    return factory;
  }
  const auto problem = std::make_shared<const AxisProblem>(design, rows, spec, workers);
  const double cutoff =
      is_gaussian ? gaussian_cutoff(problem->data.sites, spec.degree, workers) : 0;
  factory.make = [problem, cutoff, &axis = *design, &workers](const WindowSize& size,
                                                              bool will_recur) {
    Windows windows = cutoff > 0   ? Windows(axis, size, problem->spec.degree, cutoff)
                      : will_recur ? axis.shared_windows(size, workers)
                                   : Windows(axis, size);
    return std::make_shared<const LocalSmoother>(
        std::make_unique<AxisBackend>(problem, std::move(windows), workers), problem->spec,
        workers);
  };
  return factory;
}

LocalFactory LocalFactory::in_space(const std::shared_ptr<const SpaceDesign>& design,
                                    const Rows& rows, const LocalSpec& spec, Workers& workers) {
  const auto problem = std::make_shared<const SpaceProblem>(design, rows, spec, workers);
  const auto sites = static_cast<double>(design->tree.sites());
  const double queries =
      sites * (1 / static_cast<double>(problem->score_stride) + spec.robust_iterations);
  // A query solves for its terms, and sums their products over half of the sites.
  const auto terms = static_cast<double>(term_count(rows.predictors(), spec.degree));
  const double row_fits_a_query =
      20 + terms * terms * terms / 25 + sites * (35 + terms * terms) / 1000;
  const bool is_estimated = problem->score_stride > 1 || spec.interpolate;
  return {.make =
              [problem, &workers](const WindowSize& size, bool /*will_recur*/) {
                return std::make_shared<const LocalSmoother>(
                    std::make_unique<SpaceBackend>(problem, size), problem->spec, workers);
              },
          .nanoseconds = problem->nanoseconds(sites / 2) * queries,
          .effort = Effort::for_passes(row_fits_a_query * queries),
          .scored = is_estimated ? Scored::subsample_only : Scored::all,
          .order = &design->tree,
          .extent = design->scaling.extent() * design->scaling.unit(),
          .spacing = [design] { return typical_spacing(design->tree) * design->scaling.unit(); }};
}

Selection LocalFactory::select(const Smoothing& smoothing, SearchSpace space,
                               const std::function<WindowSize(double)>& window_of,
                               const Scoring& scoring, Workers& workers) const {
  // Longer fits share their own work well, and one at a time keeps the memory down.
  constexpr double kLongFit = 5e5;
  const auto scorer = [&](bool subsample) {
    return Objective::one_at_a_time([&, subsample](double value) {
      return make(window_of(value), false)->score(scoring, subsample, workers);
    });
  };
  const bool screens =
      scored == Scored::subsample_first && is_worth_subsampling(order->sites(), scoring);
  const Objective objective{.exact = scorer(scored == Scored::subsample_only),
                            .estimate = screens ? scorer(true) : nullptr,
                            .nanoseconds = nanoseconds,
                            .concurrent = nanoseconds < kLongFit};
  space.effort = effort;
  if (scored == Scored::subsample_only) space.tolerance = kSubsampleTolerance;
  Selection selection = detail::select(smoothing, space, objective, scoring, workers);
  if (scored == Scored::subsample_only) mark_estimated(selection);
  return selection;
}

}  // namespace planish::detail
