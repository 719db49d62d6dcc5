#include "rbf/training_set.hpp"

namespace planish::detail {

TrainingSet::TrainingSet(const NetworkDesign& design, const OrderedResponse& all_rows, Index stride,
                         Workers& workers)
    : order(design.distinct),
      response(all_rows),
      picks(Subsample::of_sites(design.distinct, all_rows, stride)),
      points(design.distinct.pick(design.points, picks.size(), workers,
                                  [this](Index i) { return picks[i].item; })),
      weights(size()),
      y(size()) {
  for (Index i = 0; i < size(); ++i) {
    const auto [site, count] = picks[i];
    weights[i] = response.sites.weight[site] * count / static_cast<double>(stride);
    y[i] = response.sites.y[site];
  }
  roots = weights.sqrt();
  mean = y[0] + (weights * (y - y[0])).sum() / weights.sum();
  y -= mean;
  rows = size();
  if (!order.has_ties()) return;
  rows = 0;
  for_rows([&](Index site, Index row) {
    ++rows;
    const double squares =
        response.weight(row) * square(response.y[row] - response.sites.y[picks[site].item]);
    squares_within_sites += squares;
    counted_squares_within_sites += picks[site].count * squares;
  });
}

bool is_sound(const TrainingSet& set, const Eigen::VectorXd& coefficients, double tolerance) {
  return std::numeric_limits<double>::epsilon() * coefficients.stableNorm() <=
         tolerance * set.y.matrix().stableNorm() / std::sqrt(set.size());
}

Scoring NetworkResponse::scoring(Criterion criterion, const Smoothing& ridge, const Rows& rows,
                                 Workers& workers) const {
  Criterion if_noisy = ridge.is_automatic() ? Criterion::reml : Criterion::aicc;
  // Only leaving out can score a fit that is asked to interpolate.
  if (std::ranges::count(ridge.values(), 0.0) > 0) if_noisy = Criterion::loo;
  return {criterion,
          {if_noisy, if_noisy, Criterion::loo},
          rows,
          [this]() -> const RowOrder& { return design->distinct; },
          workers};
}

RowFit SiteFits::row_fit(const TrainingSet& set, Index site, Index row) const {
  const OrderedResponse& response = set.response;
  const double y = response.y[row];
  const Index among_all = set.picks[site].item;
  const double residual = (y - response.sites.y[among_all]) + scale * residuals[site];
  const double share = response.weight(row) / response.sites.weight[among_all];
  const double loo_residual = share == 1
                                  ? residuals[site] / others_share[site]
                                  : residual / (1 - share + share * scale * others_share[site]);
  const double leverage = share * (1 - scale * others_share[site]);
  return {set.order.input_row(row),
          y,
          response.score_weight(row),
          y - residual,
          leverage,
          loo_residual,
          response.weight(row),
          leverage};
}

Trial SiteFits::score(const TrainingSet& set, const Scoring& scoring) const {
  if (set.order.has_ties() && !scoring.leaves_out() && set.response.own_score_weights.empty()) {
    ErrorSums pooled{.squares = set.counted_squares_within_sites};
    for (Index site = 0; site < set.size(); ++site) {
      const auto [item, count] = set.picks[site];
      const double weight = set.response.sites.weight[item];
      pooled += ErrorSums{weight * square(scale * residuals[site]), weight,
                          1 - scale * others_share[site],
                          static_cast<double>(set.order.rows_in(item, item + 1))}
                    .times(count);
    }
    return scoring(pooled, set.share_of_rows());
  }
  ErrorSums sums;
  set.for_rows([&](Index site, Index row) {
    ErrorSums own;
    row_fit(set, site, row).add_to(own, scoring.leaves_out());
    sums += own.times(set.picks[site].count);
  });
  return scoring(sums, set.share_of_rows());
}

ErrorSums SiteFits::visit(const TrainingSet& set, const Visit& how,
                          const double* squared_rows) const {
  RowSink sink(how);
  set.for_rows([&](Index site, Index row) {
    RowFit fit = row_fit(set, site, row);
    if (squared_rows) fit.squared_row = squared_rows[site];
    sink.add(fit);
  });
  return sink.finish();
}

}  // namespace planish::detail
