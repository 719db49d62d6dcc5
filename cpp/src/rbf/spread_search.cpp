#include "rbf/spread_search.hpp"

namespace planish::detail {

SpreadAndRidge SpreadSearch::run(const Smoothing& spread, const Smoothing& ridge, double unit,
                                 std::optional<double> tolerance, const Scoring& scoring,
                                 Workers& workers) {
  constexpr double kTooLargeToHoldSeveral = 2e9;
  std::mutex mutex;
  const auto ridges_at = [&](double value) -> const Selection& {
    std::unique_lock lock(mutex);
    if (known.contains(value)) return known.at(value);
    lock.unlock();
    Selection ridges = best_ridge(value / unit);
    lock.lock();
    return known[value] = std::move(ridges);
  };
  const auto score = [&](double value) {
    const Selection& ridges = ridges_at(value);
    return Trial{ridges.best_score, ridges.best_df};
  };
  std::optional<Selection> selection;
  if (!spread.is_fixed()) {
    if (subsampled && !tolerance) tolerance = kSubsampleTolerance;
    const SearchSpace space{.low = narrowest * unit,
                            .high = widest * unit,
                            .step = scoring.rows() <= 150 ? 1.5 : 2.5,
                            .least = 1e-3 * narrowest * unit,
                            .most = 10 * widest * unit,
                            .tolerance = tolerance};
    const Objective objective{.exact = Objective::one_at_a_time(score),
                              .nanoseconds = nanoseconds,
                              .concurrent = nanoseconds < kTooLargeToHoldSeveral};
    selection = select(spread, space, objective, scoring, workers);
  }
  const double chosen = value_in_use(spread, selection);
  const Selection& ridges = ridges_at(chosen);
  if (!selection && !ridge.is_fixed()) selection = ridges;
  if (selection && subsampled) mark_estimated(*selection);
  return {chosen, ridges.best_value, scoring.log_score(ridges.best_score), std::move(selection)};
}

}  // namespace planish::detail
