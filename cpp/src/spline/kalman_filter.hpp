#pragma once

#include "neighbors/sites.hpp"
#include "support/lanes.hpp"

// The cubic smoothing spline is the posterior mean of an integrated Wiener process (Wahba 1978;
// Wecker and Ansley 1983), so Kalman filters find it in linear time. The state is the value f and
// the slope s. Over a gap d, and at a site of weight w:
//
//     f' = f + d s + e1,   s' = s + e2,   cov(e) = q [d^3/3  d^2/2]       y = f + noise of
//                                                    [d^2/2  d    ]       variance 1 / w
//
//     left filter   o--->o--->o--->   x   <---o<---o<---o   right filter
//                               TwoSidedState
//
// Two filters, one from each end, say what the data on either side of a point know about the state
// there. Combining them (Fraser and Potter 1969) gives the fit without the point's own data, from
// which the fit, the leverage and the leave-one-out residual all follow. The filters keep the slope
// in information form. Their recursions then add only positive terms and never divide by a gap, so
// near ties, any lam and the diffuse start all keep full precision.
//
// Here x is in units of its range, weights are at most one, and each lane has its own q = 1 / lam.

namespace planish::detail {

/// At this q every gap that doubles can tell apart is interpolated.
inline constexpr double kInterpolatingQ = 1e70;

/// What the data on one side know of the value f and the slope s at a point. Minus twice the
/// log-density is (f - lever s - mean)^2 / variance + slope_precision s^2 - 2 slope_information s,
/// with the slope taken in the direction of the filter.
struct FilterState {
  Lanes variance;           ///< The variance of f, given s
  Lanes lever;              ///< How far f moves with s
  Lanes mean;               ///< The mean of f, given s = 0
  Lanes slope_precision;    ///< One over the variance of s
  Lanes slope_information;  ///< The mean of s times its precision

  /// Far below any real information. What little there is makes a slope that nothing fixes zero.
  static FilterState diffuse() { return {1e140, 0.0, 0.0, 1e-110, 0.0}; }

  /// The prediction step, over `gap`. Returns the share of the slope's precision that survives.
  PLANISH_INLINE Lanes predict(double gap, Lanes q) {
    const Lanes drift = q * gap;
    const Lanes kept = 1.0 / (1.0 + slope_precision * drift);
    const Lanes arm = lever + 0.5 * gap;
    variance = (variance + drift * (gap * gap * (1.0 / 12))) + (arm * arm * drift) * kept;
    slope_precision *= kept;
    slope_information *= kept;
    mean += arm * drift * slope_information;
    lever = arm * kept + 0.5 * gap;
    return kept;
  }

  /// The update step, with one site. Returns the share of the mean that survives.
  PLANISH_INLINE Lanes update(Lanes weight, Lanes y) {
    const Lanes kept = 1.0 / (1.0 + variance * weight);
    const Lanes surprise = y - mean;
    slope_precision += (lever * lever * weight) * kept;
    slope_information += (lever * surprise * weight) * kept;
    mean = y - kept * surprise;
    lever *= kept;
    variance *= kept;
    return kept;
  }
};

/// What both sides together know at a point, without any data at the point itself.
struct TwoSidedState {
  Lanes value;
  Lanes variance;
  Lanes slope;
  Lanes slope_variance;
  Lanes covariance;  ///< The covariance of the value and the slope

  PLANISH_INLINE TwoSidedState(const FilterState& left, const FilterState& right) {
    const Lanes inverse = 1.0 / (left.variance + right.variance);
    const Lanes left_share = right.variance * inverse;
    const Lanes right_share = left.variance * inverse;
    const Lanes span = left.lever + right.lever;
    slope_variance = 1.0 / (left.slope_precision + right.slope_precision + span * span * inverse);
    const Lanes lever = left.lever * left_share - right.lever * right_share;
    slope = (left.slope_information - right.slope_information +
             span * (right.mean - left.mean) * inverse) *
            slope_variance;
    covariance = lever * slope_variance;
    value = left.mean * left_share + right.mean * right_share + lever * slope;
    variance = left.variance * left_share + lever * covariance;
  }

  /// The share of a residual that is left once data of this weight are added at the point.
  [[nodiscard]] PLANISH_INLINE Lanes kept(double weight) const {
    return 1.0 / (1.0 + variance * weight);
  }
};

/// The sites in the filters' units.
class SplineSeries {
 public:
  SplineSeries(std::shared_ptr<const SortedAxis> axis, const Rows& rows, Workers& workers);

  [[nodiscard]] Index size() const { return data.sites.size; }
  /// From the site before; zero at both ends.
  [[nodiscard]] double gap(Index site) const {
    return site > 0 && site < size() ? (data.sites.x[site] - data.sites.x[site - 1]) * inverse_range
                                     : 0;
  }
  [[nodiscard]] double weight(Index site) const { return data.sites.weight[site] * inverse_weight; }
  [[nodiscard]] double y(Index site) const { return data.sites.y[site] - y_origin; }

  AxisResponse data;
  double inverse_range;
  double inverse_weight;
  double y_origin;
};

/// Both filters over a series. They keep their state only between blocks of sites and run again
/// within each, which needs no memory per site and lets the blocks be visited in parallel.
class KalmanFilters {
 public:
  static constexpr Index kBlock = 1024;
  static constexpr double kNanoseconds = 20;  ///< Rough cost of a site

  /// What each side knows at each site of a block, short of that site's own data.
  struct Block {
    Index begin;
    Index end;
    FilterState before;  ///< The left filter at the site before the block, with its data
    std::array<FilterState, kBlock> left;
    std::array<FilterState, kBlock> right;
  };

  KalmanFilters(const SplineSeries& series, Lanes q, Workers& workers);

  /// Runs both filters over the block that holds this site.
  void run_block(Index site, Block& block) const;

  [[nodiscard]] Lanes q() const { return q_; }

 private:
  const SplineSeries* series_;
  Lanes q_;
  std::vector<FilterState> from_left_;
  std::vector<FilterState> from_right_;
};

/// The parts of the restricted likelihood, from one filter.
struct Likelihood {
  Lanes squares;  ///< The minimised objective, over the sites' means
  Lanes log_determinant;
};

/// A filter waits on its own divisions, so this many together cost little more than one.
inline constexpr std::size_t kFiltersAbreast = 2;

std::array<Likelihood, kFiltersAbreast> likelihoods(const SplineSeries& series,
                                                    const std::array<Lanes, kFiltersAbreast>& q,
                                                    Workers& workers);

}  // namespace planish::detail
