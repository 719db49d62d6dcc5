#pragma once

#include "planish/types.hpp"

namespace planish::detail {

inline constexpr Index kFewestRows = 2;

/// The weight of a silent row, one whose working weight is zero. It is far below any that a caller
/// can give, so the row moves no fit, yet it keeps its place in the design and nothing divides by
/// zero.
inline constexpr double kSilentWeight = 1e-130;

/// A view of rows that are all usable: finite, with positive weights.
struct Rows {
  Eigen::Map<const Eigen::MatrixXd> x;
  const double* y;
  const double* weights;        ///< Sample times working weights; null if all are one
  const double* score_weights;  ///< The rows' weights in a criterion; null if all are one
  Index silent = 0;             ///< The number of silent rows

  [[nodiscard]] Index size() const { return x.rows(); }
  [[nodiscard]] Index predictors() const { return x.cols(); }
  [[nodiscard]] double total_weight() const {
    return weights ? Eigen::Map<const Eigen::VectorXd>(weights, size()).sum()
                   : static_cast<double>(size());
  }
  [[nodiscard]] Eigen::Map<const Eigen::VectorXd> response() const { return {y, size()}; }
};

}  // namespace planish::detail
