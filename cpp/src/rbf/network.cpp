#include "rbf/network.hpp"

#include "support/check.hpp"

namespace planish::detail {

void Network::check_derivative(int order) const {
  require(order <= 10, "order", order, "at most 10 for a network");
}

/// A Gaussian's derivatives are itself times Hermite polynomials, which follow a recurrence.
Eigen::MatrixXd Network::derivatives(const Eigen::MatrixXd& points,
                                     const Eigen::MatrixXd& activations, int order) const {
  Eigen::MatrixXd result = Eigen::MatrixXd::Zero(points.rows(), points.cols());
  Eigen::ArrayXd lower(points.rows());
  Eigen::ArrayXd current(points.rows());
  for (Index j = 0; j < points.cols(); ++j) {
    for (Index unit = 0; unit < units_.size(); ++unit) {
      const auto offset = points.col(j).array() - units_.centres(unit, j);
      lower.setZero();
      current = activations.col(unit) * output_.coefficients[unit];
      for (int k = 0; k < order; ++k) {
        lower = -2 * units_.rate(unit) * (offset * current + k * lower);
        lower.swap(current);
      }
      result.col(j).array() += current;
    }
    result.col(j) *= std::pow(scaling_.factor(j), order);
  }
  return result;
}

void Network::evaluate(const Queries& queries, const Outputs& outputs, Workers& workers) const {
  const Index size = queries.x.rows();
  const double cost =
      units_.nanoseconds() * (outputs.variance ? 1 + static_cast<double>(units_.size()) / 20 : 1);
  workers.for_ranges(size, units_.grain(), cost, [&](Index begin, Index end) {
    const Index count = end - begin;
    const Eigen::MatrixXd points = scaling_.apply(queries.x.middleRows(begin, count));
    const Eigen::MatrixXd activations = units_.activations(points);
    if (outputs.derivative > 0) {
      Eigen::Map<Eigen::MatrixXd>(outputs.value, size, points.cols()).middleRows(begin, count) =
          derivatives(points, activations, outputs.derivative);
      return;
    }
    Eigen::Map<Eigen::ArrayXd>(outputs.value + begin, count) =
        (activations * output_.coefficients).array() + output_.intercept;
    if (outputs.variance)
      Eigen::Map<Eigen::VectorXd>(outputs.variance + begin, count) =
          variances(activations, workers);
  });
}

}  // namespace planish::detail
