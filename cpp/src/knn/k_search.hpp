#pragma once

#include "knn/neighborhoods.hpp"
#include "planish/rank_weights.hpp"
#include "selection/search.hpp"

namespace planish::detail {

/// Chooses k. One neighbour search to the largest k scores all smaller ones.
Selection select_k(const Smoothing& k, RankWeights weights,
                   const std::shared_ptr<const Neighborhoods>& neighborhoods,
                   const Scoring& scoring, Workers& workers);

}  // namespace planish::detail
