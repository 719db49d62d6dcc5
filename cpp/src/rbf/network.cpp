#include "rbf/network.hpp"

#include "support/check.hpp"

namespace planish::detail {

void Network::check_derivative(int order) const {
  require(order <= 10, "order", order, "at most 10 for a network");
}

/// A Gaussian's derivatives are itself times Hermite polynomials, which follow a recurrence.
Eigen::MatrixXd Network::derivatives(const Eigen::MatrixXd& points, Eigen::MatrixXd activations,
                                     Index predictor, int order) const {
  Eigen::ArrayXd lower(points.rows());
  Eigen::ArrayXd current(points.rows());
  const double scale = std::pow(scaling_.factor(predictor), order);
  for (Index unit = 0; unit < units_.size(); ++unit) {
    const auto offset = points.col(predictor).array() - units_.centres(unit, predictor);
    lower.setZero();
    current = activations.col(unit);
    for (int k = 0; k < order; ++k) {
      lower = -2 * units_.rate(unit) * (offset * current + k * lower);
      lower.swap(current);
    }
    activations.col(unit) = scale * current;
  }
  return activations;
}

void Network::evaluate(const Queries& queries, const Outputs& outputs, Workers& workers) const {
  const Index size = queries.x.rows();
  const double cost =
      units_.nanoseconds() * (outputs.variance ? 1 + static_cast<double>(units_.size()) / 20 : 1);
  workers.for_ranges(size, units_.grain(), cost, [&](Index begin, Index end) {
    const Index count = end - begin;
    const Eigen::MatrixXd points = scaling_.apply(queries.x.middleRows(begin, count));
    const Eigen::MatrixXd activations = units_.activations(points);
    const auto store = [&](const Eigen::MatrixXd& terms, double bias, Index first) {
      Eigen::Map<Eigen::ArrayXd>(outputs.value + first, count) =
          (terms * output_.coefficients).array() + bias * output_.intercept;
      if (outputs.variance)
        Eigen::Map<Eigen::VectorXd>(outputs.variance + first, count) =
            variances(terms, bias, workers);
    };
    if (outputs.derivative == 0) return store(activations, 1, begin);
    for (Index j = 0; j < points.cols(); ++j)
      store(derivatives(points, activations, j, outputs.derivative), 0, j * size + begin);
  });
}

}  // namespace planish::detail
