#pragma once

#include <memory>

#include "neighbors/sorted_axis.hpp"
#include "support/rows.hpp"

namespace planish::detail {

/// The rows at each distinct x as one: their total weight and their weighted mean of y.
class Sites {
 public:
  /// `row_y` and the optional `row_weights` are in the given order and must outlive this.
  Sites(const RowOrder& order, const double* row_y, const double* row_weights, Workers& workers);
  Sites(const SortedAxis& axis, const double* row_y, const double* row_weights, Workers& workers)
      : Sites(static_cast<const RowOrder&>(axis), row_y, row_weights, workers) {
    x = axis.site_x();
  }

  /// The x and y of `other`, which must outlive this, under other weights.
  Sites(const Sites& other, Buffer<double> site_weights)
      : size(other.size),
        x(other.x),
        weight(site_weights.data()),
        y(other.y),
        own_weight_(std::move(site_weights)) {}

  Index size;
  const double* x = nullptr;  ///< The sites' positions, for one predictor only
  const double* weight;
  const double* y;

 private:
  Buffer<double> own_weight_;
  Buffer<double> own_y_;
};

/// A total weight and a weighted mean of y.
struct Pooled {
  double weight = 0;
  double y = 0;
};

/// What remains of a site without one of its rows, summed afresh so that nothing cancels.
Pooled pool_without(const RowOrder& order, const double* row_y, const double* row_weights,
                    Index site, Index row);

/// Each site's sum of its rows' squared weights, each over its optional divisor.
Buffer<double> squared_site_weights(const RowOrder& order, const double* row_weights,
                                    const double* divisors = nullptr);

/// A response and its weights, in some order of the rows.
struct OrderedResponse {
  template <class Order>
  OrderedResponse(const Order& order, const Rows& rows, Workers& workers)
      : y(order.gather(rows.y, workers)),
        weights(order.gather(rows.weights, workers)),
        own_score_weights(order.gather(
            rows.score_weights == rows.weights ? nullptr : rows.score_weights, workers)),
        sites(order, y.data(), weights.data(), workers),
        heaviest_weight_(
            weights.empty() ? 1 : Eigen::ArrayXd::Map(weights.data(), weights.size()).maxCoeff()) {}

  [[nodiscard]] double weight(Index row) const { return weight_at(weights.data(), row); }
  [[nodiscard]] double score_weight(Index row) const {
    return own_score_weights.empty() ? weight(row) : own_score_weights[row];
  }

  [[nodiscard]] double heaviest_weight() const { return heaviest_weight_; }

  /// What remains of a site without one of its rows.
  [[nodiscard]] Pooled without(const RowOrder& order, Index site, Index row) const {
    if (order.rows_in(site, site + 1) == 1) return {};
    const double rest = sites.weight[site] - weight(row);
    // Few rows of a site can outweigh the rest, so summing afresh for those keeps the cost linear.
    if (rest < weight(row)) return pool_without(order, y.data(), weights.data(), site, row);
    return {rest, sites.y[site] + weight(row) / rest * (sites.y[site] - y[row])};
  }
  /// The weighted squares of y about the means of its sites.
  [[nodiscard]] double squares_within_sites(const RowOrder& order) const;

  Buffer<double> y;
  Buffer<double> weights;  ///< The rows' weights; empty if all are one
  Buffer<double> own_score_weights;
  Sites sites;

 private:
  double heaviest_weight_;
};

/// A response in the order of its one predictor.
struct AxisResponse : OrderedResponse {
  AxisResponse(std::shared_ptr<const SortedAxis> shared_axis, const Rows& rows, Workers& workers)
      : OrderedResponse(*shared_axis, rows, workers), axis(std::move(shared_axis)) {}

  std::shared_ptr<const SortedAxis> axis;
};

}  // namespace planish::detail
