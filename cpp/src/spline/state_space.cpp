#include "spline/state_space.hpp"

#include "support/median.hpp"
#include "support/scratch.hpp"

namespace planish::detail {

SplineSeries::SplineSeries(const Rows& rows, Workers& workers) : data(rows, workers) {
  const double range = data.axis->range();
  inverse_range = range > 0 ? 1 / range : 1;
  inverse_weight = 1 / Eigen::Map<const Eigen::VectorXd>(data.sites.weight, size()).maxCoeff();
  level = typical_level(data.sites.y, size());
}

Filters::Filters(const SplineSeries& series, Lanes q, Workers& workers)
    : series_(&series),
      q_(q),
      from_left_(ceil_div(series.size(), kBlock), Belief::diffuse()),
      from_right_(from_left_) {
  const Index blocks = std::ssize(from_left_);
  const auto sweep = [&](Index backward) {
    Belief belief = Belief::diffuse();
    for (Index step = 1; step < blocks; ++step) {
      workers.checkpoint();
      const Index begin = (backward ? blocks - step : step - 1) * kBlock;
      const Index end = std::min(series.size(), begin + kBlock);
      for (Index k = 0; k < end - begin; ++k) {
        const Index site = backward ? end - 1 - k : begin + k;
        belief.advance(series.gap(site + backward), q);
        belief.observe(series.weight(site), series.y(site));
      }
      (backward ? from_right_[blocks - step - 1] : from_left_[step]) = belief;
    }
  };
  workers.for_each(2, 0.6 * kNanoseconds * static_cast<double>((blocks - 1) * kBlock), sweep);
}

const Filters::Block& Filters::block_of(Index site) const {
  const SplineSeries& series = *series_;
  const Lanes q = q_;
  Block& block = scratch<Block>();
  const Index begin = block.begin = site / kBlock * kBlock;
  const Index end = block.end = std::min(series.size(), begin + kBlock);
  Belief left = block.before = from_left_[site / kBlock];
  Belief right = from_right_[site / kBlock];
  // Each filter waits on its own divisions, so the two together cost little more than one.
  for (Index up = begin, down = end - 1; up < end; ++up, --down) {
    left.advance(series.gap(up), q);
    right.advance(series.gap(down + 1), q);
    block.left[up - begin] = left;
    block.right[down - begin] = right;
    left.observe(series.weight(up), series.y(up));
    right.observe(series.weight(down), series.y(down));
  }
  return block;
}

Likelihood likelihood(const SplineSeries& series, Lanes q, Workers& workers) {
  Belief belief = Belief::diffuse();
  belief.observe(series.weight(0), series.y(0));
  Likelihood parts{0.0, 0.0};
  for (Index site = 1; site < series.size(); ++site) {
    if (site % kRowGrain == 0) workers.checkpoint();
    const Lanes slope_kept = belief.advance(series.gap(site), q);
    const Lanes firmness = belief.firmness;
    const Lanes innovation = series.y(site) - belief.mean - belief.lag * (belief.pull / firmness);
    const Lanes mean_kept = belief.observe(series.weight(site), series.y(site));
    parts.squares +=
        square(innovation) * (mean_kept * series.weight(site)) * (firmness / belief.firmness);
    parts.log_determinant -= log(slope_kept * mean_kept);
  }
  parts.log_determinant += log(belief.firmness);
  return parts;
}

}  // namespace planish::detail
