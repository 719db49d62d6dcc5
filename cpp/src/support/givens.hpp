#pragma once

#include "support/lanes.hpp"

namespace planish::detail {

/// A pivot below this has lost digits to underflow.
inline constexpr double kLeastPivot = 1e-280;

/// One square-root-free Givens rotation (Gentleman 1973), on doubles or on lanes.
///
/// A stored row, with a leading one and weight `pivot`, absorbs the `lead` of an incoming row. Both
/// rows go on for `count` more entries. What is left of the incoming row keeps a reduced `weight`.
template <class T>
PLANISH_INLINE void rotate(T& pivot, T* stored, T& weight, T lead, T* incoming, int count) {
  const T total = pivot + weight * lead * lead;
  const auto filled = total > kLeastPivot;
  const T share = select(filled, 1.0 / total, T(0));
  const T keep = select(filled, pivot * share, T(1));
  const T take = weight * lead * share;
  pivot = select(filled, total, T(0));
  weight *= keep;
  for (int k = 0; k < count; ++k) {
    const T entry = incoming[k];
    incoming[k] = entry - lead * stored[k];
    stored[k] = keep * stored[k] + take * entry;
  }
}

}  // namespace planish::detail
