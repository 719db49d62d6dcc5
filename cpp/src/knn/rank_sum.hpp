#pragma once

#include "planish/rank_weights.hpp"

namespace planish::detail {

/// The total weight of the last `count` ranks up to k, which weigh 1, 2, 3, ... or their squares.
inline double weight_of_last(RankWeights weights, double count) {
  if (weights == RankWeights::uniform) return count;
  const double linear = 0.5 * count * (count + 1);
  return weights == RankWeights::linear ? linear : linear * (2 * count + 1) * (1.0 / 3);
}

/// The total of the squares of the same weights.
inline double squared_weight_of_last(RankWeights weights, double count) {
  if (weights == RankWeights::uniform) return count;
  const double squares = weight_of_last(RankWeights::quadratic, count);
  return weights == RankWeights::linear ? squares : squares * (3 * count * (count + 1) - 1) / 5;
}

/// The sum of a series of values under the rank weights of k, as k grows. Each prefix sum raises
/// the degree of the weights by one.
template <RankWeights Weights>
class RankSum {
 public:
  void advance(double value) {
    uniform_ += value;
    linear_ += uniform_;
    triangular_ += linear_;
  }
  [[nodiscard]] double total() const {
    if constexpr (Weights == RankWeights::uniform) return uniform_;
    if constexpr (Weights == RankWeights::linear) return linear_;
    return 2 * triangular_ - linear_;
  }

 private:
  double uniform_ = 0;
  double linear_ = 0;
  double triangular_ = 0;
};

}  // namespace planish::detail
