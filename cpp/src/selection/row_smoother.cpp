#include "selection/row_smoother.hpp"

namespace planish::detail {

void RowSmoother::diagnose(Diagnostics& rows, Workers& workers) const {
  const auto take = [&](std::span<const RowFit> fits) {
    for (const RowFit& fit : fits) fit.store_in(rows);
    return ErrorSums{};
  };
  visit_rows({.leave_out = true, .subsample = false, .take = take}, workers);
}

Trial RowSmoother::score(const Scoring& scoring, bool subsample, Workers& workers) const {
  const bool leave_out = scoring.leaves_out();
  const auto take = [leave_out](std::span<const RowFit> fits) {
    ErrorSums sums;
    for (const RowFit& fit : fits) fit.add_to(sums, leave_out);
    return sums;
  };
  return scoring(visit_rows({leave_out, subsample, take}, workers));
}

}  // namespace planish::detail
