#pragma once

#include "local/batch.hpp"
#include "local/kernel_shape.hpp"
#include "local/moment_tree.hpp"
#include "local/polynomial_fit.hpp"

namespace planish::detail {

/// What to fit at each query of a batch.
struct BatchProblem {
  Kernel kernel;
  int degree;
  const MomentTree* data;
  /// The tree of the squared weights. If it is set, the fits get their `variance` from it.
  const MomentTree* squared_weights = nullptr;
  int derivative = 0;
  bool unit_leverage = false;
  bool one_sided = false;
  /// If set, these take the place of each query's own site.
  const SiteRemainders* remainders = nullptr;

  /// The nearest site of query j's window that has weight, or any of its sites if none has.
  [[nodiscard]] Index nearest_site(const WindowBatch& batch, Index j) const {
    const Sites& sites = data->sites();
    Index left = batch.mid[j] - 1;
    Index right = batch.mid[j];
    if (remainders) {
      if (remainders->weight[j] > 0) return right;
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

  /// Turns a derivative in t into one in x.
  [[nodiscard]] PLANISH_INLINE Lanes in_unit_of_x(Lanes value, Lanes inverse_unit) const {
    for (int order = 0; order < derivative; ++order) value *= inverse_unit;
    return value;
  }

  /// Stores `count` fits from query `first` on, which used t = (x - centre) * `inverse_unit` and y
  /// less `y_origin`.
  template <int Degree>
  PLANISH_INLINE void store(const PolynomialFit<Degree>& fit, Lanes inverse_unit, Lanes y_origin,
                            LocalFits& fits, Index first, Index count) const {
    const Lanes value =
        derivative == 0 ? fit.value + y_origin : in_unit_of_x(fit.value, inverse_unit);
    value.store(&fits.value[first], count);
    fit.unit_leverage.store(&fits.unit_leverage[first], count);
    fit.remoteness().store(&fits.remoteness[first], count);
    fit.degree.store(&fits.degree[first], count);
  }
};

}  // namespace planish::detail
