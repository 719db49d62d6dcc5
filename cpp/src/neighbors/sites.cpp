#include "neighbors/sites.hpp"

namespace planish::detail {

Sites::Sites(const RowOrder& order, const double* row_y, const double* row_weights,
             Workers& workers)
    : size(order.sites()), weight(row_weights), y(row_y) {
  if (!order.has_ties()) {
    if (row_weights) return;
    own_weight_ = Buffer<double>(size);
    workers.for_ranges(size, kRowGrain, 1, [&](Index begin, Index end) {
      std::fill(own_weight_.data() + begin, own_weight_.data() + end, 1.0);
    });
    weight = own_weight_.data();
    return;
  }
  own_weight_ = Buffer<double>(size);
  own_y_ = Buffer<double>(size);
  const Index grain = ceil_div(size, ceil_div(order.rows(), kRowGrain));
  workers.for_ranges(size, grain, 3, [&](Index begin, Index end) {
    for (Index site = begin; site < end; ++site) {
      const Index first = order.first_row(site);
      const Index last = order.first_row(site + 1);
      double total = 0;
      double moment = 0;
      for (Index row = first; row < last; ++row) {
        total += weight_at(row_weights, row);
        moment += weight_at(row_weights, row) * row_y[row];
      }
      double mean = row_y[first];
      if (last - first > 1 && total > 0) {
        // A second pass removes the rounding that a large mean leaves in the first.
        mean = moment / total;
        moment = 0;
        for (Index row = first; row < last; ++row) {
          moment += weight_at(row_weights, row) * (row_y[row] - mean);
        }
        mean += moment / total;
      }
      own_weight_[site] = total;
      own_y_[site] = mean;
    }
  });
  weight = own_weight_.data();
  y = own_y_.data();
}

Pooled pool_without(const RowOrder& order, const double* row_y, const double* row_weights,
                    Index site, Index row) {
  double weight = 0;
  double moment = 0;
  order.for_rows(site, site + 1, [&](Index /*site*/, Index other) {
    if (other == row) return;
    weight += weight_at(row_weights, other);
    moment += weight_at(row_weights, other) * row_y[other];
  });
  return {weight, weight > 0 ? moment / weight : 0};
}

double OrderedResponse::squares_within_sites(const RowOrder& order) const {
  double squares = 0;
  order.for_rows(0, order.sites(), [&](Index site, Index row) {
    squares += weight(row) * (y[row] - sites.y[site]) * (y[row] - sites.y[site]);
  });
  return squares;
}

Buffer<double> squared_site_weights(const RowOrder& order, const double* row_weights,
                                    const double* divisors) {
  Buffer<double> sums(order.sites(), 0);
  order.for_rows(0, order.sites(), [&](Index site, Index row) {
    const double weight = weight_at(row_weights, row);
    sums[site] += weight * weight / weight_at(divisors, row);
  });
  return sums;
}

}  // namespace planish::detail
