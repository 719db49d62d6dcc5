#pragma once

#include "spline/spline_smoother.hpp"

namespace planish::detail {

/// A spline with its lam in the caller's units.
struct ChosenSpline {
  std::shared_ptr<const SplineSmoother> smoother;
  double lam;
  std::optional<Selection> selection;
};

/// In the factory's own unit.
double lam_for_df(const SplineFactory& factory, double df, Workers& workers);

/// Fits at a fixed lam, at the lam that gives `df`, or at the best one, which takes a `scoring`.
ChosenSpline choose_spline(const SplineFactory& factory, const Smoothing& lam,
                           std::optional<double> df, const std::optional<Scoring>& scoring,
                           Workers& workers);

}  // namespace planish::detail
