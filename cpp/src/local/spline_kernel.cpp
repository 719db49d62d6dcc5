#include "local/spline_kernel.hpp"

#include <numbers>

#include "neighbors/axis_queries.hpp"
#include "selection/site_ranges.hpp"

namespace planish::detail {
namespace {

constexpr Index kGrain = 2048;

}  // namespace

SplineKernelSmoother::SplineKernelSmoother(std::shared_ptr<const AxisResponse> data,
                                           double bandwidth, Workers& workers)
    : data_(std::move(data)),
      sites_(data_->sites),
      bandwidth_(bandwidth),
      sweeps_(sites_, sites_.weight, bandwidth, workers) {}

void SplineKernelSmoother::evaluate(const Queries& queries, const Outputs& outputs,
                                    Workers& workers) const {
  if (outputs.variance)
    variance_sweeps_.get([&] { return Sweeps<true>(sites_, sites_.weight, bandwidth_, workers); });
  const AxisQueries points(queries, *data_->axis, workers);
  workers.for_ranges(points.size(), kGrain, kNanoseconds, [&](Index begin, Index end) {
    Sweeps<false>::Cursor cursor(sweeps_);
    std::optional<Sweeps<true>::Cursor> squares;
    if (outputs.variance) squares.emplace(variance_sweeps_.known());
    std::array<Index, kGrain> next;
    std::array<double, kGrain> values;
    std::array<double, kGrain> variances;
    points.next_sites(begin, end, next.data());
    for (Index j = 0; j < end - begin; ++j) {
      const Index site = std::min(next[j], sites_.size - 1);
      cursor.move_to(site);
      const Flanks place = queries.are_rows
                               ? cursor.at_site(site)
                               : cursor.between(next[j] - 1, next[j], points.x()[begin + j]);
      const Pooled own = queries.are_rows ? whole(site) : Pooled{};
      const SplineKernelFit fit(cursor.around(place), own, sweeps_.y_origin());
      values[j] = fit.value;
      if (!squares) continue;
      squares->move_to(site);
      variances[j] = fit.square_sum(squares->around(place), own.weight);
    }
    points.order().scatter(begin, end, values.data(), outputs.value);
    if (squares) points.order().scatter(begin, end, variances.data(), outputs.variance);
  });
}

ErrorSums SplineKernelSmoother::visit_rows(const Visit& visit, Workers& workers) const {
  const SortedAxis& axis = *data_->axis;
  Buffer<double> squared_weights;
  std::optional<Sweeps<true>> squared_sweeps;
  if (visit.squared_rows) {
    squared_weights = squared_site_weights(axis, data_->weights.data());
    squared_sweeps.emplace(sites_, squared_weights.data(), bandwidth_, workers);
  }
  const auto task = [&](Index begin, Index end) {
    Sweeps<false>::Cursor cursor(sweeps_);
    std::optional<Sweeps<true>::Cursor> squares;
    if (squared_sweeps) squares.emplace(*squared_sweeps);
    RowSink sink(visit);
    for (Index site = begin; site < end; ++site) {
      cursor.move_to(site);
      const Flanks place = cursor.at_site(site);
      const SweepSums others = cursor.around(place);
      const SplineKernelFit fit(others, whole(site), sweeps_.y_origin());
      if (squares) squares->move_to(site);
      const double squared_row =
          squares ? fit.square_sum(squares->around(place), squared_weights[site]) : 0;
      // The fading is not linear in the weights, so there is no shortcut through the leverage.
      const auto without = [&](Index row) {
        const Pooled rest = data_->without(axis, site, row);
        if (rest.weight > 0 || place.from_left.envelope + place.from_right.envelope >= 1e-100)
          return SplineKernelFit(others, rest, sweeps_.y_origin()).value;
        const Flanks rescaled = cursor.between(site - 1, site + 1, sites_.x[site]);
        return SplineKernelFit(cursor.around(rescaled), {}, sweeps_.y_origin()).value;
      };
      axis.for_rows(site, site + 1, [&](Index /*site*/, Index row) {
        const double y = data_->y[row];
        sink.add({axis.input_row(row), y, data_->score_weight(row), fit.value,
                  data_->weight(row) * fit.unit_leverage(), visit.leave_out ? y - without(row) : 0,
                  data_->weight(row), squared_row});
      });
    }
    return sink.finish();
  };
  return sum_site_ranges(sites_.size, visit.subsample, kGrain, kNanoseconds, workers, task);
}

}  // namespace planish::detail
