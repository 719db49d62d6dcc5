#pragma once

#include "neighbors/distinct_points.hpp"
#include "neighbors/scaling.hpp"
#include "neighbors/sites.hpp"
#include "selection/row_smoother.hpp"
#include "selection/subsample.hpp"

namespace planish::detail {

/// Rows for a network: scaled points, with equal ones pooled into sites, in an order of their own.
struct TrainingSet {
  /// Keeps about one in `stride` sites.
  TrainingSet(const Eigen::MatrixXd& all_points, const DistinctPoints& distinct,
              const OrderedResponse& all_rows, Index stride, Workers& workers);

  [[nodiscard]] Index size() const { return points.rows(); }

  /// Calls visit(site, row) for each row.
  template <class Visit>
  void for_rows(const Visit& visit) const {
    for (Index site = 0; site < size(); ++site) {
      order.for_rows(picks[site].item, picks[site].item + 1,
                     [&](Index /*site*/, Index row) { visit(site, row); });
    }
  }

  const RowOrder& order;
  const OrderedResponse& response;
  Subsample picks;
  Eigen::MatrixXd points;
  /// Lowered for sites that were the likelier to be picked, so that the fit stays the same.
  Eigen::ArrayXd weights;
  Eigen::ArrayXd roots;  ///< Of the weights
  double mean;           ///< Of y, weighted
  Eigen::ArrayXd y;      ///< The sites' means less `mean`
};

/// The data of a network, scaled and pooled. It is never moved, since its parts view each other.
struct NetworkData {
  NetworkData(const Rows& rows, bool scale, Workers& workers)
      : scaling(rows.x, scale, workers),
        points(scaling.apply(rows.x, workers)),
        distinct(points, workers),
        response(distinct, rows, workers),
        all(points, distinct, response, 1, workers) {}
  NetworkData(const NetworkData&) = delete;
  NetworkData& operator=(const NetworkData&) = delete;

  /// Up to about `sites` sites, for a search.
  [[nodiscard]] TrainingSet subsample(Index sites, Workers& workers) const {
    return {points, distinct, response, ceil_div(all.size(), sites), workers};
  }

  Scaling scaling;
  Eigen::MatrixXd points;
  DistinctPoints distinct;
  OrderedResponse response;
  TrainingSet all;
};

/// How a linear smoother fits the sites' means.
struct SiteFits {
  Eigen::ArrayXd residuals;
  Eigen::ArrayXd others_share;  ///< One less the site's leverage
  /// Both are divided by this, so that their ratio survives at interpolation, where it is zero.
  double scale = 1;

  [[nodiscard]] RowFit row_fit(const TrainingSet& set, Index site, Index row) const;
  [[nodiscard]] Trial score(const TrainingSet& set, const Scoring& scoring) const;
  void store_in(const TrainingSet& set, Diagnostics& rows) const;
};

}  // namespace planish::detail
