#pragma once

#include "selection/row_smoother.hpp"
#include "spline/bspline_basis.hpp"
#include "spline/spline_smoother.hpp"

namespace planish::detail {

/// The part of a penalised spline that no lam changes. Weights are scaled to at most one.
struct PenalizedDesign {
  PenalizedDesign(const Rows& all_rows, Index size, int degree, int wanted_order, Workers& workers);

  /// Between these bounds lie all fits that doubles can tell apart, the two limits included.
  [[nodiscard]] double bounded(const BandedQR& equations, double lam) const;

  /// The data's equations with the penalty's among them.
  [[nodiscard]] BandedQR penalized(const BandedQR& equations, double lam) const;
  [[nodiscard]] BandedQR reduce(const Rows& some_rows, Workers& workers) const;

  Rows rows;
  BSplineBasis basis;
  int order;  ///< Of the penalty; lowered to the number of distinct x if those are fewer
  double weight_scale;
  double total_weight;  ///< Unscaled
  double least_weight;  ///< Scaled
  double level;
  BandedQR data;
};

/// The penalised spline at one lam.
class PenalizedFit final : public SplineSmoother {
 public:
  PenalizedFit(std::shared_ptr<const PenalizedDesign> design, double lam);

  void evaluate(const Queries& queries, const Answers& answers, Workers& workers) const override;
  void diagnose(Diagnostics& rows, Workers& workers) const override;
  [[nodiscard]] ResidualSum residual_sum(Workers& workers) const override;
  void check_derivative(int order) const override;
  [[nodiscard]] PiecewisePolynomial pieces() const override;

  [[nodiscard]] double df() const;
  [[nodiscard]] Trial score(const Scoring& scoring, Workers& workers) const;

 private:
  using Polynomial = std::array<double, kMostBand>;

  [[nodiscard]] double value_at(BSplineBasis::Place place, int derivative) const;
  [[nodiscard]] double variance_at(BSplineBasis::Place place) const;
  [[nodiscard]] RowFit row_fit(Index row, bool leave_out, Workers& workers) const;
  [[nodiscard]] double refit_without(Index row, Workers& workers) const;

  std::shared_ptr<const PenalizedDesign> design_;
  double lam_;
  std::vector<double> coefficients_;
  std::vector<CovarianceRoot> roots_;
  std::vector<Polynomial> polynomials_;  ///< Of each interval, in t
};

}  // namespace planish::detail
