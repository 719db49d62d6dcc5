#pragma once

#include "local/kernel_shape.hpp"

// A compact kernel as a polynomial in the coordinate s of some power sums, one query a lane.

namespace planish::detail {

template <size_t A, size_t B>
PLANISH_INLINE std::array<Lanes, A + B - 1> product(const std::array<Lanes, A>& a,
                                                    const std::array<Lanes, B>& b) {
  std::array<Lanes, A + B - 1> c;
  PLANISH_UNROLL
  for (size_t i = 0; i < A; ++i) {
    PLANISH_UNROLL
    for (size_t j = 0; j < B; ++j)
      c[i + j] = i == 0 || j == B - 1 ? a[i] * b[j] : c[i + j] + a[i] * b[j];
  }
  return c;
}

template <size_t A>
PLANISH_INLINE std::array<Lanes, 2 * A - 1> squared(const std::array<Lanes, A>& a) {
  std::array<Lanes, 2 * A - 1> c;
  PLANISH_UNROLL
  for (size_t i = 0; i < A; ++i) {
    c[2 * i] = i == 0 || i == A - 1 ? a[i] * a[i] : c[2 * i] + a[i] * a[i];
    const Lanes twice = a[i] + a[i];
    PLANISH_UNROLL
    for (size_t j = i + 1; j < A; ++j) {
      c[i + j] = i == 0 || j == A - 1 ? twice * a[j] : c[i + j] + twice * a[j];
    }
  }
  return c;
}

template <int Exponent, size_t A>
PLANISH_INLINE auto power(const std::array<Lanes, A>& a) {
  if constexpr (Exponent == 0)
    return std::array<Lanes, 1>{1.0};
  else if constexpr (Exponent == 1)
    return a;
  else if constexpr (Exponent % 2 == 0)
    return squared(power<Exponent / 2>(a));
  else
    return product(power<Exponent - 1>(a), a);
}

constexpr double binomial(int n, int k) { return k == 0 ? 1 : binomial(n - 1, k - 1) * n / k; }

template <int N>
constexpr auto kBinomials = [] {
  std::array<std::array<double, N + 1>, N + 1> table{};
  for (int n = 0; n <= N; ++n) {
    for (int k = 0; k <= n; ++k) table[n][k] = binomial(n, k);
  }
  return table;
}();

/// The kernel as a polynomial in s, where u = u0 + slope * s. Building it from its factors keeps
/// the tiny weights near the window's edge accurate.
template <class Shape>
PLANISH_INLINE auto side_polynomial(Lanes u0, Lanes margin, Lanes slope) {
  std::array<Lanes, Shape::kInner + 1> base = power<Shape::kInner>(std::array{u0, slope});
  PLANISH_UNROLL
  for (Lanes& coefficient : base) coefficient = -coefficient;
  base[0] = Shape::base(u0, margin);
  return power<Shape::kOuter>(base);
}

/// The kernel is even(s) + sign(u) * odd(s), where u = u0 + slope * s takes both signs.
template <class Shape>
PLANISH_INLINE void middle_polynomials(Lanes u0, Lanes slope,
                                       std::array<Lanes, Shape::kTerms>& even,
                                       std::array<Lanes, Shape::kTerms>& odd) {
  constexpr auto& kChoose = kBinomials<Shape::kTerms>;
  std::array<Lanes, Shape::kTerms> u_power;
  u_power[0] = 1.0;
  PLANISH_UNROLL
  for (int k = 1; k < Shape::kTerms; ++k)
    u_power[k] = k == 1 ? u0 : u_power[k / 2] * u_power[k - k / 2];
  Lanes scale = 1.0;
  PLANISH_UNROLL
  for (int k = 0; k < Shape::kTerms; ++k, scale *= slope) {
    // Negative zero is the start that the compiler may drop from a sum.
    std::array<Lanes, 2> by_parity{-0.0, -0.0};
    PLANISH_UNROLL
    for (int j = 0; j <= Shape::kOuter; ++j) {
      const int exponent = Shape::kInner * j;
      if (exponent < k) continue;
      const double factor =
          (j % 2 == 0 ? 1 : -1) * kChoose[Shape::kOuter][j] * kChoose[exponent][k];
      by_parity[j % 2] += factor * u_power[exponent - k];
    }
    even[k] = by_parity[0] * scale;
    odd[k] = by_parity[1] * scale;
  }
}

/// out[r] += the sum over k of kernel[k] * sums[k + r].
template <int Terms, int Count, class Sum>
PLANISH_INLINE void weigh(const Lanes* kernel, const Sum* sums, Lanes* out) {
  PLANISH_UNROLL
  for (int k = 0; k < Terms; ++k) {
    PLANISH_UNROLL
    for (int r = 0; r < Count; ++r) out[r] += kernel[k] * Lanes(sums[k + r]);
  }
}

/// The terms of `middle_polynomials` that are not zero.
template <class Shape>
inline constexpr int kEvenTerms = Shape::kOuter / 2 * 2 * Shape::kInner + 1;
template <class Shape>
inline constexpr int kOddTerms = ((Shape::kOuter - 1) / 2 * 2 + 1) * Shape::kInner + 1;

}  // namespace planish::detail
