#pragma once

#include "knn/neighborhoods.hpp"
#include "planish/rank_weights.hpp"
#include "selection/search.hpp"

namespace planish::detail {

/// Picks the best of the caller's candidates for k, or searches.
Selection select_k(const Smoothing& k, RankWeights weights,
                   const std::shared_ptr<const Neighborhoods>& neighborhoods,
                   const Scoring& scoring, Workers& workers);

}  // namespace planish::detail
