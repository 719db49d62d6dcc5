#include "rbf/spread_search.hpp"

#include <map>

namespace planish::detail {

void check_spread_and_ridge(const Smoothing& spread, const Smoothing& ridge, Criterion criterion) {
  check_positive("spread", spread);
  check_smoothing("ridge", ridge, "from 0 to 1e+200",
                  [](double value) { return value >= 0 && value <= 1e200; });
  require_general(criterion);
}

SpreadAndRidge select_spread(const Smoothing& spread, const Smoothing& ridge,
                             const std::function<Selection(double)>& best_ridge,
                             const Scaling& scaling, double narrowest, double widest,
                             double nanoseconds, const Scoring& scoring, Workers& workers) {
  const double unit = scaling.unit();
  if (spread.is_fixed()) {
    const Selection ridges = best_ridge(spread.values()[0] / unit);
    return {spread.values()[0], ridges.best_value, scoring.level(ridges.best_score),
            ridge.is_fixed() ? std::nullopt : std::optional(ridges)};
  }
  constexpr double kTooLargeToHoldSeveral = 2e9;
  std::mutex mutex;
  std::map<double, double> ridge_at;
  const auto score = [&](double value) {
    const Selection ridges = best_ridge(value / unit);
    const std::scoped_lock lock(mutex);
    ridge_at[value] = ridges.best_value;
    return Trial{ridges.best_score, ridges.best_df};
  };
  const SearchSpace space{.low = narrowest * unit,
                          .high = widest * unit,
                          .step = scoring.rows() <= 150 ? 1.5 : 2.5,
                          .least = 1e-3 * narrowest * unit,
                          .most = 10 * widest * unit,
                          .thorough = false};
  Selection spreads = select(spread, space,
                             {.exact = Objective::one_at_a_time(score),
                              .nanoseconds = nanoseconds,
                              .concurrent = nanoseconds < kTooLargeToHoldSeveral},
                             scoring, workers);
  return {spreads.best_value, ridge_at[spreads.best_value], scoring.level(spreads.best_score),
          std::move(spreads)};
}

}  // namespace planish::detail
