#pragma once

#include "neighbors/sorted_axis.hpp"
#include "spline/spline_smoother.hpp"

namespace planish::detail {

/// A search for lam that is quick, and good to a few percent of the df.
Selection rough_search(const SplineFactory& splines, const Scoring& scoring, Workers& workers);

/// One of the pilot's splines.
struct PilotFit {
  std::shared_ptr<const Smoother> curve;
  double df;
};

/// Smoothing splines that stand in for the true curve, whatever the model under study does. Large
/// data are first pooled into blocks that are far shorter than any of their features.
class Pilot {
 public:
  /// `scoring` is that of a smoothing spline on the rows. `detail` is the most df that may be
  /// needed.
  Pilot(const std::shared_ptr<const SortedAxis>& axis, const Rows& rows, const Scoring& scoring,
        double detail, Workers& workers);

  /// The x of the sites or of the blocks, ascending.
  [[nodiscard]] const Eigen::ArrayXd& grid() const { return grid_; }

  /// The best guess at the curve.
  [[nodiscard]] PilotFit best(Workers& workers) const { return at(lam_, workers); }
  /// A rougher one, whose own bias is small beside its standard error.
  [[nodiscard]] PilotFit unbiased(Workers& workers) const;
  /// The spline with these degrees of freedom, or the nearest that there is.
  [[nodiscard]] PilotFit with_df(double df, Workers& workers) const;

 private:
  void choose_lam(const Scoring& scoring, Workers& workers);
  [[nodiscard]] PilotFit at(double lam, Workers& workers) const {
    return {splines_->fit(lam, workers), splines_->df(lam, workers)};
  }

  Eigen::ArrayXd grid_;
  std::unique_ptr<SplineFactory> splines_;
  double lam_ = 0;
  double undersmoothing_ = 1;  ///< The best lam over that of the unbiased spline
};

}  // namespace planish::detail
