#pragma once

#include "rbf/network.hpp"
#include "rbf/training_set.hpp"

// A unit at every site, with the activations K among the sites and their weights W:
//
//     [ K + ridge / W   1 ] [ a    ]   [ y ]
//     [      1'         0 ] [ bias ] = [ 0 ]
//
// A site's leave-one-out residual is its a over its diagonal element of the inverse (Rippa 1999).

namespace planish::detail {

/// The equations of a unit at every site, with the ridge over each site's weight on the diagonal
/// and weights that sum to zero.
class KernelSystem {
 public:
  /// Nothing if doubles cannot solve them to `tolerance` times the spread of y.
  static std::optional<KernelSystem> solve(const TrainingSet& set, const Units& units, double ridge,
                                           double tolerance, Workers& workers);

  [[nodiscard]] const OutputWeights& output() const { return output_; }
  /// With all leave-one-out errors, from the one factorisation (Rippa 1999).
  [[nodiscard]] SiteFits site_fits(const TrainingSet& set, Workers& workers) const;
  /// For each point a column: the share of each site's mean in the fit there.
  [[nodiscard]] Eigen::MatrixXd shares(const Eigen::MatrixXd& activations, double bias,
                                       Workers& workers) const;

 private:
  [[nodiscard]] Eigen::MatrixXd apply_inverse(Eigen::MatrixXd columns, Workers& workers) const;

  double ridge_ = 0;
  Eigen::MatrixXd lower_;
  Eigen::VectorXd for_ones_;  ///< The solution for a right side of ones
  OutputWeights output_;
};

class ExactNetwork final : public Network {
 public:
  ExactNetwork(std::shared_ptr<const NetworkResponse> data, Units units, KernelSystem system);

 private:
  ErrorSums visit_rows(const Visit& visit, Workers& workers) const override;
  [[nodiscard]] Eigen::VectorXd variances(const Eigen::MatrixXd& activations, double bias,
                                          Workers& workers) const override;

  std::shared_ptr<const NetworkResponse> data_;
  KernelSystem system_;
};

}  // namespace planish::detail
