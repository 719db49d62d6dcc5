#include "uncertainty/axis_noise.hpp"

#include "uncertainty/degrees_of_freedom.hpp"

namespace planish::detail {
namespace {

/// Residuals, each times the root of its weight, in the order of x.
struct Residuals {
  Eigen::ArrayXd x;
  Eigen::ArrayXd own;
  Eigen::ArrayXd before;  ///< The mean of those at the site before; at the start of a run, its own
};

/// Those of all rows, or on large data of evenly spread runs of sites.
Residuals residuals_of(const Smoother& curve, const SortedAxis& axis, const Rows& rows,
                       Workers& workers) {
  constexpr Index kMostRows = 16'384;
  constexpr Index kRunLength = 16;
  constexpr Index kFewestRuns = 64;
  const Index stride = std::clamp<Index>(axis.sites() / (kRunLength * kFewestRuns), 1,
                                         ceil_div(rows.size(), kMostRows));
  std::vector<Index> sites;
  std::vector<double> site_x;
  Index count = 0;
  for (Index first = 0; first < axis.sites(); first += stride * kRunLength) {
    for (Index site = first; site < std::min(first + kRunLength, axis.sites()); ++site) {
      sites.push_back(site);
      site_x.push_back(axis.site_x()[site]);
      count += axis.rows_in(site, site + 1);
    }
  }
  Eigen::VectorXd fitted(sites.size());
  curve.evaluate({Eigen::Map<const Eigen::VectorXd>(site_x.data(), fitted.size())}, {fitted.data()},
                 workers);

  Residuals residuals{Eigen::ArrayXd(count), Eigen::ArrayXd(count), Eigen::ArrayXd(count)};
  double before = 0;
  for (Index i = 0, next = 0; i < fitted.size(); ++i) {
    const Index first = next;
    double sum = 0;
    axis.for_rows(sites[i], sites[i] + 1, [&](Index /*site*/, Index ordered) {
      const Index row = axis.input_row(ordered);
      residuals.x[next] = site_x[i];
      residuals.own[next] = std::sqrt(weight_at(rows.weights, row)) * (rows.y[row] - fitted[i]);
      sum += residuals.own[next++];
    });
    const double mean = sum / static_cast<double>(next - first);
    if (i == 0 || sites[i - 1] + 1 != sites[i]) before = mean;
    std::fill(&residuals.before[first], residuals.before.data() + next,
              std::exchange(before, mean));
  }
  return residuals;
}

}  // namespace

AxisNoise::AxisNoise(const SortedAxis& axis, const Rows& rows, const Scoring& scoring,
                     const PilotFit& best, Workers& workers)
    : effective_(scoring.traits()->serial.correlated_noise.value_or(EffectiveNoise(0))) {
  const double copies = scoring.traits()->copies;
  const bool is_correlated = scoring.traits()->serial.correlated_noise.has_value();
  const auto size = static_cast<double>(rows.size());
  const Residuals residuals = residuals_of(*best.curve, axis, rows, workers);
  // One step of decorrelation leaves some dependence, and all of it among tied rows.
  constexpr double kDependenceLeft = 1.5;
  const double dependence =
      is_correlated ? kDependenceLeft * size / static_cast<double>(axis.sites()) : copies;
  profile_ = NoiseProfile(residuals.x, (residuals.own - correlation() * residuals.before).square(),
                          dependence, workers);
  const Eigen::ArrayXd factors = residuals.x.unaryExpr(std::cref(profile_.factors()));
  mean_factor_ = factors.mean();

  const double mean_square = (residuals.own.square() / factors).mean();
  const double distinct = size / copies;
  if (is_correlated) {
    // The curve has taken up its share of the noise.
    variance_ = mean_square + effective_.variance(best.df) / mean_factor_ * best.df / size;
  } else {
    constexpr double kLeastSpareShare = 1e-6;
    variance_ = mean_square / std::max(1 - best.df / distinct, kLeastSpareShare);
    effective_ = EffectiveNoise(variance_ * copies * mean_factor_);
  }
  dof_ = residual_dof(distinct, best.df, profile_.df());
}

Polyline AxisNoise::felt_by(double df, Variance kind) const {
  Polyline felt = profile_.felt_by(df, kind);
  felt.y *= effective_.variance(df) / mean_factor_;
  return felt;
}

}  // namespace planish::detail
