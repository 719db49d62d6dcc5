#include "local/robustness.hpp"

#include <cmath>

#include "local/active_rows.hpp"
#include "support/extent.hpp"
#include "support/median.hpp"

namespace planish::detail {

bool Robustness::is_negligible(double residual, Workers& workers) {
  constexpr double kNegligible = 1e-9;
  const Eigen::Map<const Eigen::ArrayXd> y(y_, rows_);
  if (!range_) range_ = Extent::of(y_, rows_, workers).range();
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

/// The median, unless flat stretches make that so small that the signal would count as outliers.
double Robustness::typical_residual(const double* residuals, Workers& workers) {
  constexpr Index kOneOutlierIn = 20;
  constexpr double kClearlyLarger = 3;
  const double overall = median(residuals, rows_, workers);
  const Index rejected =
      workers.sum_ranges(rows_, kRowGrain, 0.4, Index{0}, [&](Index begin, Index end) {
        return (Eigen::ArrayXd::Map(residuals + begin, end - begin) > kOutlierCutoff * overall)
            .count();
      });
  if (kOneOutlierIn * rejected <= rows_) return overall;
  if (!active_rows_) active_rows_ = active_rows(order_, y_, workers);
  if (active_rows_->empty()) return overall;
  std::vector<double> active;
  for (const Index row : *active_rows_) active.push_back(residuals[row]);
  const double among_active = median(active.data(), std::ssize(active), workers);
  return among_active > kClearlyLarger * overall ? among_active : overall;
}

bool Robustness::reweigh(double* residuals, Workers& workers) {
  Eigen::Map<Eigen::ArrayXd> values(residuals, rows_);
  const double middle = typical_residual(residuals, workers);
  if (!is_negligible(middle, workers)) {
    scale_ = kOutlierCutoff * middle;
  } else if (is_negligible(values.maxCoeff(), workers)) {
    return false;
  } else if (!scale_) {
    scale_ = kOutlierCutoff * values.mean();
  }
  const double scale = *scale_;
  workers.for_ranges(rows_, kRowGrain, 1, [&](Index begin, Index end) {
    auto part = values.segment(begin, end - begin);
    part = bisquare(part / scale);
    if (sample_weights_)
      part *= Eigen::Map<const Eigen::ArrayXd>(sample_weights_ + begin, end - begin);
  });
  return true;
}

}  // namespace planish::detail
