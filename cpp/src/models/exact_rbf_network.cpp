#include "models/option_checks.hpp"
#include "models/sample.hpp"
#include "neighbors/ball_search.hpp"
#include "planish/rbf.hpp"
#include "rbf/exact_network.hpp"
#include "rbf/spread_search.hpp"

namespace planish {

using namespace detail;

namespace {

constexpr Index kMostSites = 20'000;
/// A search for the ridge fits and scores up to about this many sites.
constexpr Index kMostSearchedSites = 1200;
// The share of the spread of y that rounding may reach. A search keeps clear of the final limit.
constexpr double kSearchTolerance = 1e-8;
constexpr double kFinalTolerance = 1e-6;

void check_size(Index sites) {
  if (sites <= kMostSites) return;
  const double gigabytes = 8e-9 * static_cast<double>(sites) * static_cast<double>(sites);
  fail("X must have at most ", kMostSites, " distinct rows for ExactRBFNetwork; got ", sites,
       ", which would need ", std::ceil(10 * gigabytes) / 10,
       " GB. Use RBFNetwork, whose memory grows linearly");
}

SpreadAndRidge tune(const NetworkResponse& data, const ExactRBFOptions& options, const Rows& rows,
                    Workers& workers) {
  if (options.spread.is_fixed() && options.ridge.is_fixed())
    return {options.spread.values()[0], options.ridge.values()[0], 0, std::nullopt};
  const Scoring scoring = data.scoring(options.criterion, options.ridge, rows, workers);
  // Whether a spread can interpolate depends on all the rows, so a fixed ridge is scored on them
  // all.
  const TrainingSet set =
      data.subsample(options.ridge.is_automatic() ? kMostSearchedSites : kMostSites, workers);
  const GapProbes probes = GapProbes::for_search(set, scoring);
  const auto best_ridge = [&](double spread) {
    if (options.ridge.is_automatic()) {
      return RidgePath::of_kernel(set, spread, probes, workers)
          .select(options.ridge, set.picks.is_whole(), scoring, workers);
    }
    const auto score = [&](double ridge) {
      const auto system = KernelSystem::solve(set, Units::alike(set.points, spread), ridge,
                                              kSearchTolerance, workers);
      return system ? system->site_fits(set, workers).score(set, scoring) : kUnusable;
    };
    return choose(options.ridge.values(),
                  {.exact = Objective::one_at_a_time(score),
                   .concurrent = false,
                   .reports_progress = options.spread.is_fixed()},
                  scoring, workers);
  };
  // Distances are in standard deviations here.
  const double narrowest = 0.7 * typical_spacing(PointTree(set.points, workers));
  const double widest = std::max(100.0, 2 * data.scaling.extent());
  // Narrow units cost most and seldom suit a forecast. A search that ends on them still goes on.
  const double first_tried = scoring.is_for_noisy_forecast() ? 0.5 : std::min(0.01, narrowest);
  SpreadSearch spreads{.best_ridge = best_ridge,
                       .narrowest = first_tried,
                       .widest = widest,
                       .nanoseconds = 0.2 * std::pow(set.size(), 3),
                       .subsampled = !set.picks.is_whole()};
  return spreads.run(options.spread, options.ridge, data.scaling.unit(), {}, scoring, workers);
}

}  // namespace

ExactRBFNetwork ExactRBFNetwork::fit(const Design& x, const VectorView& y,
                                     const ExactRBFOptions& options, Weights weights,
                                     const Execution& execution) {
  Workers workers(execution);
  auto sample = std::make_shared<const Sample>(x, y, std::move(weights), workers);
  check_spread_and_ridge(options.spread, options.ridge, options.criterion);
  const auto data = std::make_shared<const NetworkResponse>(
      sample->design().network(options.scale, workers), sample->rows(), workers);
  check_size(data->all.size());
  SpreadAndRidge tuning = tune(*data, options, sample->rows(), workers);
  Units units = Units::alike(data->all.points, tuning.spread / data->scaling.unit());
  auto system = KernelSystem::solve(data->all, units, tuning.ridge, kFinalTolerance, workers);
  if (!system) {
    fail("spread ", tuning.spread, " is too wide for ridge ", tuning.ridge,
         " on these rows: the fit would be rounding noise. Use a smaller "
         "spread or spread='auto', or a larger ridge or ridge='auto'");
  }
  return {std::move(sample),
          std::make_shared<const ExactNetwork>(data, std::move(units), std::move(*system)),
          std::move(tuning.selection),
          options.errors,
          tuning.spread,
          tuning.ridge};
}

}  // namespace planish
