#pragma once

#include "support/workers.hpp"

// Dense factorisations in steps, so that they use the threads and can be interrupted.

namespace planish::detail {

/// Overwrites the lower triangle of a symmetric matrix with its Cholesky factor. Returns false if
/// the matrix is not positive definite in doubles.
bool cholesky_in_place(Eigen::MatrixXd& matrix, Workers& workers);

/// Replaces `columns` by the inverse of a lower triangle times them.
void solve_lower(const MatrixView& lower, Eigen::Ref<Eigen::MatrixXd> columns, Workers& workers);

/// Replaces `columns` by the inverse of the transpose of a lower triangle times them.
void solve_lower_transposed(const MatrixView& lower, Eigen::Ref<Eigen::MatrixXd> columns,
                            Workers& workers);

/// Replaces `rows` by themselves times the inverse of the transpose of a lower triangle.
void solve_lower_transposed_on_right(const MatrixView& lower,
                                     const Eigen::Ref<Eigen::MatrixXd>& rows);

/// Adds R'R, for some rows R, to the lower triangle of `sum`.
void add_gram(Eigen::MatrixXd& sum, const Eigen::MatrixXd& rows);

/// The diagonal of the inverse of L L'.
Eigen::VectorXd inverse_diagonal(const Eigen::MatrixXd& lower, Workers& workers);

/// Replaces an upper triangle by the triangular factor of itself stacked on more rows.
void reflect_in(Eigen::MatrixXd& upper, const Eigen::MatrixXd& rows, Workers& workers);

/// The product of two matrices.
Eigen::MatrixXd product(const MatrixView& left, const MatrixView& right, Workers& workers);

/// Ascending eigenvalues, and an eigenvector a column.
struct SymmetricEigen {
  Eigen::VectorXd values;
  Eigen::MatrixXd vectors;
};
SymmetricEigen symmetric_eigen(const Eigen::MatrixXd& matrix, Workers& workers);

/// A symmetric matrix as Q T Q', with T tridiagonal.
struct Tridiagonal {
  /// Reads the lower triangle.
  Tridiagonal(Eigen::MatrixXd matrix, Workers& workers);

  Eigen::MatrixXd q;
  Eigen::VectorXd diagonal;
  Eigen::VectorXd below;  ///< The elements below the diagonal of T, and then a zero
};

}  // namespace planish::detail
