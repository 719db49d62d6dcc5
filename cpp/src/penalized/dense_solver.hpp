#pragma once

#include "penalized/dense_basis.hpp"
#include "penalized/penalty.hpp"
#include "support/workers.hpp"

namespace planish::detail {

/// Penalised least squares on a dense basis at one lam, reduced to a triangle.
///
/// The objective at the coefficients a is |lower' a - target|^2 + least_loss.
class DenseSolver {
 public:
  /// `root_weights` are the square roots of the rows' weights.
  DenseSolver(const DenseBasis& basis, const Eigen::ArrayXd& y, const Eigen::ArrayXd& root_weights,
              const Penalty& penalty, double lam, Workers& workers);

  [[nodiscard]] Eigen::VectorXd coefficients() const;
  /// The fit's variance at points, given the basis there with a row a point.
  [[nodiscard]] Eigen::VectorXd variances(Eigen::MatrixXd basis_rows) const;

  Eigen::MatrixXd lower;
  Eigen::VectorXd target;
  double least_loss = 0;

 private:
  struct Problem;

  bool reduce_by_products(const Problem& problem, Workers& workers);
  void reduce_by_reflections(const Problem& problem, Workers& workers);
};

}  // namespace planish::detail
