#include "uncertainty/cycle.hpp"

#include <algorithm>

namespace planish::detail {

std::optional<double> find_period(const Polyline& curve, Index bins, double fewest_cycles) {
  constexpr double kLeastPeak = 0.45;
  constexpr double kLeastRebound = 0.6;
  // The bins are made for the finest detail, and a cycle that rules it is not far longer.
  constexpr Index kLongestLag = 256;
  const double width = (curve.x[curve.x.size() - 1] - curve.x[0]) / static_cast<double>(bins - 1);
  if (!(width > 0)) return std::nullopt;
  Eigen::VectorXd sums = Eigen::VectorXd::Zero(bins);
  Eigen::VectorXd counts = sums;
  const double mean = curve.y.mean();
  for (Index i = 0; i < curve.x.size(); ++i) {
    const Index bin = std::min<Index>(std::lround((curve.x[i] - curve.x[0]) / width), bins - 1);
    sums[bin] += curve.y[i] - mean;
    ++counts[bin];
  }
  // Rows that crowd into a part of their range cannot show a cycle over all of it.
  if (2 * (counts.array() > 0).count() < bins) return std::nullopt;
  const auto covariance = [&](Index lag) {
    const double pairs = counts.head(bins - lag).dot(counts.tail(bins - lag));
    return sums.head(bins - lag).dot(sums.tail(bins - lag)) / std::max(pairs, 1.0);
  };
  const double variance = covariance(0);
  const Index last =
      std::min(kLongestLag, static_cast<Index>(static_cast<double>(bins) / fewest_cycles) + 1);
  double before = 1;
  double peak = 1;
  double lowest = 1;
  for (Index lag = 1; lag <= last; ++lag) {
    const double next = covariance(lag) / variance;
    if (peak > next && peak >= before && peak > std::max(kLeastPeak, lowest + kLeastRebound)) {
      const double to_vertex = (before - next) / (2 * (before - 2 * peak + next));
      return (static_cast<double>(lag - 1) + to_vertex) * width;
    }
    before = peak;
    peak = next;
    lowest = std::min(lowest, next);
  }
  return std::nullopt;
}

}  // namespace planish::detail
