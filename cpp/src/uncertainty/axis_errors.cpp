#include "uncertainty/axis_errors.hpp"

#include "uncertainty/cycle.hpp"
#include "uncertainty/degrees_of_freedom.hpp"

namespace planish::detail {
namespace {

/// Local means under a bell of this standard deviation, in elements: two exponential filters each
/// way.
Eigen::ArrayXd blurred(const Eigen::ArrayXd& values, double deviation) {
  const double kept = std::exp(-2 / deviation);
  Eigen::Array2Xd sums(2, values.size());
  sums.row(0) = values;
  sums.row(1).setOnes();
  for (int pass = 0; pass < 4; ++pass) {
    for (Index i = 1; i < sums.cols(); ++i) sums.col(i) += kept * sums.col(i - 1);
    sums.rowwise().reverseInPlace();
  }
  return sums.row(0) / sums.row(1);
}

Eigen::ArrayXd values_at(const Smoother& curve, const Eigen::ArrayXd& x, Workers& workers) {
  Eigen::ArrayXd values(x.size());
  curve.evaluate({x.matrix()}, {values.data()}, workers);
  return values;
}

}  // namespace

AxisErrors::AxisErrors(const Smoother& fit, const std::shared_ptr<const SortedAxis>& axis,
                       const Rows& rows, Workers& workers)
    : fit_(fit),
      fit_df_(approximate_df(fit, *axis, rows, workers)),
      scoring_(
          Criterion::automatic, Scoring::kForSmoothingSplines, rows,
          [&]() -> const RowOrder& { return *axis; }, workers),
      pilot_(axis, rows, scoring_, std::max(fit_df_, scoring_.traits()->serial.detail), workers),
      noise_(*axis, rows, scoring_, pilot_.best(workers), workers),
      truth_(pilot_.unbiased(workers)),
      felt_by_fit_(noise_.felt_by(fit_df_, Variance::sampling)),
      felt_by_pilot_(noise_.felt_by(truth_.df, Variance::posterior)) {
  set_cycles_aside(workers);
}

auto AxisErrors::compare_at(const Eigen::ArrayXd& x, int derivative, Workers& workers) const
    -> Comparison {
  Comparison both{Eigen::ArrayXd(x.size()), Eigen::ArrayXd(x.size()), Eigen::ArrayXd(x.size())};
  Eigen::ArrayXd pilot(x.size());
  fit_.evaluate({x.matrix()}, {both.difference.data(), both.fit_variance.data(), derivative},
                workers);
  truth_.curve->evaluate({x.matrix()}, {pilot.data(), both.pilot_variance.data(), derivative},
                         workers);
  both.difference -= pilot;
  both.fit_variance = both.fit_variance.abs() * x.unaryExpr(std::cref(felt_by_fit_));
  both.pilot_variance = both.pilot_variance.abs() * x.unaryExpr(std::cref(felt_by_pilot_));
  return both;
}

void AxisErrors::set_cycles_aside(Workers& workers) {
  constexpr double kFewestCycles = 6;
  // A spline passes about 0.1% of a cycle that repeats this many times for each df.
  constexpr double kCyclesADf = 2.4;
  constexpr double kBinsADf = 8;
  // Two fits to mere noise also differ by waves, but those are no larger than their errors.
  constexpr double kBeyondNoise = 3;
  const Eigen::ArrayXd& grid = pilot_.grid();
  const auto points = static_cast<double>(grid.size());
  const double fewest_cycles = std::max(kFewestCycles, fit_df_);
  const PilotFit finest = truth_;
  // Once a day's cycle is gone, that of the week may show.
  while (truth_.df > 2 * fewest_cycles) {
    const Comparison both = compare_at(grid, 0, workers);
    if (both.difference.square().mean() < kBeyondNoise * both.pilot_variance.mean()) break;
    const auto bins = static_cast<Index>(std::min(points, kBinsADf * truth_.df));
    const std::optional<double> period = find_period({grid, both.difference}, bins, fewest_cycles);
    if (!period) break;
    const double cycles = (grid[grid.size() - 1] - grid[0]) / *period;
    period_ = *period;
    truth_ = pilot_.with_df(std::max(fit_df_, std::min(cycles, truth_.df) / kCyclesADf), workers);
    felt_by_pilot_ = noise_.felt_by(truth_.df, Variance::posterior);
    const Eigen::ArrayXd cycle =
        values_at(*finest.curve, grid, workers) - values_at(*truth_.curve, grid, workers);
    cycle_variance_ = {grid, blurred(cycle.square(), points / cycles)};
  }
}

auto AxisErrors::table(int derivative, Workers& workers) const -> const Table& {
  return tables_[derivative].get([&] {
    constexpr double kShareOfWindow = 0.25;
    const Eigen::ArrayXd& grid = pilot_.grid();
    const Comparison both = compare_at(grid, derivative, workers);
    const Eigen::ArrayXd squared_bias = blurred(
        both.difference.square(), kShareOfWindow * static_cast<double>(grid.size()) / fit_df_);
    return Table{{grid, both.difference},
                 {grid, squared_bias},
                 {grid, both.fit_variance},
                 {grid, both.pilot_variance}};
  });
}

/// Among dense rows the table has them. In a gap and outside, the fit and the pilot part ways.
void AxisErrors::find_squared_errors(double weight_of_bias, const Queries& queries,
                                     const Outputs& outputs, Workers& workers) const {
  constexpr double kWidestStep = 1.0 / 200;
  const Table& known = table(outputs.derivative, workers);
  const Eigen::ArrayXd& grid = pilot_.grid();
  const double widest = kWidestStep * (grid[grid.size() - 1] - grid[0]);
  const double* x = queries.x.data();
  std::vector<std::vector<Index>> parts(ceil_div(queries.x.rows(), kRowGrain));
  workers.for_ranges(queries.x.rows(), kRowGrain, 15, [&](Index begin, Index end) {
    known.difference.for_points_before(x, begin, end, [&](Index i, Index point) {
      outputs.variance[i] = squared_error(known.fit_variance.after(point, x[i]),
                                          known.pilot_variance.after(point, x[i]),
                                          known.squared_bias.after(point, x[i]), weight_of_bias);
      const bool is_dense =
          x[i] > grid[point] && point + 1 < grid.size() && grid[point + 1] - grid[point] <= widest;
      if (!is_dense && x[i] != grid[point]) parts[begin / kRowGrain].push_back(i);
    });
  });
  std::vector<Index> remote;
  for (const std::vector<Index>& part : parts)
    remote.insert(remote.end(), part.begin(), part.end());
  if (remote.empty()) return;
  const Eigen::ArrayXd remote_x = queries.x(remote, 0);
  const Comparison both = compare_at(remote_x, outputs.derivative, workers);
  workers.for_ranges(remote_x.size(), kRowGrain, 20, [&](Index begin, Index end) {
    for (Index k = begin; k < end; ++k) {
      const double squared_bias = known.squared_bias(remote_x[k]) +
                                  square(both.difference[k] - known.difference(remote_x[k]));
      outputs.variance[remote[k]] =
          squared_error(both.fit_variance[k], both.pilot_variance[k], squared_bias, weight_of_bias);
    }
  });
}

void AxisErrors::evaluate(Allowance allowance, const Queries& queries, const Outputs& outputs,
                          Workers& workers) const {
  const bool with_bias = allowance.bias > 0 && outputs.derivative <= kHighestDerivative;
  fit_.evaluate(queries,
                {outputs.value, with_bias ? nullptr : outputs.variance, outputs.derivative},
                workers);
  if (with_bias) find_squared_errors(allowance.bias, queries, outputs, workers);
  if (with_bias && !allowance.new_row) return;
  workers.for_ranges(queries.x.rows(), kRowGrain, 8, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      double& variance = outputs.variance[i];
      variance = with_bias ? variance + row_variance(queries.x, i)
                           : std::abs(variance) * felt_by_fit_(queries.x(i, 0));
    }
  });
}

}  // namespace planish::detail
