#include "neighbors/sorted_axis.hpp"

namespace planish::detail {

SortedAxis::SortedAxis(const double* x, Index size, Workers& workers)
    : sorted_(sort_values(x, size, workers)) {
  const double* values = row_x();
  const Index ties = workers.sum_ranges(size - 1, kRowGrain, 1, Index{0}, [&](Index i, Index end) {
    Index count = 0;
    for (; i < end; ++i) count += static_cast<Index>(values[i] == values[i + 1]);
    return count;
  });
  if (ties == 0) return;
  site_x_ = Buffer<double>(size - ties);
  first_row_ = Buffer<Index>(size - ties + 1);
  Index site = 0;
  first_row_[0] = 0;
  for (Index row = 1; row < size; ++row) {
    first_row_[site + 1] = row;
    site += static_cast<Index>(values[row] != values[row - 1]);
  }
  first_row_[site + 1] = size;
  for (Index i = 0; i <= site; ++i) site_x_[i] = values[first_row_[i]];
}

Buffer<double> SortedAxis::gather(const double* values, Workers& workers) const {
  if (!values) return {};
  Buffer<double> gathered(rows());
  workers.for_ranges(rows(), kRowGrain, 2, [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) gathered[row] = values[origin(row)];
  });
  return gathered;
}

Sites::Sites(const SortedAxis& axis, const double* row_y, const double* row_weights,
             Workers& workers)
    : size(axis.sites()), x(axis.site_x()), weight(row_weights), y(row_y) {
  if (!axis.has_ties()) {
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
  const Index grain = ceil_div(size, ceil_div(axis.rows(), kRowGrain));
  workers.for_ranges(size, grain, 3, [&](Index begin, Index end) {
    for (Index site = begin; site < end; ++site) {
      const Index first = axis.first_row(site);
      const Index last = axis.first_row(site + 1);
      double total = 0;
      double moment = 0;
      for (Index row = first; row < last; ++row) {
        total += weight_at(row_weights, row);
        moment += weight_at(row_weights, row) * row_y[row];
      }
      double mean = row_y[first];
      if (last - first > 1 && total > 0) {
        // A second pass removes the rounding that a large level leaves in the first.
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

AxisData::AxisData(std::shared_ptr<const SortedAxis> shared_axis, const double* input_y,
                   const double* input_weights, Workers& workers)
    : axis(std::move(shared_axis)),
      y(axis->gather(input_y, workers)),
      weights(axis->gather(input_weights, workers)),
      sites(*axis, y.data(), weights.data(), workers) {}

AxisData::AxisData(const Rows& rows, Workers& workers)
    : AxisData(std::make_shared<SortedAxis>(rows.x.data(), rows.size(), workers), rows.y,
               rows.weights, workers) {
  if (rows.score_weights != rows.weights) {
    own_score_weights = axis->gather(rows.score_weights, workers);
  }
}

}  // namespace planish::detail
