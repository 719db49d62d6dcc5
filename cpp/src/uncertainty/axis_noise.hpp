#pragma once

#include "uncertainty/noise_profile.hpp"
#include "uncertainty/pilot.hpp"

namespace planish::detail {

/// The noise along one predictor: the correlation that `scoring` found, with the size of the
/// residuals from the best guess at the curve.
class AxisNoise {
 public:
  AxisNoise(const SortedAxis& axis, const Rows& rows, const Scoring& scoring, const PilotFit& best,
            Workers& workers);

  [[nodiscard]] double correlation() const { return effective_.correlation(); }
  [[nodiscard]] bool size_varies() const { return profile_.varies(); }
  [[nodiscard]] double row_variance(double x) const { return variance_ * profile_.factors()(x); }

  /// What turns the variance of a fit with these df, under white noise of size one, into its own.
  [[nodiscard]] Polyline felt_by(double df, Variance kind) const;
  /// The degrees of freedom of that, for Student's t.
  [[nodiscard]] double dof(double df) const {
    // Beyond this, the tails of Student's t are far heavier than the doubt warrants.
    constexpr double kMostDoubt = 0.35;
    return 1 / (1 / dof_ + std::min(effective_.doubt(df), kMostDoubt) / 2);
  }
  /// Those of `row_variance`.
  [[nodiscard]] double row_dof() const { return dof_; }

 private:
  NoiseProfile profile_;
  double variance_;           ///< That of a row of weight one, where the profile is one
  EffectiveNoise effective_;  ///< On average over the rows
  double mean_factor_;        ///< The average of the profile
  double dof_;
};

}  // namespace planish::detail
