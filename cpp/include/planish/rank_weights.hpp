#pragma once

#include <cstdint>

namespace planish {

/// The weight of the i-th nearest row, for i from 1 to k.
enum class RankWeights : std::uint8_t {
  uniform,    ///< 1
  linear,     ///< k + 1 - i
  quadratic,  ///< (k + 1 - i)^2
};

}  // namespace planish
