#pragma once

#include "rbf/network.hpp"
#include "rbf/training_set.hpp"

namespace planish::detail {

/// The ridge regression of y on some units and a free bias, reduced to a triangle without ever
/// holding all the answers. Its unknowns are the bias, less the mean of y, and then the weights.
class OutputLayer {
 public:
  OutputLayer(const TrainingSet& set, const Units& units, double ridge, Workers& workers);

  /// The loss is |lower' unknowns - target|^2 + least_loss, over the sites' means.
  Eigen::MatrixXd lower;
  Eigen::VectorXd target;
  double least_loss;

  [[nodiscard]] Eigen::VectorXd best() const {
    return lower.transpose().triangularView<Eigen::Upper>().solve(target);
  }
  [[nodiscard]] Eigen::VectorXd variances(const Eigen::MatrixXd& answers) const;
  [[nodiscard]] SiteFits site_fits(const TrainingSet& set, const Units& units,
                                   const OutputWeights& output, Workers& workers) const;

 private:
  bool reduce_by_products(const TrainingSet& set, const Units& units, double ridge,
                          Workers& workers);
  void reduce_by_reflections(const TrainingSet& set, const Units& units, double ridge,
                             Workers& workers);
};

/// From a layer's unknowns.
inline OutputWeights output_of(const Eigen::VectorXd& unknowns, const TrainingSet& set) {
  return {unknowns.tail(unknowns.size() - 1), set.mean + unknowns[0]};
}

/// A network with fewer units than rows.
class RidgeNetwork final : public Network {
 public:
  RidgeNetwork(std::shared_ptr<const NetworkData> data, Units units, OutputLayer layer,
               OutputWeights output);

  void diagnose(Diagnostics& rows, Workers& workers) const override;
  [[nodiscard]] ResidualSum residual_sum(Workers& workers) const override;

 private:
  [[nodiscard]] Eigen::VectorXd variances(const Eigen::MatrixXd& answers,
                                          Workers& /*workers*/) const override {
    return layer_.variances(answers);
  }

  std::shared_ptr<const NetworkData> data_;
  OutputLayer layer_;
};

}  // namespace planish::detail
