#include "penalized/bspline_basis.hpp"

namespace planish::detail {

BSplineBasis::BSplineBasis(const MatrixView& x, Index size, int degree)
    : degree_(degree),
      intervals_(size - degree),
      low_(x.minCoeff()),
      high_(x.maxCoeff()),
      per_unit_(static_cast<double>(intervals_) / (low_ < high_ ? high_ - low_ : 1)) {
  // De Boor's recursion, on polynomials in t.
  polynomials_[0][0] = 1;
  for (int d = 1; d <= degree; ++d) {
    const auto lower = polynomials_;
    for (int j = 0; j <= d; ++j) {
      const auto term = [&](int spline, int power) {
        return spline < 0 || power < 0 ? 0 : lower[spline][power];
      };
      for (int k = 0; k <= d; ++k) {
        polynomials_[j][k] = ((d - j) * term(j - 1, k) + term(j - 1, k - 1) + (j + 1) * term(j, k) -
                              term(j, k - 1)) /
                             d;
      }
    }
  }
}

}  // namespace planish::detail
