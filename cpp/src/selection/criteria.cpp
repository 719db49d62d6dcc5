#include "selection/criteria.hpp"

#include <cmath>
#include <limits>

#include "support/check.hpp"
#include "support/lanes.hpp"

namespace planish::detail {

Scoring::Scoring(Criterion criterion, const Rows& rows)
    : criterion_(criterion),
      rows_(static_cast<double>(rows.size())),
      heard_rows_(static_cast<double>(rows.size() - rows.silent)),
      effective_rows_(rows_) {
  if (rows.score_weights) {
    const Eigen::Map<const Eigen::ArrayXd> weights(rows.score_weights, rows.size());
    effective_rows_ = 1 / (weights / weights.sum()).square().sum();
  }
  const double low = rows.response().minCoeff();
  const double high = rows.response().maxCoeff();
  const double rounding = 1e-15 * std::max(-low, high) + 1e-12 * (high - low);
  least_mean_square_ = std::max(square(rounding), std::numeric_limits<double>::min());
}

Trial Scoring::operator()(const ErrorSums& sums) const {
  const double df = sums.df * (rows_ / sums.rows);
  const double mean_square = sums.squares / sums.weight;
  if (!std::isfinite(mean_square)) return {kUnusable.score, df};
  const double error = std::max(mean_square, least_mean_square_);
  if (criterion_ == Criterion::loo) return {error, df};
  if (criterion_ == Criterion::aicc) {
    const double spare = heard_rows_ - df - 2;
    return {spare > 1e-9 * rows_ ? std::log(error) + 1 + 2 * (df + 1) / spare : kUnusable.score,
            df};
  }
  // At interpolation the score is rounding over rounding.
  const double spare_share = 1 - df / heard_rows_;
  return {spare_share > 1e-5 ? error / square(spare_share) : kUnusable.score, df};
}

Trial Scoring::reml(double squares, double log_determinant, double unpenalized) const {
  const double spare = heard_rows_ - unpenalized;
  if (spare <= 0) return {};
  const double variance = std::max(squares / spare, least_mean_square_);
  return {(spare * std::log(variance) + log_determinant) / heard_rows_};
}

double Scoring::log_score(double score) const {
  return criterion_ == Criterion::loo || criterion_ == Criterion::gcv ? std::log(score) : score;
}

void require_general(Criterion criterion) {
  require(criterion != Criterion::reml, "criterion", "'reml', which is for splines",
          "'loo', 'gcv' or 'aicc'");
}

}  // namespace planish::detail
