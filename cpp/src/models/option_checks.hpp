#pragma once

#include "selection/criteria.hpp"
#include "support/check.hpp"

// Checks of the options that several models share.

namespace planish::detail {

/// Refuses an empty or enormous list, and values that break the rule.
template <class Valid>
void check_smoothing(std::string_view name, const Smoothing& smoothing, std::string_view rule,
                     const Valid& valid) {
  constexpr std::size_t kMostCandidates = 100'000;
  if (smoothing.is_automatic()) return;
  const std::size_t count = smoothing.values().size();
  if (count == 0 || count > kMostCandidates) {
    fail(name, " must list from 1 to ", kMostCandidates, " candidates; got ", count);
  }
  for (const double value : smoothing.values()) require(valid(value), name, value, rule);
}

inline void check_positive(std::string_view name, const Smoothing& smoothing) {
  check_smoothing(name, smoothing, "above zero and finite",
                  [](double value) { return value > 0 && std::isfinite(value); });
}

inline void check_spread_and_ridge(const Smoothing& spread, const Smoothing& ridge,
                                   Criterion criterion) {
  check_positive("spread", spread);
  check_smoothing("ridge", ridge, "from 0 to 1e+200",
                  [](double value) { return value >= 0 && value <= 1e200; });
  require_general(criterion);
}

inline void check_level(double level) {
  require(level > 0 && level < 1, "level", level, "between 0 and 1, such as 0.95");
}

}  // namespace planish::detail
