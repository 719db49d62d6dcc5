#include "rbf/exact_network.hpp"

#include "support/dense.hpp"
#include "support/lanes.hpp"

namespace planish::detail {

std::optional<KernelSystem> KernelSystem::solve(const TrainingSet& set, const Units& units,
                                                double ridge, double tolerance, Workers& workers) {
  const Index size = set.size();
  KernelSystem system;
  system.ridge_ = ridge;
  Eigen::MatrixXd& matrix = system.lower_ = new_matrix(size, size);
  workers.for_ranges(size, 32, units.nanoseconds(), [&](Index begin, Index end) {
    for (Index unit = begin; unit < end; ++unit) {
      units.activation(unit, set.points.bottomRows(size - unit), &matrix(unit, unit));
      matrix(unit, unit) += ridge / set.weights[unit];
    }
  });
  if (!cholesky_in_place(matrix, workers)) return std::nullopt;
  Eigen::MatrixXd sides(size, 2);
  sides << Eigen::VectorXd::Ones(size), set.y.matrix();
  const Eigen::MatrixXd solutions = system.apply_inverse(std::move(sides), workers);
  system.for_ones_ = solutions.col(0);
  const double bias = solutions.col(1).sum() / solutions.col(0).sum();
  system.output_ = {solutions.col(1) - bias * solutions.col(0), set.mean + bias};
  if (!is_sound(set, system.output_.coefficients, tolerance)) return std::nullopt;
  return system;
}

Eigen::MatrixXd KernelSystem::apply_inverse(Eigen::MatrixXd columns, Workers& workers) const {
  solve_lower(lower_, columns, workers);
  solve_lower_transposed(lower_, columns, workers);
  return columns;
}

SiteFits KernelSystem::site_fits(const TrainingSet& set, Workers& workers) const {
  const Eigen::ArrayXd diagonal =
      inverse_diagonal(lower_, workers).array() - for_ones_.array().square() / for_ones_.sum();
  return {output_.coefficients.array() / set.weights, diagonal / set.weights, ridge_};
}

Eigen::MatrixXd KernelSystem::shares(const Eigen::MatrixXd& activations, double bias,
                                     Workers& workers) const {
  Eigen::MatrixXd result = apply_inverse(activations.transpose(), workers);
  result += for_ones_ / for_ones_.sum() * (bias - result.colwise().sum().array()).matrix().eval();
  return result;
}

ExactNetwork::ExactNetwork(std::shared_ptr<const NetworkResponse> data, Units units,
                           KernelSystem system)
    : Network(data->scaling, std::move(units)), data_(std::move(data)), system_(std::move(system)) {
  set_output(system_.output());
}

Eigen::VectorXd ExactNetwork::variances(const Eigen::MatrixXd& activations, double bias,
                                        Workers& workers) const {
  return system_.shares(activations, bias, workers).cwiseAbs2().transpose() *
         data_->all.weights.inverse().matrix();
}

ErrorSums ExactNetwork::visit_rows(const Visit& visit, Workers& workers) const {
  const TrainingSet& set = data_->all;
  const SiteFits fits = system_.site_fits(set, workers);
  if (!visit.squared_rows) return fits.visit(set, visit);
  const Buffer<double> squared = squared_site_weights(set.order, set.response.weights.data());
  const Eigen::VectorXd factors =
      Eigen::Map<const Eigen::ArrayXd>(squared.data(), set.size()) / set.weights.square();
  Eigen::VectorXd squared_rows = factors;
  if (fits.scale > 0) {
    workers.for_ranges(set.size(), units().grain(), 0.1 * square(static_cast<double>(set.size())),
                       [&](Index begin, Index end) {
                         const Eigen::MatrixXd activations =
                             units().activations(set.points.middleRows(begin, end - begin));
                         squared_rows.segment(begin, end - begin) =
                             system_.shares(activations, 1, workers).cwiseAbs2().transpose() *
                             factors;
                       });
  }
  return fits.visit(set, visit, squared_rows.data());
}

}  // namespace planish::detail
