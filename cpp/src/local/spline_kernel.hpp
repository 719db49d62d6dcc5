#pragma once

#include "local/local_spec.hpp"
#include "local/sweeps.hpp"
#include "selection/row_smoother.hpp"
#include "support/lazy.hpp"

namespace planish::detail {

/// Kernel regression with Silverman's spline kernel.
///
/// Where negative lobes cancel most of the weight, the fit fades into the mean under the kernel's
/// positive envelope, exp(-u / sqrt 2), and so stays bounded.
class SplineKernelSmoother final : public RowSmoother {
 public:
  SplineKernelSmoother(std::shared_ptr<const AxisResponse> data, double bandwidth,
                       Workers& workers);

  void evaluate(const Queries& queries, const Outputs& outputs, Workers& workers) const override;
  void check_derivative(int order) const override {
    LocalSpec{Kernel::spline, 0}.check_derivative(order);
  }

  /// Rough cost of one query.
  static constexpr double kNanoseconds = 25;

 private:
  ErrorSums visit_rows(const Visit& visit, Workers& workers) const override;
  [[nodiscard]] Pooled whole(Index site) const { return {sites_.weight[site], sites_.y[site]}; }

  std::shared_ptr<const AxisResponse> data_;
  const Sites& sites_;
  double bandwidth_;
  Sweeps<false> sweeps_;
  Lazy<Sweeps<true>> variance_sweeps_;
};

}  // namespace planish::detail
