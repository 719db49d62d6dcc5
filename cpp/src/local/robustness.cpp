#include "local/robustness.hpp"

#include <cmath>

#include "support/median.hpp"

namespace planish::detail {

bool Robustness::is_negligible(double residual, Workers& workers) {
  constexpr double kNegligible = 1e-9;
  const Eigen::Map<const Eigen::ArrayXd> y(y_, rows_);
  if (!range_) range_ = y.maxCoeff() - y.minCoeff();
  if (*range_ == 0) return true;
  // The range bounds the spread, which spares most fits two more medians.
  if (residual > kNegligible * *range_) return false;
  if (!spread_) {
    const double centre = median(y_, rows_, workers);
    Buffer<double> deviations(rows_);
    Index count = 0;
    for (const double value : y) {
      if (value != centre) deviations[count++] = std::abs(value - centre);
    }
    spread_ = median(deviations.data(), count, workers);
  }
  return residual <= kNegligible * *spread_;
}

bool Robustness::reweigh(double* residuals, Workers& workers) {
  constexpr double kCutoff = 6;
  Eigen::Map<Eigen::ArrayXd> values(residuals, rows_);
  const double middle = median(residuals, rows_, workers);
  if (!is_negligible(middle, workers)) {
    scale_ = kCutoff * middle;
  } else if (is_negligible(values.maxCoeff(), workers)) {
    return false;
  } else if (!scale_) {
    scale_ = kCutoff * values.mean();
  }
  const double scale = *scale_;
  workers.for_ranges(rows_, kRowGrain, 1, [&](Index begin, Index end) {
    auto part = values.segment(begin, end - begin);
    part = (1 - (part / scale).min(1.0).square()).square();
    if (sample_weights_)
      part *= Eigen::Map<const Eigen::ArrayXd>(sample_weights_ + begin, end - begin);
  });
  return true;
}

}  // namespace planish::detail
