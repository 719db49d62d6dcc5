#include "selection/row_smoother.hpp"

namespace planish::detail {

void RowSmoother::diagnose(Diagnostics& rows, Workers& workers) const {
  const auto take = [&](std::span<const RowFit> fits) {
    for (const RowFit& fit : fits) fit.store_in(rows);
    return ErrorSums{};
  };
  visit_rows({.leave_out = true, .take = take}, workers);
}

// The squares have the expectation sigma^2 (n - 2 tr L + tr L'L).
ResidualSum RowSmoother::residual_sum(Workers& workers) const {
  const auto take = [](std::span<const RowFit> fits) {
    ErrorSums sums;
    for (const RowFit& fit : fits) {
      if (fit.noise_weight > kSilentWeight)
        sums.add(fit.noise_weight, fit.y - fit.fitted, 2 * fit.leverage - fit.squared_row);
    }
    return sums;
  };
  const ErrorSums sums = visit_rows({.squared_rows = true, .take = take}, workers);
  return {sums.squares, sums.rows - sums.df};
}

Trial RowSmoother::score(const Scoring& scoring, bool subsample, Workers& workers) const {
  return scoring(visit_rows({.leave_out = scoring.leaves_out(), .subsample = subsample}, workers));
}

}  // namespace planish::detail
