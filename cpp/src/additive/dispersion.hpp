#pragma once

#include "additive/noise_sizes.hpp"

namespace planish::detail {

/// Estimates that need no more than a few digits are made from this many rows.
inline constexpr Index kSampledRows = 32'768;

/// Whether y can show more variance than its family has. Outcomes of 0 and 1 cannot.
bool can_be_overdispersed(const Observations& rows, const Loss& loss);

/// How much y scatters about its mean, which a reweighted fit must know to choose its lams: a
/// gamma's dispersion, the overdispersion of counts, a negative binomial's theta, or the density at
/// a quantile.
class DispersionEstimate {
 public:
  DispersionEstimate(const Observations& rows, const Loss& loss, bool allows_overdispersion);

  [[nodiscard]] bool is_estimated() const { return is_estimated_; }
  [[nodiscard]] const Observations& sample() const { return sample_; }

  /// Gives the dispersion, from the fit at the sample's rows. It sets the loss's theta or softness.
  double update(const Eigen::ArrayXd& links, double df, const NoiseSizes& sizes, Loss& loss) const;

  /// How the noise's size changes along the columns. `links` and `fit_mean` give an early fit of
  /// the quantile, and a fit of the mean, at the sample's rows.
  [[nodiscard]] NoiseSizes sizes_for_quantile(const Layout& layout, const Eigen::ArrayXd& links,
                                              const std::function<Eigen::ArrayXd()>& fit_mean,
                                              Workers& workers) const;

 private:
  [[nodiscard]] double for_quantile(const Eigen::ArrayXd& links, double df, const NoiseSizes& sizes,
                                    Loss& loss) const;
  [[nodiscard]] double pearson(const Eigen::ArrayXd& links, double df, const Loss& loss) const;
  /// The log-likelihood, less what fitting these df gains by chance.
  [[nodiscard]] double restricted_likelihood(const Eigen::ArrayXd& links, double df,
                                             const Loss& loss, double dispersion) const;

  double rows_;
  bool is_estimated_;
  Observations sample_;
  bool has_tied_y_;  ///< For a quantile, whether many y are equal, as amounts of rain are at zero
};

}  // namespace planish::detail
