#pragma once

#include "knn/neighborhoods.hpp"
#include "planish/rank_weights.hpp"
#include "selection/row_smoother.hpp"

namespace planish::detail {

/// The weighted mean of the k nearest rows. Rows at one distance share the weight of their ranks.
class KnnSmoother final : public RowSmoother {
 public:
  KnnSmoother(std::shared_ptr<const Neighborhoods> neighborhoods, Index k, RankWeights weights)
      : neighborhoods_(std::move(neighborhoods)), k_(k), weights_(weights) {}

  void evaluate(const Queries& queries, const Answers& answers, Workers& workers) const override;
  [[nodiscard]] ResidualSum residual_sum(Workers& workers) const override;
  void check_derivative(int order) const override;

 private:
  ErrorSums visit_rows(const Visit& visit, Workers& workers) const override;
  [[nodiscard]] Depth depth(Index rows) const {
    return {rows, weights_ == RankWeights::uniform ? k_ : 0};
  }

  std::shared_ptr<const Neighborhoods> neighborhoods_;
  Index k_;
  RankWeights weights_;
};

/// The first shell of a site's neighbourhood without one of that site's rows.
Shell first_shell_without(const Neighborhoods& neighborhoods, const Neighborhood& found, Index site,
                          Index row);

}  // namespace planish::detail
