#pragma once

#include <vector>

#include "planish/types.hpp"

// Penalised least squares (Eilers and Marx 1996; Wood 2017, chapter 6). With a basis B, weights W
// and a penalty D, the coefficients a minimise
//
//     (y - B a)' W (y - B a)  +  lam |D a|^2.
//
// Their covariance is the inverse of B'WB + lam D'D, and the fit's degrees of freedom are the trace
// of that inverse times B'WB.
//
//          basis                  penalty              solver
//     BSplineBasis  ------->  differences   ------>  BandedSolver    a few coefficients a row
//     DenseBasis    ------->  a ridge       ------>  DenseSolver     all of them in every row
//
// Either solver takes either penalty.

namespace planish::detail {

/// D takes the differences of some order of the coefficients. Order zero is a ridge.
struct Penalty {
  int order = 0;
  Index first = 0;  ///< The coefficients before this one, such as an intercept, are free.
  /// On uneven knots, the entries of each row of D.
  std::vector<std::vector<double>> uneven_rows{};

  /// The number of rows of D.
  [[nodiscard]] Index rank(Index coefficients) const { return coefficients - first - order; }

  /// The entries of the row of D that starts at this coefficient.
  [[nodiscard]] std::vector<double> stencil(Index coefficient) const {
    if (!uneven_rows.empty()) return uneven_rows[coefficient - first];
    std::vector<double> entries(order + 1);
    entries[0] = 1;
    for (int pass = 1; pass <= order; ++pass) {
      for (int k = pass; k > 0; --k) entries[k] -= entries[k - 1];
    }
    return entries;
  }
};

}  // namespace planish::detail
