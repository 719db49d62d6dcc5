#pragma once

#include "planish/kernel.hpp"
#include "support/elementary.hpp"

namespace planish::detail {

/// The kernel (1 - u^Inner)^Outer, a polynomial on each side of the query.
template <int Inner, int Outer>
struct CompactShape {
  static constexpr int kInner = Inner;
  static constexpr int kOuter = Outer;
  static constexpr int kTerms = Inner * Outer + 1;
  /// Whether one polynomial serves both sides.
  static constexpr bool kEven = Inner % 2 == 0 || Outer == 0;
  using Squared = CompactShape<Inner, 2 * Outer>;

  /// 1 - u^Inner, in a form that keeps its digits near the edge, where `margin` is 1 - u.
  PLANISH_INLINE static Lanes base(Lanes u, Lanes margin) {
    if constexpr (Inner == 1) return margin;
    if constexpr (Inner == 2) return margin * (1.0 + u);
    return margin * (1.0 + u * (1.0 + u));
  }

  /// The weight at a distance below h.
  PLANISH_INLINE static Lanes weight(Lanes distance, Lanes h, Lanes inverse_h) {
    const Lanes factor = base(distance * inverse_h, (h - distance) * inverse_h);
    Lanes product = 1.0;
    PLANISH_UNROLL
    for (int i = 0; i < Outer; ++i) product *= factor;
    return product;
  }
};

/// Calls visit(shape) with the shape of a compact kernel.
template <class Visit>
decltype(auto) visit_compact(Kernel kernel, const Visit& visit) {
  switch (kernel) {
    case Kernel::tricube: return visit(CompactShape<3, 3>{});
    case Kernel::epanechnikov: return visit(CompactShape<2, 1>{});
    case Kernel::biweight: return visit(CompactShape<2, 2>{});
    case Kernel::triangular: return visit(CompactShape<1, 1>{});
    default: return visit(CompactShape<1, 0>{});
  }
}

/// The Gaussian weight of `site` over that of `reference`, which survives where both underflow.
PLANISH_INLINE Lanes gaussian_ratio(Lanes site, Lanes reference, Lanes query, Lanes inverse_h) {
  const Lanes both_ways = (reference - query) + (site - query);
  return exp(((reference - site) * inverse_h) * (both_ways * (0.5 * inverse_h)));
}

/// Terms of the Gaussian's Taylor series that reach rounding level on a narrow node of the tree.
inline constexpr int kGaussianTerms = 16;

/// How many power sums a local fit needs with this kernel, or with its square.
inline int power_sums_needed(Kernel kernel, int degree, bool squared) {
  if (!is_compact(kernel)) return kGaussianTerms + 2 * degree;
  const int terms = visit_compact(kernel, [](auto shape) { return shape.kTerms; });
  return (squared ? 2 * terms - 1 : terms) + 2 * degree;
}

}  // namespace planish::detail
