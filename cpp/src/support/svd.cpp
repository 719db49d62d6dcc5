#include "support/svd.hpp"

#include <cmath>
#include <limits>

namespace planish::detail {
namespace {

void rotate_columns(Eigen::MatrixXd& matrix, Index a, Index b, double cosine, double sine) {
  for (Index row = 0; row < matrix.rows(); ++row) {
    const double first = matrix(row, a);
    matrix(row, a) = cosine * first - sine * matrix(row, b);
    matrix(row, b) = sine * first + cosine * matrix(row, b);
  }
}

/// Makes each pair of columns orthogonal in turn. Returns whether any was not already.
bool orthogonalize_pairs(Eigen::MatrixXd& u, Eigen::MatrixXd& v) {
  constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
  // Columns that are nothing but rounding would never settle.
  const double negligible = kEpsilon * kEpsilon * u.squaredNorm();
  bool rotated = false;
  for (Index a = 0; a < u.cols(); ++a) {
    for (Index b = a + 1; b < u.cols(); ++b) {
      const double first = u.col(a).squaredNorm();
      const double second = u.col(b).squaredNorm();
      const double product = u.col(a).dot(u.col(b));
      if (!(std::min(first, second) > negligible &&
            std::abs(product) > 4 * kEpsilon * std::sqrt(first) * std::sqrt(second)))
        continue;
      const double cotangent = (second - first) / (2 * product);  // Of twice the angle
      const double tangent = std::copysign(
          1 / (std::abs(cotangent) + std::sqrt(1 + cotangent * cotangent)), cotangent);
      const double cosine = 1 / std::sqrt(1 + tangent * tangent);
      rotate_columns(u, a, b, cosine, cosine * tangent);
      rotate_columns(v, a, b, cosine, cosine * tangent);
      rotated = true;
    }
  }
  return rotated;
}

}  // namespace

SmallSvd::SmallSvd(Eigen::MatrixXd matrix)
    : u(std::move(matrix)), values(u.cols()), v(Eigen::MatrixXd::Identity(u.cols(), u.cols())) {
  constexpr int kMostSweeps = 40;  // About six are usual.
  for (int sweep = 0; sweep < kMostSweeps && orthogonalize_pairs(u, v); ++sweep) continue;
  for (Index k = 0; k < u.cols(); ++k) values[k] = u.col(k).norm();
  for (Index k = 0; k < u.cols(); ++k) {
    const Index largest = std::max_element(&values[k], values.data() + u.cols()) - values.data();
    std::swap(values[k], values[largest]);
    u.col(k).swap(u.col(largest));
    v.col(k).swap(v.col(largest));
    if (values[k] > 0) u.col(k) /= values[k];
  }
}

}  // namespace planish::detail
