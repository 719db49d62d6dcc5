#include "spline/kalman_filter.hpp"

#include "support/median.hpp"

namespace planish::detail {

SplineSeries::SplineSeries(std::shared_ptr<const SortedAxis> axis, const Rows& rows,
                           Workers& workers)
    : data(std::move(axis), rows, workers) {
  const double range = data.axis->range();
  inverse_range = range > 0 ? 1 / range : 1;
  inverse_weight = 1 / Eigen::Map<const Eigen::VectorXd>(data.sites.weight, size()).maxCoeff();
  y_origin = typical_value(data.sites.y, size());
}

KalmanFilters::KalmanFilters(const SplineSeries& series, Lanes q, Workers& workers)
    : series_(&series),
      q_(q),
      from_left_(ceil_div(series.size(), kBlock), FilterState::diffuse()),
      from_right_(from_left_) {
  const Index blocks = std::ssize(from_left_);
  const auto sweep = [&](Index backward) {
    FilterState state = FilterState::diffuse();
    for (Index step = 1; step < blocks; ++step) {
      workers.checkpoint();
      const Index begin = (backward ? blocks - step : step - 1) * kBlock;
      const Index end = std::min(series.size(), begin + kBlock);
      for (Index k = 0; k < end - begin; ++k) {
        const Index site = backward ? end - 1 - k : begin + k;
        state.predict(series.gap(site + backward), q);
        state.update(series.weight(site), series.y(site));
      }
      (backward ? from_right_[blocks - step - 1] : from_left_[step]) = state;
    }
  };
  workers.for_each(2, 0.6 * kNanoseconds * static_cast<double>((blocks - 1) * kBlock), sweep);
}

void KalmanFilters::run_block(Index site, Block& block) const {
  const SplineSeries& series = *series_;
  const Lanes q = q_;
  const Index begin = block.begin = site / kBlock * kBlock;
  const Index end = block.end = std::min(series.size(), begin + kBlock);
  FilterState left = block.before = from_left_[site / kBlock];
  FilterState right = from_right_[site / kBlock];
  // Each filter waits on its own divisions, so the two together cost little more than one.
  for (Index up = begin, down = end - 1; up < end; ++up, --down) {
    left.predict(series.gap(up), q);
    right.predict(series.gap(down + 1), q);
    block.left[up - begin] = left;
    block.right[down - begin] = right;
    left.update(series.weight(up), series.y(up));
    right.update(series.weight(down), series.y(down));
  }
}

std::array<Likelihood, kFiltersAbreast> likelihoods(const SplineSeries& series,
                                                    const std::array<Lanes, kFiltersAbreast>& q,
                                                    Workers& workers) {
  // A logarithm costs as much as the rest of a step, so factors gather until they near underflow.
  constexpr double kSmall = 1e-60;
  std::array<FilterState, kFiltersAbreast> states;
  std::array<Likelihood, kFiltersAbreast> parts;
  std::array<Lanes, kFiltersAbreast> products;
  states.fill(FilterState::diffuse());
  parts.fill({0.0, 0.0});
  products.fill(1.0);
  for (FilterState& state : states) state.update(series.weight(0), series.y(0));
  for (Index site = 1; site < series.size(); ++site) {
    if (site % kRowGrain == 0) workers.checkpoint();
    const double gap = series.gap(site);
    const double weight = series.weight(site);
    const double y = series.y(site);
    PLANISH_UNROLL
    for (std::size_t i = 0; i < kFiltersAbreast; ++i) {
      FilterState& state = states[i];
      const Lanes slope_kept = state.predict(gap, q[i]);
      const Lanes slope_precision = state.slope_precision;
      const Lanes innovation =
          y - state.mean - state.lever * (state.slope_information / slope_precision);
      const Lanes mean_kept = state.update(weight, y);
      parts[i].squares +=
          square(innovation) * (mean_kept * weight) * (slope_precision / state.slope_precision);
      products[i] *= slope_kept * mean_kept;
      if (const Lanes is_small = products[i] < kSmall; any(is_small)) [[unlikely]] {
        parts[i].log_determinant -= is_small & log(products[i]);
        products[i] = select(is_small, 1.0, products[i]);
      }
    }
  }
  for (std::size_t i = 0; i < kFiltersAbreast; ++i)
    parts[i].log_determinant += log(states[i].slope_precision) - log(products[i]);
  return parts;
}

}  // namespace planish::detail
