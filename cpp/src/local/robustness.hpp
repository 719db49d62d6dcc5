#pragma once

#include <optional>

#include "neighbors/sites.hpp"

namespace planish::detail {

/// In typical residuals, the size from which a row has no weight.
inline constexpr double kOutlierCutoff = 6;

/// The weights of residuals whose sizes are these shares of that cutoff.
template <class Shares>
auto bisquare(const Shares& shares) {
  return (1 - shares.min(1.0).square()).square();
}

/// Cleveland's bisquare weights, (1 - (r / s)^2)^2 with s = 6 median |r|, from one iteration to the
/// next.
class Robustness {
 public:
  Robustness(const RowOrder& order, const OrderedResponse& response)
      : order_(order),
        y_(response.y.data()),
        sample_weights_(response.weights.data()),
        rows_(response.y.size()) {}

  /// Replaces absolute residuals by the rows' next weights, which include the sample weights.
  /// Returns false, and changes nothing, if every residual is negligible.
  bool reweigh(double* residuals, Workers& workers);

 private:
  bool is_negligible(double residual, Workers& workers);
  double typical_residual(const double* residuals, Workers& workers);

  const RowOrder& order_;
  const double* y_;
  const double* sample_weights_;
  Index rows_;
  std::optional<double> range_;
  std::optional<double> spread_;
  std::optional<double> scale_;
  std::optional<std::vector<Index>> active_rows_;
};

}  // namespace planish::detail
