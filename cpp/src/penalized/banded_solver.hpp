#pragma once

#include "penalized/banded_qr.hpp"
#include "penalized/penalty.hpp"

namespace planish::detail {

/// The coefficients at one lam, and their covariance for a sigma of one.
struct BandedSolution {
  std::vector<double> coefficients;  ///< Followed by `kMostBand` zeros
  std::vector<CovarianceRoot> covariance_roots;
};

/// The two parts of minus twice the restricted log-likelihood.
struct RemlParts {
  double objective;        ///< The least value of the penalised sum of squares
  double log_determinant;  ///< log |B'WB + lam D'D|, less log lam for each row of D
};

/// Penalised least squares on a banded basis. The rows are reduced once, and each lam then costs
/// time linear in the coefficients.
class BandedSolver {
 public:
  /// `data` has one equation a coefficient, with room in its band for the penalty's. Its weights
  /// are at most one a row, and `least_weight` is the smallest.
  BandedSolver(BandedQR data, Penalty penalty, double least_weight);

  [[nodiscard]] Index size() const { return std::ssize(data_.rows()); }
  [[nodiscard]] const Penalty& penalty() const { return penalty_; }

  [[nodiscard]] BandedSolution solve(double lam) const;
  [[nodiscard]] RemlParts reml_parts(double lam) const;
  [[nodiscard]] double df(const BandedSolution& solution) const;
  [[nodiscard]] double residual_squares(const BandedSolution& solution) const;

 private:
  /// The data's equations with the penalty's among them.
  [[nodiscard]] BandedQR penalized(double lam) const;
  /// Between its bounds lie all fits that doubles can tell apart, the two limits included.
  [[nodiscard]] double bounded(double lam) const;

  BandedQR data_;
  Penalty penalty_;
  std::vector<BandRow> differences_;  ///< The rows of D, by the coefficient at which they start
  double least_lam_;
};

}  // namespace planish::detail
