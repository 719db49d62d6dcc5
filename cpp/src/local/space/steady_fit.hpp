#pragma once

#include <map>

#include "local/space/point_fit.hpp"
#include "local/steadying.hpp"

namespace planish::detail {

/// Applies `steadying.hpp` among several predictors. One serves one task.
///
/// A point counts as between rows while it is inside their convex hull.
class SteadyFitter {
 public:
  struct Weighting {
    SiteWeights wanted;
    SiteWeights for_health;  ///< The same, with the squares that sum to the squared shares
    double heaviest;         ///< The largest weight of a row
  };

  SteadyFitter(const SpaceResponse& data, const LocalSpec& spec, double gaussian_cutoff,
               const Weighting& weighting)
      : data_(data),
        spec_(spec),
        cutoff_(gaussian_cutoff),
        weighting_(weighting),
        search_(data.tree) {}

  /// Null if the fit in the point's own window stands. The result is valid until the next call.
  const PointFit* steadied(const double* point, const PointFit& own);

 private:
  /// One inside the hull, falling to zero just outside, where fits extrapolate freely.
  [[nodiscard]] double concern_within_hull(const double* point, double nearest) const;
  [[nodiscard]] WindowHealth health_of(const PointFit& fit, int degree, const double* point);
  const PointFit& fit(const double* point, int degree, double h, const SiteWeights& weights);

  const SpaceResponse& data_;
  LocalSpec spec_;
  double cutoff_;
  Weighting weighting_;
  BallSearch search_;
  std::map<int, PointFitter> fitters_;   ///< By degree
  std::map<int, Index> possible_terms_;  ///< By degree, those that all the rows support
  PointFit result_{};
};

}  // namespace planish::detail
