#pragma once

#include <optional>

#include "neighbors/sites.hpp"

namespace planish::detail {

/// Cleveland's bisquare weights, from one iteration to the next.
class Robustness {
 public:
  /// `y` and the optional `sample_weights` hold one value a row and must outlive this.
  Robustness(const double* y, const double* sample_weights, Index rows)
      : y_(y), sample_weights_(sample_weights), rows_(rows) {}

  /// Replaces absolute residuals by the rows' next weights, sample weights included.
  /// Returns false, and changes nothing, if every residual is negligible.
  bool reweigh(double* residuals, Workers& workers);

 private:
  bool is_negligible(double residual, Workers& workers);

  const double* y_;
  const double* sample_weights_;
  Index rows_;
  std::optional<double> range_;
  std::optional<double> spread_;
  std::optional<double> scale_;
};

/// Row weights that `Robustness` made, without the sample weights and in input order.
Eigen::VectorXd robustness_in_input_order(const RowOrder& order, const OrderedResponse& response,
                                          const double* row_weights);

}  // namespace planish::detail
