#pragma once

#include <cmath>
#include <optional>

#include "neighbors/row_order.hpp"
#include "support/rows.hpp"

// Tells correlated noise from signal, with no fit. The noise is one of `NoiseShapes`, and explains
// the `Octaves` up to some length of block. Longer blocks hold a signal too, so they can only show
// that the noise is not larger than they are. All shapes and lengths are averaged by their
// posterior chances.

namespace planish::detail {

/// Noise by how much it moves a fit, at each amount of smoothing.
class EffectiveNoise {
 public:
  /// Independent noise with this variance at a weight of one.
  explicit EffectiveNoise(double variance) : white_(variance) {}
  /// The arrays have an element for fits with 1, 2, 4, ... of the `sites` to a degree of freedom.
  EffectiveNoise(double sites, Eigen::ArrayXd log_variances, Eigen::ArrayXd doubts, double white,
                 double correlation)
      : sites_(sites),
        log_variances_(std::move(log_variances)),
        doubts_(std::move(doubts)),
        white_(white),
        correlation_(correlation) {}

  /// That of neighbouring sites, without any outliers.
  [[nodiscard]] double correlation() const { return correlation_; }

  /// The variance that independent noise would need, to move a fit with this df as much.
  [[nodiscard]] double variance(double df) const {
    return white_ + (sites_ > 0 ? std::exp(at(log_variances_, df)) : 0);
  }
  /// The same for a fit to a scattered share of the sites, which are less correlated.
  [[nodiscard]] double variance(double df, double share) const {
    return std::lerp(variance(std::max(sites_, df)), variance(df), share);
  }
  /// The variance of the logarithm of `variance`, as an estimate.
  [[nodiscard]] double doubt(double df) const { return sites_ > 0 ? at(doubts_, df) : 0; }

 private:
  [[nodiscard]] double at(const Eigen::ArrayXd& table, double df) const;

  double sites_ = 0;
  Eigen::ArrayXd log_variances_;
  Eigen::ArrayXd doubts_;
  double white_;
  double correlation_ = 0;
};

/// What y shows along one predictor.
struct SerialTraits {
  /// Nothing without evidence of a correlation
  std::optional<EffectiveNoise> correlated_noise{};
  /// Roughly the degrees of freedom that the finest clear signal needs; zero if there is none
  double detail = 0;
  bool has_much_detail = false;
  bool has_jumps = false;  ///< Whether steps make up much of the differences between neighbours
  /// From 0 to 1, how clearly the correlation outlasts every shape, as that of a random walk does
  double walk = 0;
};

/// `order` must ascend.
SerialTraits examine_series(const RowOrder& order, const Rows& rows, Workers& workers);

}  // namespace planish::detail
