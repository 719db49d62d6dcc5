#pragma once

#include "knn/neighborhoods.hpp"
#include "planish/rank_weights.hpp"
#include "selection/row_smoother.hpp"

// Nearest-neighbour regression with rank weights v (Stone 1977):
//
//     fit  =  sum v(rank_i) w_i y_i  /  sum v(rank_i) w_i,      v(r) = 1, k + 1 - r, or its square.
//
// The rows at one distance form a shell, and each gets the mean v of the ranks that they occupy.
//
//     distance   |----o---------8---------o------8---->
//     ranks           1        2,3        4     5,6
//
// With k = 5, the last shell here has the ranks 5 and 6, so its rows get v(5) / 2.

namespace planish::detail {

/// The weighted mean of the k nearest rows. Rows at one distance share the weight of their ranks.
class KnnSmoother final : public RowSmoother {
 public:
  KnnSmoother(std::shared_ptr<const Neighborhoods> neighborhoods, Index k, RankWeights weights)
      : neighborhoods_(std::move(neighborhoods)), k_(k), weights_(weights) {}

  void evaluate(const Queries& queries, const Outputs& outputs, Workers& workers) const override;
  void check_derivative(int order) const override;

 private:
  ErrorSums visit_rows(const Visit& visit, Workers& workers) const override;
  [[nodiscard]] Depth depth(Index rows) const {
    return {rows, weights_ == RankWeights::uniform ? k_ : 0, weights_};
  }

  std::shared_ptr<const Neighborhoods> neighborhoods_;
  Index k_;
  RankWeights weights_;
};

/// The first shell of a site's neighbourhood without one of that site's rows.
Shell first_shell_without(const Neighborhoods& neighborhoods, const Neighborhood& found, Index site,
                          Index row);

}  // namespace planish::detail
