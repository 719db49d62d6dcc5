#pragma once

#include <bit>
#include <cstdint>

#include "support/lanes.hpp"

// Picks lanes by a mask with no branch. Eigen's packets have nothing for it, so AVX2 has its own.

#if defined(EIGEN_VECTORIZE_AVX2) && !defined(EIGEN_VECTORIZE_AVX512)
#define PLANISH_PERMUTES_LANES
#endif

namespace planish::detail {

/// Bit i is set where lane i of the mask is.
PLANISH_INLINE unsigned bits_of(Lanes mask) {
#ifdef PLANISH_PERMUTES_LANES
  return _mm256_movemask_pd(mask.v);
#else
  return static_cast<unsigned>(
      sum(mask & Lanes::generate([](int lane) { return 1U << static_cast<unsigned>(lane); })));
#endif
}

/// How many lanes have their bit set.
PLANISH_INLINE Index count_of(unsigned bits) {
  // Targets with two lanes may have no instruction for it.
  return kLanes == 2 ? (bits + 1) / 2 : std::popcount(bits);
}

/// Writes the lanes with a set bit side by side, and returns their number. `out` needs room for
/// all.
PLANISH_INLINE Index compress(Lanes values, unsigned bits, double* out) {
#ifdef PLANISH_PERMUTES_LANES
  // For each mask, the places of the chosen lanes' halves.
  alignas(Lanes) static constexpr auto kPlaces = [] {
    std::array<std::array<std::int32_t, 8>, 16> places{};
    for (unsigned mask = 0; mask < places.size(); ++mask) {
      for (unsigned half = 0, kept = 0; half < 8; ++half) {
        if ((mask >> (half / 2) & 1U) != 0) places[mask][kept++] = static_cast<std::int32_t>(half);
      }
    }
    return places;
  }();
  const __m256i places = _mm256_load_si256(reinterpret_cast<const __m256i*>(&kPlaces[bits]));
  _mm256_storeu_pd(out,
                   _mm256_castps_pd(_mm256_permutevar8x32_ps(_mm256_castpd_ps(values.v), places)));
  return count_of(bits);
#else
  Index kept = 0;
  PLANISH_UNROLL
  for (int lane = 0; lane < kLanes; ++lane, bits >>= 1U) {
    out[kept] = values[lane];
    kept += bits & 1U;
  }
  return kept;
#endif
}

}  // namespace planish::detail
