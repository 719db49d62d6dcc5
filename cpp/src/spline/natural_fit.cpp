#include "spline/natural_fit.hpp"

#include "neighbors/axis_queries.hpp"

namespace planish::detail {

NaturalFit::NaturalFit(std::shared_ptr<const SplineSeries> shared_series, double q,
                       Workers& workers)
    : series_(std::move(shared_series)), filters_(*series_, q, workers), cubics_(series_->size()) {
  const SplineSeries& series = *series_;
  workers.for_ranges(
      series.size(), KalmanFilters::kBlock, KalmanFilters::kNanoseconds,
      [&](Index begin, Index end) {
        const Scratch<KalmanFilters::Block> scratch;
        filters_.run_block(begin, *scratch);
        const KalmanFilters::Block& block = *scratch;
        for (Index site = begin; site < end; ++site) {
          const FilterState& right = block.right[site - begin];
          const TwoSidedState others(block.left[site - begin], right);
          const Lanes residual = SiteFit(series, site, others).site_residual();
          const Lanes slope = others.slope + others.covariance * series.weight(site) * residual;
          // The higher derivatives balance the force of the data to the right. Differences of
          // values would lose them across a tiny gap.
          const Lanes force =
              (series.y(site) - residual + right.lever * slope - right.mean) / right.variance;
          const Lanes second =
              -q * (right.lever * force + right.slope_precision * slope + right.slope_information);
          cubics_[site] = {series.data.sites.y[site] - residual[0], slope[0], second[0] / 2,
                           q * force[0] / 6};
        }
      });
  cubics_[0][2] = cubics_[series.size() - 1][2] = cubics_[series.size() - 1][3] = 0;
}

/// `next_site` is the first that is not left of x.
double NaturalFit::value_at(double x, Index next_site, int derivative) const {
  const Sites& sites = series_->data.sites;
  // The third derivative jumps at the sites, and at the last one takes its value from the left.
  const bool at_site =
      next_site < sites.size - (derivative == 3 ? 1 : 0) && sites.x[next_site] == x;
  const Index piece = at_site ? next_site : std::max<Index>(next_site - 1, 0);
  const double t = (x - sites.x[piece]) * series_->inverse_range;
  double value = polynomial_at(cubics_[piece].data(), t < 0 ? 2 : 4, t, derivative);
  for (int order = 0; order < derivative; ++order) value *= series_->inverse_range;
  return value;
}

// The process also wanders between the knots, which the spline does not. Its variance given the
// values at the knots, which the second lane has by interpolating, is therefore taken off.
const KalmanFilters& NaturalFit::variance_filters(Workers& workers) const {
  static_assert(kLanes >= 2);
  return variance_filters_.get([&] {
    // Past this q the fit interpolates to eight digits, and the difference would only lose more.
    const double gap = series_->data.axis->typical_gap() * series_->inverse_range;
    const double weight =
        Eigen::Map<const Eigen::VectorXd>(series_->data.sites.weight, series_->size()).mean();
    const double q =
        std::min(filters_.q()[0], 1e9 / (weight * series_->inverse_weight * gap * gap * gap));
    return KalmanFilters(*series_,
                         Lanes::generate([&](int lane) { return lane == 0 ? q : kInterpolatingQ; }),
                         workers);
  });
}

double NaturalFit::variance_at(double x, Index next_site, const KalmanFilters::Block& block,
                               Lanes q, int derivative) const {
  const SplineSeries& series = *series_;
  const double* site_x = series.data.sites.x;
  const auto reaching = [&](FilterState state, Index site, bool has_own_data) {
    if (!has_own_data) state.update(series.weight(site), series.y(site));
    state.predict(std::abs(x - site_x[site]) * series.inverse_range, q);
    return state;
  };
  FilterState left = FilterState::diffuse();
  FilterState right = FilterState::diffuse();
  if (next_site > block.begin) {
    left = reaching(block.left[next_site - 1 - block.begin], next_site - 1, false);
  } else if (next_site > 0) {
    left = reaching(block.before, next_site - 1, true);
  }
  if (next_site < series.size())
    right = reaching(block.right[next_site - block.begin], next_site, false);
  const TwoSidedState both(left, right);
  const auto of_spline = [&](Lanes variance) {
    return (variance[0] - variance[1] * (q[0] / q[1])) * series.inverse_weight;
  };
  if (derivative == 0) return of_spline(both.variance);
  const double of_slope = of_spline(both.slope_variance) * square(series.inverse_range);
  if (derivative == 1) return of_slope;
  // The process has no second derivative. So the higher ones get the variance of the equivalent
  // kernel (Silverman 1984), whose squared width is the ratio of the first two.
  const double inverse_square = of_slope / of_spline(both.variance);
  return of_slope * inverse_square * (derivative == 2 ? 0.25 : 0.75 * inverse_square);
}

void NaturalFit::evaluate(const Queries& queries, const Outputs& outputs, Workers& workers) const {
  const Sites& sites = series_->data.sites;
  const AxisQueries points(queries, *series_->data.axis, workers);
  const KalmanFilters* filters = outputs.variance ? &variance_filters(workers) : nullptr;
  workers.for_ranges(
      points.size(), KalmanFilters::kBlock, filters ? 40 : 6, [&](Index begin, Index end) {
        const double* x = points.x() + begin;
        std::array<Index, KalmanFilters::kBlock> next;
        std::array<double, KalmanFilters::kBlock> results;
        points.next_sites(begin, end, next.data());
        for (Index j = 0; j < end - begin; ++j)
          results[j] = value_at(x[j], next[j], outputs.derivative);
        points.order().scatter(begin, end, results.data(), outputs.value);
        if (!filters) return;
        const Scratch<KalmanFilters::Block> block;
        for (Index j = 0; j < end - begin; ++j) {
          const Index site = std::min(next[j], sites.size - 1);
          if (j == 0 || site >= block->end) filters->run_block(site, *block);
          results[j] = variance_at(x[j], next[j], *block, filters->q(), outputs.derivative);
        }
        points.order().scatter(begin, end, results.data(), outputs.variance);
      });
}

ErrorSums NaturalFit::visit_rows(const Visit& visit, Workers& workers) const {
  const AxisResponse& data = series_->data;
  const auto task = [&](Index begin, Index /*end*/) {
    RowSink sink(visit);
    for_row_fits(*series_, filters_, begin, [&](Index row, const SiteFit& fit) {
      const double leverage = fit.leverage(row)[0];
      sink.add({.input_row = data.axis->input_row(row),
                .y = data.y[row],
                .score_weight = data.score_weight(row),
                .fitted = data.y[row] - fit.residual(row)[0],
                .leverage = leverage,
                .loo_residual = visit.leave_out ? fit.loo_residual(row)[0] : 0,
                .noise_weight = data.weight(row),
                .squared_row = leverage});
    });
    return sink.finish();
  };
  return workers.sum_ranges(series_->size(), KalmanFilters::kBlock, KalmanFilters::kNanoseconds,
                            ErrorSums{}, task);
}

void NaturalFit::check_derivative(int order) const {
  require(order <= 3, "order", order, "at most 3 for a cubic spline");
}

PiecewisePolynomial NaturalFit::pieces() const {
  const Sites& sites = series_->data.sites;
  PiecewisePolynomial pieces{Eigen::Map<const Eigen::VectorXd>(sites.x, sites.size),
                             new_matrix(sites.size, 4)};
  for (Index site = 0; site < sites.size; ++site) {
    double scale = 1;
    for (int k = 0; k < 4; ++k, scale *= series_->inverse_range)
      pieces.coefficients(site, k) = cubics_[site][k] * scale;
  }
  return pieces;
}

}  // namespace planish::detail
