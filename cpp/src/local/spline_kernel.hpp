#pragma once

#include <numbers>

#include "local/local_spec.hpp"
#include "local/sweeps.hpp"
#include "selection/row_smoother.hpp"
#include "support/lazy.hpp"

namespace planish::detail {

/// The spline kernel's mean at one query.
struct SplineKernelFit {
  /// The kernel's sum over its envelope's is 1 in dense data. Below this, the fit starts to fade.
  static constexpr double kHealthyShare = 0.25 * std::numbers::sqrt2;

  double value;
  /// A row's share is its weight times (by_kernel * kernel + by_envelope * envelope).
  double by_kernel;
  double by_envelope = 0;

  /// From the sums around a query, which are of y less `y_origin`, and what lies at the query
  /// itself.
  PLANISH_INLINE SplineKernelFit(const SweepSums& sums, const Pooled& own, double y_origin) {
    const double own_moment = own.weight * (own.y - y_origin);
    const double kernel = sums[0] + sums[1] + own.weight;
    const double envelope = sums[4] + own.weight;
    if (kernel >= kHealthyShare * envelope) {
      by_kernel = 1 / kernel;
    } else {
      const double trust = square(std::max(kernel / (kHealthyShare * envelope), 0.0));
      by_kernel = trust > 0 ? trust / kernel : 0;
      by_envelope = (1 - trust) / envelope;
    }
    value = y_origin + by_kernel * (sums[2] + sums[3] + own_moment) +
            by_envelope * (sums[5] + own_moment);
  }

  /// The share of a row of weight one at the query.
  [[nodiscard]] double unit_leverage() const { return by_kernel + by_envelope; }

  /// The sum of the squared shares, from squared sweeps.
  [[nodiscard]] double square_sum(const SweepSums& sums, double own_squared_weight) const {
    return square(by_kernel) * (sums[4] + sums[1]) +
           2 * by_kernel * by_envelope * (sums[2] + sums[3]) + square(by_envelope) * sums[4] +
           square(unit_leverage()) * own_squared_weight;
  }
};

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
