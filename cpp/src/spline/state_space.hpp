#pragma once

#include "neighbors/sites.hpp"
#include "support/lanes.hpp"

// The cubic smoothing spline is the posterior mean of an integrated Wiener process (Wecker and
// Ansley 1983). Two filters, one from each end, say what the data on either side of a point know
// about the curve there. Their recursions add only positive terms and never divide by a gap, so
// near ties, any lam and the diffuse start all keep full precision.
//
// Here x is in units of its range, weights are at most one, and each lane has its own q = 1 / lam.

namespace planish::detail {

/// At this q every gap that doubles can tell apart is interpolated.
inline constexpr double kInterpolatingQ = 1e70;

/// What the data on one side know of the value f and the slope s at a point, as a sum of squares:
/// (f - lag * s - mean)^2 / variance + firmness * s^2 - 2 * pull * s. The slope is taken in the
/// direction of the filter.
struct Belief {
  Lanes variance;
  Lanes lag;
  Lanes mean;
  Lanes firmness;
  Lanes pull;

  /// Far below any real information. What little there is makes a slope that nothing fixes zero.
  static Belief diffuse() { return {1e140, 0.0, 0.0, 1e-110, 0.0}; }

  /// Moves on by `gap`. Returns the share of the firmness that survives.
  PLANISH_INLINE Lanes advance(double gap, Lanes q) {
    const Lanes drift = q * gap;
    const Lanes kept = 1.0 / (1.0 + firmness * drift);
    const Lanes arm = lag + 0.5 * gap;
    variance = (variance + drift * (gap * gap * (1.0 / 12))) + (arm * arm * drift) * kept;
    firmness *= kept;
    pull *= kept;
    mean += arm * drift * pull;
    lag = arm * kept + 0.5 * gap;
    return kept;
  }

  /// Takes in a site. Returns the share of the mean that survives.
  PLANISH_INLINE Lanes observe(double weight, double y) {
    const Lanes kept = 1.0 / (1.0 + variance * weight);
    const Lanes surprise = y - mean;
    firmness += (lag * lag * weight) * kept;
    pull += (lag * surprise * weight) * kept;
    mean = y - kept * surprise;
    lag *= kept;
    variance *= kept;
    return kept;
  }
};

/// What both sides together know at a point, without any data at the point itself.
struct Meeting {
  Lanes value;
  Lanes variance;
  Lanes slope;
  Lanes covariance;  ///< Of value and slope

  PLANISH_INLINE Meeting(const Belief& left, const Belief& right) {
    const Lanes inverse = 1.0 / (left.variance + right.variance);
    const Lanes left_share = right.variance * inverse;
    const Lanes right_share = left.variance * inverse;
    const Lanes span = left.lag + right.lag;
    const Lanes slope_variance = 1.0 / (left.firmness + right.firmness + span * span * inverse);
    const Lanes lag = left.lag * left_share - right.lag * right_share;
    slope = (left.pull - right.pull + span * (right.mean - left.mean) * inverse) * slope_variance;
    covariance = lag * slope_variance;
    value = left.mean * left_share + right.mean * right_share + lag * slope;
    variance = left.variance * left_share + lag * covariance;
  }

  /// The share of a residual that is left once data of this weight are added at the point.
  [[nodiscard]] PLANISH_INLINE Lanes kept(double weight) const {
    return 1.0 / (1.0 + variance * weight);
  }
};

/// The sites in the filters' units.
class SplineSeries {
 public:
  SplineSeries(const Rows& rows, Workers& workers);

  [[nodiscard]] Index size() const { return data.sites.size; }
  /// From the site before; zero at both ends.
  [[nodiscard]] double gap(Index site) const {
    return site > 0 && site < size() ? (data.sites.x[site] - data.sites.x[site - 1]) * inverse_range
                                     : 0;
  }
  [[nodiscard]] double weight(Index site) const { return data.sites.weight[site] * inverse_weight; }
  [[nodiscard]] double y(Index site) const { return data.sites.y[site] - level; }

  AxisData data;
  double inverse_range;
  double inverse_weight;
  double level;
};

/// Both filters over a series. They keep their state only between blocks of sites and run again
/// within each, which needs no memory per site and lets the blocks be visited in parallel.
class Filters {
 public:
  static constexpr Index kBlock = 1024;
  static constexpr double kNanoseconds = 20;  ///< Rough cost of a site

  /// What each side knows at each site of a block, short of that site's own data.
  struct Block {
    Index begin;
    Index end;
    Belief before;  ///< At the site before the block, with its data
    std::array<Belief, kBlock> left;
    std::array<Belief, kBlock> right;
  };

  Filters(const SplineSeries& series, Lanes q, Workers& workers);

  /// The block that holds this site, in this thread's scratch space.
  [[nodiscard]] const Block& block_of(Index site) const;

  [[nodiscard]] Lanes q() const { return q_; }

 private:
  const SplineSeries* series_;
  Lanes q_;
  std::vector<Belief> from_left_;
  std::vector<Belief> from_right_;
};

/// The parts of the restricted likelihood, from one filter.
struct Likelihood {
  Lanes squares;  ///< The minimised objective, over the sites' means
  Lanes log_determinant;
};

Likelihood likelihood(const SplineSeries& series, Lanes q, Workers& workers);

}  // namespace planish::detail
