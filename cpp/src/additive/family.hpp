#pragma once

#include "planish/additive.hpp"

namespace planish::detail {

inline constexpr int kChunkRows = 256;
/// One value for each row of a chunk.
using Column = Eigen::Array<double, Eigen::Dynamic, 1, 0, kChunkRows, 1>;

/// A loss of rows of weight one, and its derivatives in the sum of the terms.
struct Working {
  Column deviance;
  Column score;   ///< Minus half of the first derivative
  Column weight;  ///< Half of the second
};

/// A family with its link, or the check loss of a quantile. One reweighted fit serves them all.
struct Loss {
  Family family = Family::gaussian;
  std::optional<double> quantile{};
  double theta = 1;  ///< For the negative binomial
  /// For a quantile, the scale of the logistic kernel that rounds the corner of its loss; or zero
  double softness = 0;
  /// For a quantile, the working weight of an average row; or zero. Few rows lie near an outer
  /// quantile, so their own weights alone would favour a curve that hugs them or that misses all.
  double usual_weight = 0;

  /// Whether one step of Newton's method is exact.
  [[nodiscard]] bool is_quadratic() const { return family == Family::gaussian && !quantile; }

  /// For a quantile, the variance of a row's score.
  [[nodiscard]] double score_variance() const {
    return quantile.value_or(0) * (1 - quantile.value_or(0)) / 4;
  }

  /// Throws, with the row, for a y that the family cannot give.
  void check(const VectorView& y) const;

  [[nodiscard]] Working at(const Column& y, const Column& link) const;
  /// The derivative of the working weight, given that weight.
  [[nodiscard]] Column weight_slope(const Column& link, const Column& weight) const;

  [[nodiscard]] double link_of(double mean) const;
  [[nodiscard]] Column mean_of(const Column& link) const;
  /// The derivative of the mean in the link.
  [[nodiscard]] Column mean_slope(const Column& mean) const;
  /// That of y, for a dispersion of one.
  [[nodiscard]] Column variance(const Column& mean) const;
  /// The weighted squares of the residuals, each over its variance.
  [[nodiscard]] double pearson_sum(const Column& y, const Column& link,
                                   const Column& weights) const;
  /// The log-likelihood of a row whose mean is its y. With the deviance, it gives any other.
  [[nodiscard]] double saturated_log_likelihood(double y, double weight, double dispersion) const;
};

}  // namespace planish::detail
