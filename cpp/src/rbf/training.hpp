#pragma once

#include "rbf/descent.hpp"
#include "rbf/output_layer.hpp"

namespace planish::detail {

/// The loss as a function of the bias and the weights. `constant` is added to it.
DifferentiableLoss output_loss(const DenseSolver& layer, double constant);

/// The loss as a function of the units, with the best output weights for each. Its point holds the
/// centres in units of `step`, then the logarithms of the spreads.
class UnitLoss {
 public:
  UnitLoss(const TrainingSet& set, double ridge, double step, double constant, Workers& workers)
      : set_(set), ridge_(ridge), step_(step), constant_(constant), workers_(workers) {}

  [[nodiscard]] Eigen::VectorXd pack(const Units& units) const;
  [[nodiscard]] Units unpack(const Eigen::VectorXd& point) const;

  double operator()(const Eigen::VectorXd& point, Eigen::VectorXd& gradient) const;

 private:
  const TrainingSet& set_;
  double ridge_;
  double step_;
  double constant_;
  Workers& workers_;
};

}  // namespace planish::detail
