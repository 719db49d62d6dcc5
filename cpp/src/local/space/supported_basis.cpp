#include "local/space/supported_basis.hpp"

#include "local/local_spec.hpp"
#include "support/givens.hpp"
#include "support/svd.hpp"

namespace planish::detail {

SupportedBasis supported_basis(const Eigen::MatrixXd& r, Index predictors) {
  const Index terms = r.cols();
  const Eigen::ArrayXd squares = r.colwise().squaredNorm();
  const Eigen::MatrixXd normalised =
      (squares > kLeastPivot).select(squares.rsqrt(), 0).matrix().asDiagonal();
  Eigen::MatrixXd basis(terms, terms);
  Eigen::MatrixXd images(terms, terms);
  Index kept = 0;
  for (Index first = 0, count = 1; first < terms;
       first += count, count = first == 1 ? predictors : terms - first) {
    Eigen::MatrixXd rest = normalised.middleCols(first, count);
    // Images are carried along. Taken from the large coefficients, they would not stay orthogonal.
    Eigen::MatrixXd image = r * rest;
    for (int pass = 0; pass < 2; ++pass) {
      const Eigen::MatrixXd shares = images.leftCols(kept).transpose() * image;
      image -= images.leftCols(kept) * shares;
      rest -= basis.leftCols(kept) * shares;
    }
    const SmallSvd svd(std::move(image));
    for (Index k = 0; k < count && square(svd.values[k]) > kLeastSupport; ++k) {
      images.col(kept) = svd.u.col(k);
      basis.col(kept++) = rest * svd.v.col(k) / svd.values[k];
    }
  }
  return {basis.leftCols(kept), images.leftCols(kept)};
}

}  // namespace planish::detail
