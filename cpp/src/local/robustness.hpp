#pragma once

#include <array>
#include <functional>

#include "neighbors/sites.hpp"

namespace planish::detail {

/// Cleveland's robustness iterations.
///
/// find_residuals() gives each row's absolute residual under the current weights. adopt(weights)
/// takes the next ones, which include the sample weights.
void iterate_robustly(int iterations, const OrderedResponse& response,
                      const std::function<Buffer<double>()>& find_residuals,
                      const std::function<void(Buffer<double>)>& adopt, Workers& workers);

/// Row weights from those iterations, without the sample weights and in input order.
Eigen::VectorXd robustness_in_input_order(const RowOrder& order, const OrderedResponse& response,
                                          const double* row_weights);

/// Another fit of a window in which the robustness weights leave too few terms supported.
struct Retry {
  Index widening;
  bool robust;

  [[nodiscard]] bool replaces(double terms_before, double terms) const {
    return robust ? terms >= terms_before : terms > terms_before;
  }
};

/// They are tried in turn, until the fit that stands is a robust one. The first shows what the
/// window supports without the weights, and stands if the wider ones fall short of that.
inline constexpr std::array<Retry, 3> kRetries{{{1, false}, {2, true}, {4, true}}};

}  // namespace planish::detail
