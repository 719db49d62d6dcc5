#pragma once

#include <array>

#include "support/lanes.hpp"
#include "support/scratch.hpp"

namespace planish::detail {

inline constexpr int kMostDegree = 3;

/// Ascending queries on one predictor, with their windows and their results.
struct Batch {
  static constexpr Index kCapacity = 1024;
  /// The spare lanes let the last group of queries be loaded whole.
  template <class T>
  using Column = std::array<T, kCapacity + kLanes>;

  Index size = 0;
  Column<double> x;

  Column<double> h;   ///< The kernel's width
  Column<Index> lo;   ///< The sites from `lo` to `hi` make up the window.
  Column<Index> mid;  ///< The first of them that is not left of x
  Column<Index> hi;

  // For leave-one-out fits: the row to leave out, and what then remains of its site, `mid`.
  Column<Index> row;
  Column<double> rest_weight;
  Column<double> rest_y;

  Column<double> value;
  Column<double> influence;  ///< The leverage of a row of weight one at x
  Column<double> variance;
  Column<double> degree;    ///< The degree that the window supports; -1 if it has no weight
  Column<bool> unweighted;  ///< The fit did without the robustness weights.
};

}  // namespace planish::detail
