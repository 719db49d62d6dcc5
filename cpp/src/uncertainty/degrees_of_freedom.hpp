#pragma once

#include "neighbors/row_order.hpp"
#include "support/smoother.hpp"

namespace planish::detail {

/// The sum of a fit's variances at its rows, from a sample of them. It is near the trace of the
/// smoother matrix, which would cost a pass over all.
inline double approximate_df(const Smoother& fit, const RowOrder& order, const Rows& rows,
                             Workers& workers) {
  constexpr Index kMostSites = 128;
  const Index count = std::min(order.sites(), kMostSites);
  Eigen::MatrixXd x(count, rows.predictors());
  Eigen::VectorXd weights = Eigen::VectorXd::Zero(count);
  for (Index i = 0; i < count; ++i) {
    const Index site = (2 * i + 1) * order.sites() / (2 * count);
    x.row(i) = rows.x.row(order.input_row(order.first_row(site)));
    order.for_rows(site, site + 1, [&](Index /*site*/, Index row) {
      weights[i] += weight_at(rows.weights, order.input_row(row));
    });
  }
  Eigen::VectorXd values(count);
  Eigen::VectorXd variances(count);
  fit.evaluate({x}, {values.data(), variances.data()}, workers);
  const auto sites = static_cast<double>(order.sites());
  const double df = weights.dot(variances) * sites / static_cast<double>(count);
  return df > 1 ? std::min(df, sites) : 1;
}

/// The degrees of freedom of the noise's variance, once a pilot and a profile have taken theirs.
inline double residual_dof(double rows, double pilot_df, double profile_df) {
  // A pilot that all but interpolates leaves little doubt that the noise is small.
  constexpr double kLeastDof = 3;
  return std::max({(rows - pilot_df) / profile_df, std::min(kLeastDof, rows - 2), 1.0});
}

}  // namespace planish::detail
