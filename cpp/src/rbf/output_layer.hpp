#pragma once

#include "penalized/dense_solver.hpp"
#include "rbf/network.hpp"
#include "rbf/training_set.hpp"

namespace planish::detail {

/// The ridge regression of the sites' means on some units and a free bias. Its coefficients are the
/// bias, less the mean of y, and then the units' weights.
DenseSolver solve_output_layer(const TrainingSet& set, const Units& units, double ridge,
                               Workers& workers);

/// How a network with that layer fits the sites.
SiteFits site_fits_of(const DenseSolver& layer, const TrainingSet& set, const Units& units,
                      const OutputWeights& output, Workers& workers);

/// The output weights, from a layer's coefficients.
inline OutputWeights output_of(const Eigen::VectorXd& unknowns, const TrainingSet& set) {
  return {unknowns.tail(unknowns.size() - 1), set.mean + unknowns[0]};
}

/// A network with fewer units than rows.
class RidgeNetwork final : public Network {
 public:
  RidgeNetwork(std::shared_ptr<const NetworkResponse> data, Units units, DenseSolver layer,
               OutputWeights output);

  [[nodiscard]] const DenseSolver& layer() const { return layer_; }

 private:
  ErrorSums visit_rows(const Visit& visit, Workers& workers) const override;
  [[nodiscard]] Eigen::VectorXd variances(const Eigen::MatrixXd& activations, double bias,
                                          Workers& /*workers*/) const override;

  std::shared_ptr<const NetworkResponse> data_;
  DenseSolver layer_;
};

}  // namespace planish::detail
