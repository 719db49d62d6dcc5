#pragma once

#include "neighbors/scaling.hpp"
#include "rbf/units.hpp"
#include "support/smoother.hpp"

namespace planish::detail {

struct OutputWeights {
  Eigen::VectorXd coefficients;
  double intercept = 0;
};

/// A weighted sum of units plus a bias.
class Network : public Smoother {
 public:
  Network(Scaling scaling, Units units) : scaling_(std::move(scaling)), units_(std::move(units)) {}

  void evaluate(const Queries& queries, const Answers& out, Workers& workers) const final;
  void check_derivative(int order) const final;

  [[nodiscard]] const Scaling& scaling() const { return scaling_; }
  [[nodiscard]] const Units& units() const { return units_; }
  [[nodiscard]] const OutputWeights& output() const { return output_; }

 protected:
  void set_output(OutputWeights output) { output_ = std::move(output); }
  /// The fit's variance at each point, given the units' answers there.
  [[nodiscard]] virtual Eigen::VectorXd variances(const Eigen::MatrixXd& answers,
                                                  Workers& workers) const = 0;

 private:
  [[nodiscard]] Eigen::MatrixXd derivatives(const Eigen::MatrixXd& points,
                                            const Eigen::MatrixXd& answers, int order) const;

  Scaling scaling_;
  Units units_;
  OutputWeights output_;
};

}  // namespace planish::detail
