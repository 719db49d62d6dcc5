#pragma once

#include <array>
#include <vector>

#include "planish/types.hpp"

namespace planish::detail {

/// Another fit of a thin window: one in which the robustness weights leave too few terms supported.
struct Retry {
  Index widening;  ///< The factor on the number of neighbours
  bool robust;     ///< Whether the robustness weights apply
};

/// Refits thin windows until the fit that stands is a robust one.
///
/// The first retry shows what a window supports without the robustness weights, and stands if the
/// wider ones fall short of that. `thin` lists the queries, and the back end supplies:
///
/// - refit(thin, retry), which fits those queries again;
/// - gain(k, query), the terms that the k-th of those supports beyond the standing fit;
/// - adopt(k, query, robust), which makes the k-th the standing fit.
template <class Refit, class Gain, class Adopt>
void retry_thin_windows(std::vector<Index> thin, const Refit& refit, const Gain& gain,
                        const Adopt& adopt) {
  constexpr std::array<Retry, 3> kRetries{{{1, false}, {2, true}, {4, true}}};
  for (const Retry& retry : kRetries) {
    if (thin.empty()) return;
    refit(thin, retry);
    std::vector<Index> still_unweighted;
    for (Index k = 0; k < std::ssize(thin); ++k) {
      const bool is_better = retry.robust ? gain(k, thin[k]) >= 0 : gain(k, thin[k]) > 0;
      if (is_better) adopt(k, thin[k], retry.robust);
      const bool stands_unweighted = retry.robust ? !is_better : is_better;
      if (stands_unweighted) still_unweighted.push_back(thin[k]);
    }
    thin = std::move(still_unweighted);
  }
}

}  // namespace planish::detail
