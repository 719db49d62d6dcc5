#include "local/spline_kernel.hpp"

#include <numbers>

#include "neighbors/axis_queries.hpp"
#include "selection/site_ranges.hpp"

namespace planish::detail {
namespace {

/// The kernel's sum over its envelope's is 1 in dense data. Below this, the fit starts to fade.
constexpr double kHealthyShare = 0.25 * std::numbers::sqrt2;
constexpr Index kGrain = 2048;

struct Fit {
  double value;
  /// A row's share is its weight times (by_kernel * kernel + by_envelope * envelope).
  double by_kernel;
  double by_envelope = 0;

  /// From the sums around a query, which are of y less `y_origin`, and what lies at the query
  /// itself.
  PLANISH_INLINE Fit(const SweepSums& sums, const Pooled& own, double y_origin) {
    const double own_moment = own.weight * (own.y - y_origin);
    const double kernel = sums[0] + sums[1] + own.weight;
    const double envelope = sums[4] + own.weight;
    if (kernel >= kHealthyShare * envelope) {
      by_kernel = 1 / kernel;
    } else {
      const double trust = square(std::max(kernel / (kHealthyShare * envelope), 0.0));
      by_kernel = trust > 0 ? trust / kernel : 0;
      by_envelope = (1 - trust) / envelope;
    }
    value = y_origin + by_kernel * (sums[2] + sums[3] + own_moment) +
            by_envelope * (sums[5] + own_moment);
  }

  /// The share of a row of weight one at the query.
  [[nodiscard]] double unit_leverage() const { return by_kernel + by_envelope; }

  /// The sum of the squared shares, from squared sweeps.
  [[nodiscard]] double square_sum(const SweepSums& sums, double own_squared_weight) const {
    return square(by_kernel) * (sums[4] + sums[1]) +
           2 * by_kernel * by_envelope * (sums[2] + sums[3]) + square(by_envelope) * sums[4] +
           square(unit_leverage()) * own_squared_weight;
  }
};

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
      const Neighbors place = queries.are_rows
                                  ? cursor.at_site(site)
                                  : cursor.between(next[j] - 1, next[j], points.x()[begin + j]);
      const Pooled own = queries.are_rows ? whole(site) : Pooled{};
      const Fit fit(cursor.around(place), own, sweeps_.y_origin());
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
      const Neighbors place = cursor.at_site(site);
      const SweepSums others = cursor.around(place);
      const Fit fit(others, whole(site), sweeps_.y_origin());
      if (squares) squares->move_to(site);
      const double squared_row =
          squares ? fit.square_sum(squares->around(place), squared_weights[site]) : 0;
      // The fading is not linear in the weights, so there is no shortcut through the leverage.
      const auto without = [&](Index row) {
        const Pooled rest = data_->without(axis, site, row);
        if (rest.weight > 0 || place.from_left.envelope + place.from_right.envelope >= 1e-100)
          return Fit(others, rest, sweeps_.y_origin()).value;
        const Neighbors rescaled = cursor.between(site - 1, site + 1, sites_.x[site]);
        return Fit(cursor.around(rescaled), {}, sweeps_.y_origin()).value;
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
