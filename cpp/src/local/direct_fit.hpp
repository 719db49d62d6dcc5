#pragma once

#include "local/problem.hpp"

namespace planish::detail {

/// Up to this size of window, visiting each site is faster than power sums.
inline constexpr Index kMostDirectSites = 56;

/// Fits up to one vector of queries from `first` on by visiting their sites. Returns the next
/// query.
template <int Degree>
Index fit_directly(const BatchProblem& problem, const WindowBatch& batch, Index first,
                   LocalFits& fits);

}  // namespace planish::detail
