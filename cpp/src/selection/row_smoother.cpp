#include "selection/row_smoother.hpp"

namespace planish::detail {

void RowSmoother::diagnose(Diagnostics& rows, Workers& workers) const {
  const auto take = [&](std::span<const RowFit> fits) {
    for (const RowFit& fit : fits) {
      rows.fitted[fit.origin] = fit.fitted;
      rows.leverage[fit.origin] = fit.leverage;
      rows.loo_residuals[fit.origin] = fit.loo_residual;
    }
    return ErrorSums{};
  };
  visit_rows({.leave_out = true, .subsample = false, .take = take}, workers);
}

Trial RowSmoother::score(const Scoring& scoring, bool subsample, Workers& workers) const {
  const bool leave_out = scoring.leaves_out();
  const auto take = [leave_out](std::span<const RowFit> fits) {
    ErrorSums sums;
    for (const RowFit& fit : fits) {
      sums.add(fit.score_weight, leave_out ? fit.loo_residual : fit.y - fit.fitted, fit.leverage);
    }
    return sums;
  };
  return scoring(visit_rows({leave_out, subsample, take}, workers));
}

Objective objective_of(const SmootherFactory& make, const Scoring& scoring, double nanoseconds,
                       bool can_subsample, Workers& workers) {
  // Longer fits share their own work well, and one at a time keeps the memory down.
  constexpr double kLongFit = 5e5;
  const auto scorer = [&](bool subsample) {
    return Objective::one_at_a_time([make, &scoring, subsample, &workers](double value) {
      return make(value)->score(scoring, subsample, workers);
    });
  };
  return {.exact = scorer(false),
          .estimate = can_subsample ? scorer(true) : nullptr,
          .nanoseconds = nanoseconds,
          .concurrent = nanoseconds < kLongFit};
}

}  // namespace planish::detail
