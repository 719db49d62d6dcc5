#pragma once

#include "neighbors/scaling.hpp"
#include "rbf/units.hpp"
#include "selection/row_smoother.hpp"

// A network of Gaussian radial basis functions (Broomhead and Lowe 1988; Moody and Darken 1989):
//
//     f(x) = bias + sum_j a_j exp(-ln 2 |x - c_j|^2 / spread_j^2)
//
//              +--> unit 1 --a_1--+
//     x  ------+--> unit 2 --a_2--+--> f(x)       The centres c come from x alone. Given those,
//              +--> unit m --a_m--+               the output layer is a ridge regression.

namespace planish::detail {

struct OutputWeights {
  Eigen::VectorXd coefficients;
  double intercept = 0;
};

/// A weighted sum of units plus a bias.
class Network : public RowSmoother {
 public:
  Network(Scaling scaling, Units units) : scaling_(std::move(scaling)), units_(std::move(units)) {}

  void evaluate(const Queries& queries, const Outputs& outputs, Workers& workers) const final;
  void check_derivative(int order) const final;

  [[nodiscard]] const Scaling& scaling() const { return scaling_; }
  [[nodiscard]] const Units& units() const { return units_; }
  [[nodiscard]] const OutputWeights& output() const { return output_; }

 protected:
  void set_output(OutputWeights output) { output_ = std::move(output); }
  /// The fit's variance at each point, given the units' activations there and that of the bias. For
  /// a derivative, they are the derivatives of those.
  [[nodiscard]] virtual Eigen::VectorXd variances(const Eigen::MatrixXd& activations, double bias,
                                                  Workers& workers) const = 0;

 private:
  [[nodiscard]] Eigen::MatrixXd derivatives(const Eigen::MatrixXd& points,
                                            Eigen::MatrixXd activations, Index predictor,
                                            int order) const;

  Scaling scaling_;
  Units units_;
  OutputWeights output_;
};

}  // namespace planish::detail
