#pragma once

#include "local/problem.hpp"

namespace planish::detail {

/// Fits a block of queries from `first` on by power sums, at a cost that hardly grows with the
/// size of their windows. Returns the next query.
template <int Degree>
Index fit_block(const LocalProblem& problem, Batch& batch, Index first);

}  // namespace planish::detail
