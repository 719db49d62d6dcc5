#pragma once

#include <cstdint>

namespace planish {

/// A row's weight as a function of u = distance / h. The first five are zero from u = 1 on.
enum class Kernel : std::uint8_t {
  tricube,       ///< (1 - u^3)^3
  epanechnikov,  ///< 1 - u^2
  biweight,      ///< (1 - u^2)^2
  triangular,    ///< 1 - u
  uniform,       ///< 1
  gaussian,      ///< exp(-u^2 / 2)
  spline,        ///< exp(-u / sqrt 2) sin(u / sqrt 2 + pi / 4), for one predictor and degree 0
};

/// Whether the kernel is zero from u = 1 on.
constexpr bool is_compact(Kernel kernel) { return kernel <= Kernel::uniform; }

}  // namespace planish
