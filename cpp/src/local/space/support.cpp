#include "local/space/support.hpp"

#include <Eigen/SVD>

#include "local/local_smoother.hpp"
#include "support/givens.hpp"

namespace planish::detail {

Eigen::MatrixXd supported_basis(const Eigen::MatrixXd& r, Index predictors) {
  const Index terms = r.cols();
  const Eigen::ArrayXd squares = r.colwise().squaredNorm();
  const Eigen::MatrixXd normalised =
      (squares > kLeastPivot).select(squares.rsqrt(), 0).matrix().asDiagonal();
  Eigen::MatrixXd basis(terms, terms);
  Index kept = 0;
  for (Index first = 0, count = 1; first < terms;
       first += count, count = first == 1 ? predictors : terms - first) {
    Eigen::MatrixXd rest = normalised.middleCols(first, count);
    const Eigen::MatrixXd lower = r * basis.leftCols(kept);
    for (int pass = 0; pass < 2; ++pass)
      rest -= basis.leftCols(kept) * (lower.transpose() * (r * rest));
    const Eigen::JacobiSVD<Eigen::MatrixXd> svd(r * rest, Eigen::ComputeThinV);
    for (Index k = 0; k < count && square(svd.singularValues()[k]) > kLeastSupport; ++k) {
      basis.col(kept++) = rest * svd.matrixV().col(k) / svd.singularValues()[k];
    }
  }
  return basis.leftCols(kept);
}

}  // namespace planish::detail
