#include "rbf/units.hpp"

#include "support/elementary.hpp"

namespace planish::detail {

void Units::activation(Index unit, const MatrixView& points, double* out) const {
  // Smaller activations change no sum, and their products would be slow subnormals.
  constexpr double kNegligible = -150;
  const Index size = points.rows();
  Eigen::Map<Eigen::ArrayXd> distances(out, size);
  distances = (points.col(0).array() - centres(unit, 0)).square();
  for (Index j = 1; j < points.cols(); ++j)
    distances += (points.col(j).array() - centres(unit, j)).square();
  const double factor = -rate(unit);
  for (Index i = 0; i < size; i += kLanes) {
    const Lanes exponent = Lanes::load(out + i, size - i, 0) * factor;
    ((exponent > kNegligible) & exp(exponent)).store(out + i, size - i);
  }
}

Eigen::MatrixXd Units::activations(const MatrixView& points) const {
  Eigen::MatrixXd result = new_matrix(points.rows(), size());
  for (Index unit = 0; unit < size(); ++unit) activation(unit, points, result.col(unit).data());
  return result;
}

}  // namespace planish::detail
