#pragma once

#include "penalized/banded_solver.hpp"
#include "penalized/bspline_reduction.hpp"
#include "selection/row_smoother.hpp"
#include "spline/spline_smoother.hpp"

// The penalised spline, or P-spline (Eilers and Marx 1996): many B-splines, and a penalty on the
// differences of their coefficients that does the smoothing.
//
//     minimise   sum w (y - sum_j a_j B_j(x))^2  +  lam sum_j (the d-th difference of a at j)^2
//
//        .-.   .-.   .-.   .-.   .-.
//       / B0\ / B1\ / B2\ / B3\ / B4\      A row meets only degree + 1 of the B-splines,
//     -+-----+-----+-----+-----+-----+-    so the equations are banded.
//
// `penalized/` solves them.

namespace planish::detail {

/// A response in a B-spline basis, reduced to what no lam changes.
struct PenalizedProblem {
  /// The penalty's `order` is lowered to the number of distinct x, if those are fewer.
  PenalizedProblem(BSplineBasis splines, int order, const Rows& all_rows, AxisSource source,
                   Workers& workers);

  /// Whether a score needs more than the reduced rows.
  [[nodiscard]] bool visits_rows(Criterion criterion) const {
    return criterion == Criterion::loo ||
           (criterion != Criterion::reml && rows.score_weights != rows.weights);
  }

  /// The solver for the same x under other weights.
  [[nodiscard]] BandedSolver solver_for(const Rows& reweighted, Workers& workers) const;

  Rows rows;
  AxisSource axis;
  BSplineBasis basis;
  Penalty penalty;
  ResponseScale scale;
  double total_weight;  ///< The sum of the weights, as the caller gave them
  double least_weight;  ///< The smallest weight, once they are scaled to at most one
  BandedSolver solver;
};

/// The penalised spline at one lam.
class PenalizedFit final : public SplineSmoother {
 public:
  PenalizedFit(std::shared_ptr<const PenalizedProblem> problem, double lam);

  void evaluate(const Queries& queries, const Outputs& outputs, Workers& workers) const override;
  [[nodiscard]] ResidualSum residual_sum(Workers& workers) const override;
  void check_derivative(int order) const override;
  [[nodiscard]] PiecewisePolynomial pieces() const override;

  [[nodiscard]] double df() const { return problem_->solver.df(solution_); }
  /// The score from the reduced equations alone where those suffice, and else from the rows.
  [[nodiscard]] Trial quickest_score(const Scoring& scoring, Workers& workers) const;

 private:
  using Polynomial = std::array<double, kMostBand>;

  ErrorSums visit_rows(const Visit& visit, Workers& workers) const override;
  [[nodiscard]] double value_at(BSplineBasis::Place place, int derivative) const;
  [[nodiscard]] double variance_at(BSplineBasis::Place place, int derivative = 0) const;
  [[nodiscard]] RowFit row_fit(Index row, bool leave_out, Workers& workers) const;
  [[nodiscard]] double refit_without(Index row, Workers& workers) const;

  std::shared_ptr<const PenalizedProblem> problem_;
  double lam_;
  BandedSolution solution_;
  std::vector<Polynomial> polynomials_;  ///< The curve on each interval, in powers of t
};

}  // namespace planish::detail
