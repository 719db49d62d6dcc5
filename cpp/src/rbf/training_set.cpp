#include "rbf/training_set.hpp"

namespace planish::detail {

TrainingSet::TrainingSet(const Eigen::MatrixXd& all_points, const DistinctPoints& distinct,
                         const OrderedResponse& all_rows, Index stride, Workers& workers)
    : order(distinct),
      response(all_rows),
      step(stride),
      points(distinct.pick(all_points, stride, workers)) {
  using Strided = Eigen::Map<const Eigen::ArrayXd, 0, Eigen::InnerStride<>>;
  weights = Strided(response.sites.weight, size(), Eigen::InnerStride<>(stride));
  roots = weights.sqrt();
  y = Strided(response.sites.y, size(), Eigen::InnerStride<>(stride));
  mean = y[0] + (weights * (y - y[0])).sum() / weights.sum();
  y -= mean;
}

RowFit SiteFits::row_fit(const TrainingSet& set, Index site, Index row) const {
  const OrderedResponse& response = set.response;
  const double y = response.y[row];
  const double residual = (y - response.sites.y[site * set.step]) + scale * residuals[site];
  const double share = response.weight(row) / set.weights[site];
  const double loo_residual = share == 1
                                  ? residuals[site] / others_share[site]
                                  : residual / (1 - share + share * scale * others_share[site]);
  return {set.order.origin(row),
          y,
          response.score_weight(row),
          y - residual,
          share * (1 - scale * others_share[site]),
          loo_residual};
}

Trial SiteFits::score(const TrainingSet& set, const Scoring& scoring) const {
  ErrorSums sums;
  set.for_rows(
      [&](Index site, Index row) { row_fit(set, site, row).add_to(sums, scoring.leaves_out()); });
  return scoring(sums);
}

void SiteFits::store_in(const TrainingSet& set, Diagnostics& rows) const {
  set.for_rows([&](Index site, Index row) { row_fit(set, site, row).store_in(rows); });
}

}  // namespace planish::detail
