#pragma once

#include <optional>

#include "planish/kernel.hpp"
#include "support/check.hpp"

namespace planish::detail {

/// A term is unsupported when less than this share of its sum of squares is left once the lower
/// terms are taken out.
inline constexpr double kLeastSupport = 1e-10;

/// What defines a local fit, apart from the size of its windows.
struct LocalSpec {
  Kernel kernel;
  int degree;
  int robust_iterations = 0;
  bool interpolate = false;  ///< Whether several predictors blend exact fits at vertices
  /// Whether windows sum their own sites, with no tree. It suits short ones that are seldom fitted.
  bool without_tree = false;

  void check_derivative(int order) const {
    require(order <= degree, "order", order, "at most the degree of the local polynomial, ",
            degree);
  }
};

/// A sum of squares of a row l of the smoother matrix.
enum class SquareSum : std::uint8_t {
  variance,  ///< The sum of l^2 / w, which is the variance of the fit
  plain,     ///< The sum of l^2, which is the row's part in the trace of L'L
};

/// What a pass over some queries must deliver besides their values.
struct FitRequest {
  int derivative = 0;  ///< The order of the derivative that takes the value's place
  bool unit_leverage = false;
  std::optional<SquareSum> squares{};
  Index predictor = 0;     ///< Of several, the one whose slope the squares of a derivative are for
  bool one_sided = false;  ///< Whether all windows end at their queries, with `mid` equal to `hi`
};

}  // namespace planish::detail
