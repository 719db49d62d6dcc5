#pragma once

#include "rbf/gap_probes.hpp"
#include "support/dense.hpp"

// With the weighted features F, and F'F = Q T Q' for a tridiagonal T (Elden 1977), the hat matrix
// at any ridge is
//
//     H = (F Q) (T + ridge)^-1 (F Q)'.
//
//     F  --once, cubic-->  F Q and T  --for each ridge, one pass-->  H y and the diagonal of H

namespace planish::detail {

/// A network's fits at every ridge. One reduction to tridiagonal form makes each cost a single pass
/// over the basis, at a third of the price of an eigendecomposition.
class RidgePath {
 public:
  /// Ridge regression on these units, with a free bias. The set and the probes must outlive a path.
  static RidgePath of_units(const TrainingSet& set, const Units& units, const GapProbes& probes,
                            Workers& workers);
  /// A unit of this spread at every site.
  static RidgePath of_kernel(const TrainingSet& set, double spread, const GapProbes& probes,
                             Workers& workers);

  /// Chooses the ridge. Under `may_interpolate`, an automatic search also tries zero.
  /// `score_tiny`, if given, scores the ridges that this reduction would lose in rounding.
  [[nodiscard]] Selection select(const Smoothing& ridge, bool may_interpolate,
                                 const Scoring& scoring, Workers& workers,
                                 const std::function<Trial(double)>& score_tiny = {}) const;

 private:
  struct Recurrence;

  /// `rises` has a row a probe, and like `features` a column a feature.
  static RidgePath of_features(const TrainingSet& set, Eigen::MatrixXd features,
                               const Eigen::MatrixXd& rises, Workers& workers);
  RidgePath(const TrainingSet& set, const Tridiagonal& reduced, bool complete);
  Eigen::VectorXd set_basis_rows(Index first, const Eigen::MatrixXd& rows);
  [[nodiscard]] std::optional<Recurrence> recurrence(double ridge) const;
  void score(std::span<const double> ridges, const Scoring& scoring, Trial* out) const;
  [[nodiscard]] Trial likelihood(const Recurrence& steps, double ridge,
                                 const Scoring& scoring) const;

  const TrainingSet* set_;
  const GapProbes* probes_ = nullptr;
  /// The probes' rises for each turned feature, or for each site's unit if this is a kernel
  Eigen::MatrixXd rises_;
  bool complete_;  ///< The basis spans everything, and gives the residuals instead of the fit.
  bool is_kernel_ = false;
  Eigen::MatrixXd
      basis_;  ///< The turned features, stored as one strip of a few sites after another
  Eigen::VectorXd diagonal_;
  Eigen::VectorXd below_;
  Eigen::VectorXd projections_;
  double size_ = 0;  ///< A rough bound on the largest eigenvalue
};

}  // namespace planish::detail
