#pragma once

#include <cstdint>
#include <optional>

#include "planish/types.hpp"

namespace planish {

/// The signs that a curve's derivatives must keep everywhere: 1, -1, or 0 for any.
struct Shape {
  int slope = 0;      ///< 1 is increasing.
  int curvature = 0;  ///< 1 is convex.

  [[nodiscard]] bool is_set() const { return slope != 0 || curvature != 0; }
};

enum class TermKind : std::uint8_t {
  automatic,  ///< A line for up to five distinct values, and otherwise a smooth
  smooth,     ///< A penalised spline
  surface,    ///< A tensor product of two
  linear,
  factor,         ///< A value for each level. Its column holds the codes 0, 1, 2, ...
  random_effect,  ///< The same, shrunk toward zero, which a level that was not seen gets
};

/// One term of an additive model.
struct Term {
  TermKind kind = TermKind::automatic;
  Index column = 0;
  Index second_column = 0;    ///< For a surface
  std::optional<Index> by{};  ///< A column of codes; a smooth then has a curve for each level.
  std::optional<double> period{};
  Shape shape{};
  /// The number of B-splines on even knots, along each column. If unset, they follow the data where
  /// `lam` is searched, and otherwise number 40, or 8 for a surface.
  std::optional<Index> n_basis{};
  std::optional<double> lam{};  ///< Searched if unset
  int degree = 3;               ///< That of the B-splines, 1 to 3
  int penalty_order = 2;        ///< That of the differences, 1 to 4
  /// Whether a search may shrink the whole term to zero. If unset, all but lines and factors may.
  std::optional<bool> shrink{};
};

}  // namespace planish
