#pragma once

#include "neighbors/sites.hpp"
#include "rbf/network_design.hpp"
#include "selection/row_smoother.hpp"
#include "selection/subsample.hpp"

namespace planish::detail {

/// Rows for a network: scaled points, with equal ones pooled into sites, in an order of their own.
struct TrainingSet {
  /// Keeps about one in `stride` sites.
  TrainingSet(const NetworkDesign& design, const OrderedResponse& all_rows, Index stride,
              Workers& workers);

  [[nodiscard]] Index size() const { return points.rows(); }

  /// Calls visit(site, row) for each row.
  template <class Visit>
  void for_rows(const Visit& visit) const {
    for (Index site = 0; site < size(); ++site) {
      order.for_rows(picks[site].item, picks[site].item + 1,
                     [&](Index /*site*/, Index row) { visit(site, row); });
    }
  }

  /// The share of all the rows that are in this set.
  [[nodiscard]] double share_of_rows() const {
    return static_cast<double>(rows) / static_cast<double>(order.rows());
  }

  const RowOrder& order;
  const OrderedResponse& response;
  Subsample picks;
  Eigen::MatrixXd points;
  /// Lowered for sites that were the likelier to be picked, so that the fit stays the same.
  Eigen::ArrayXd weights;
  Eigen::ArrayXd roots;  ///< The square roots of the weights
  double mean;           ///< The weighted mean of y
  Eigen::ArrayXd y;      ///< The sites' means less `mean`
  Index rows = 0;
  double squares_within_sites = 0;  ///< The weighted squares of y about the means of the sites
  /// The same, with each site standing for its `count`
  double counted_squares_within_sites = 0;
};

/// Whether rounding in the units' activations, times these weights on them, stays below `tolerance`
/// times the spread of y.
bool is_sound(const TrainingSet& set, const Eigen::VectorXd& coefficients, double tolerance);

/// A response in the order of a network's design. It is never moved, since its parts view each
/// other.
struct NetworkResponse {
  NetworkResponse(std::shared_ptr<const NetworkDesign> shared_design, const Rows& rows,
                  Workers& workers)
      : design(std::move(shared_design)),
        response(design->distinct, rows, workers),
        all(*design, response, 1, workers) {}
  NetworkResponse(const NetworkResponse&) = delete;
  NetworkResponse& operator=(const NetworkResponse&) = delete;

  /// Up to about `sites` sites, for a search.
  [[nodiscard]] TrainingSet subsample(Index sites, Workers& workers) const {
    return {*design, response, ceil_div(all.size(), sites), workers};
  }

  /// Under the automatic criterion, a network whose ridge is searched is scored as the Gaussian
  /// process that it is (Rasmussen and Williams 2006).
  [[nodiscard]] Scoring scoring(Criterion criterion, const Smoothing& ridge, const Rows& rows,
                                Workers& workers) const;

  std::shared_ptr<const NetworkDesign> design;
  const Scaling& scaling = design->scaling;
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
  /// Hands every row's fit to a visit. Without `squared_rows`, one a site, the fit is Bayesian.
  ErrorSums visit(const TrainingSet& set, const Visit& how,
                  const double* squared_rows = nullptr) const;
};

}  // namespace planish::detail
