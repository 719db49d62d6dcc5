#pragma once

#include "planish/types.hpp"

namespace planish::detail {

/// A = U S V', for a small matrix with at least as many rows as columns.
///
/// It rotates pairs of columns until all are orthogonal (Hestenes 1958), which finds even tiny
/// singular values to full precision. Eigen's own solvers would take a sixth of the whole build.
struct SmallSvd {
  explicit SmallSvd(Eigen::MatrixXd matrix);

  Eigen::MatrixXd u;       ///< The left vectors; a column is zero where its singular value is
  Eigen::VectorXd values;  ///< The singular values, descending
  Eigen::MatrixXd v;       ///< The right vectors
};

}  // namespace planish::detail
