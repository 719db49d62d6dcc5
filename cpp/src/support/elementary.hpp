#pragma once

#include <bit>
#include <cstdint>
#include <numbers>
#include <utility>

#include "support/lanes.hpp"

// The elementary functions on lanes that Eigen 3.4 lacks or is slow at.

namespace planish::detail {

/// The even terms of the exponential's Taylor series in r, and its odd terms over r, given r^2.
template <int Terms>
PLANISH_INLINE std::pair<Lanes, Lanes> exponential_series(Lanes squared) {
  constexpr auto kInverseFactorials = [] {
    std::array<double, Terms> terms{1};
    for (int k = 1; k < Terms; ++k) terms[k] = terms[k - 1] / k;
    return terms;
  }();
  Lanes even = kInverseFactorials[Terms - 2];
  Lanes odd = kInverseFactorials[Terms - 1];
  PLANISH_UNROLL
  for (int k = Terms - 4; k >= 0; k -= 2) {
    even = even * squared + kInverseFactorials[k];
    odd = odd * squared + kInverseFactorials[k + 1];
  }
  return {even, odd};
}

/// Adding this rounds to a whole number, and leaves that in the low bits.
inline constexpr double kRounder = 0x1.8p52;

template <unsigned Places>
PLANISH_INLINE Lanes shift_bits_left(Lanes a) {
  auto bits = std::bit_cast<std::array<std::uint64_t, kLanes>>(a);
  for (std::uint64_t& lane : bits) lane <<= Places;
  return std::bit_cast<Lanes>(bits);
}

/// Good to the last digit or two, and exactly zero where the result would be subnormal. Eigen's own
/// is half as fast, and clamps there.
PLANISH_INLINE Lanes exp(Lanes a) {
  constexpr double kLimit = 700;
  constexpr double kWithBias = kRounder + 1023;
  const Lanes x = min(max(a, -kLimit), kLimit);
  const Lanes biased = x * std::numbers::log2e + kWithBias;
  const Lanes twos = biased - kWithBias;
  const Lanes r = (x - twos * 0x1.62e42feep-1) - twos * 0x1.a39ef35793c76p-33;  // ln 2 in two parts
  const auto [even, odd] = exponential_series<14>(r * r);
  return (a > -kLimit) & ((even + odd * r) * shift_bits_left<52>(biased));
}

/// As accurate as the rounding in an angle of up to 1e15 allows.
PLANISH_INLINE std::pair<Lanes, Lanes> cos_and_sin(Lanes angle) {
  const Lanes rounded = angle * std::numbers::inv_pi + kRounder;
  const Lanes half_turns = rounded - kRounder;
  const Lanes r = (angle - half_turns * 0x1.921fb544p1) -
                  half_turns * 0x1.0b4611a626331p-33;  // pi in two parts
  const auto [even, odd] = exponential_series<22>(-r * r);
  const Lanes sign = shift_bits_left<63>(rounded) | 1.0;
  return {sign * even, sign * r * odd};
}

}  // namespace planish::detail
