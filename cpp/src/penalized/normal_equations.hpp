#pragma once

#include "support/workers.hpp"

// Penalised least squares from sums of products, under a diagonal penalty S. The coefficients are
// some dense ones, and then the levels of one large factor. A row has one level, so their block is
// diagonal, and is eliminated first:
//
//         | G + S    B   |
//     H = |              |        The dense ones solve  G + S - B (D + S)^-1 B',
//         |   B'   D + S |        in a time that is linear in the levels.

namespace planish::detail {

/// A quadratic in the step d from some coefficients: deviance - 2 d' score + d' X'WX d.
struct NormalEquations {
  Eigen::MatrixXd gram;           ///< G
  Eigen::MatrixXd by_level;       ///< B, with a column a level
  Eigen::VectorXd level_weights;  ///< D
  Eigen::VectorXd score;
  double deviance = 0;

  [[nodiscard]] Index dense() const { return gram.rows(); }
  [[nodiscard]] Index levels() const { return level_weights.size(); }
  [[nodiscard]] Eigen::ArrayXd diagonal() const;
};

/// H, factorised.
class PenalizedSystem {
 public:
  /// `penalty` is the diagonal of S. A trace of a ridge is added, for columns that are collinear.
  PenalizedSystem(const NormalEquations& equations, const Eigen::ArrayXd& penalty, Workers& workers,
                  double least_ridge = 1e-11);

  /// H^-1 times the columns.
  [[nodiscard]] Eigen::MatrixXd solve(Eigen::MatrixXd columns, Workers& workers) const;
  [[nodiscard]] double log_determinant() const;
  /// The block of H^-1 for the dense coefficients.
  [[nodiscard]] Eigen::MatrixXd dense_inverse(Workers& workers) const;

  /// The diagonal of S, with the ridge.
  [[nodiscard]] const Eigen::ArrayXd& penalty() const { return penalty_; }
  /// The diagonal of D + S.
  [[nodiscard]] const Eigen::ArrayXd& level_pivots() const { return level_pivots_; }
  /// B (D + S)^-1: each level's mean row, shrunk.
  [[nodiscard]] const Eigen::MatrixXd& level_means() const { return level_means_; }

 private:
  Eigen::ArrayXd penalty_;
  Eigen::ArrayXd level_pivots_;
  Eigen::MatrixXd level_means_;
  Eigen::MatrixXd lower_;
};

/// What traces need of V = H^-1, without forming its block for the levels.
struct InverseParts {
  InverseParts(const PenalizedSystem& system, Workers& workers);

  Eigen::MatrixXd dense;
  Eigen::ArrayXd diagonal;  ///< For all coefficients
  Eigen::ArrayXd df;        ///< Each coefficient's: the diagonal of V X'WX
  /// For each dense coefficient, the sum of its squared covariances with the levels
  Eigen::ArrayXd squares_with_levels;
  double squares_among_levels = 0;

 private:
  void add_levels(const PenalizedSystem& system, Workers& workers);
};

}  // namespace planish::detail
