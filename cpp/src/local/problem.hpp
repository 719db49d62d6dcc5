#pragma once

#include "local/batch.hpp"
#include "local/kernel_shape.hpp"
#include "local/moment_tree.hpp"
#include "local/polynomial_fit.hpp"

namespace planish::detail {

/// What to fit at each query of a batch.
struct LocalProblem {
  Kernel kernel;
  int degree;
  const MomentTree* data;
  /// If set, `variance` gets the sum over the sites of this weight times (kernel * dual)^2.
  const MomentTree* noise = nullptr;
  int derivative = 0;
  bool influence = false;
  /// Each query's own site is replaced by its `rest_weight` and `rest_y`.
  bool leave_out = false;

  /// The nearest site of query j's window that has weight, or any of its sites if none has.
  [[nodiscard]] Index nearest_site(const Batch& batch, Index j) const {
    const Sites& sites = data->sites();
    Index left = batch.mid[j] - 1;
    Index right = batch.mid[j];
    if (leave_out) {
      if (batch.rest_weight[j] > 0) return right;
      ++right;
    }
    // Robustness weights can empty a long stretch, and then any site near it will do.
    constexpr Index kLongestScan = 64;
    const Index lo = std::max(batch.lo[j], left - kLongestScan);
    const Index hi = std::min(batch.hi[j], right + kLongestScan);
    while (right < hi && sites.weight[right] == 0) ++right;
    if (right < hi && sites.x[right] == batch.x[j]) return right;
    while (left >= lo && sites.weight[left] == 0) --left;
    if (left < lo) return std::min(right, hi - 1);
    return right < hi && sites.x[right] - batch.x[j] <= batch.x[j] - sites.x[left] ? right : left;
  }

  /// Stores `count` fits from query `first` on, which used t = (x - centre) * `inverse_unit` and y
  /// less `level`.
  template <int Degree>
  PLANISH_INLINE void store(const PolynomialFit<Degree>& fit, Lanes inverse_unit, Lanes level,
                            Batch& batch, Index first, Index count) const {
    Lanes value = derivative == 0 ? fit.value + level : fit.value;
    for (int order = 0; order < derivative; ++order) value *= inverse_unit;
    value.store(&batch.value[first], count);
    fit.influence.store(&batch.influence[first], count);
    fit.degree.store(&batch.degree[first], count);
  }
};

/// Fits every query of a batch whose windows are set.
void fit_batch(const LocalProblem& problem, Batch& batch);

}  // namespace planish::detail
