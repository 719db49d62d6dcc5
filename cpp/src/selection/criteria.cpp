#include "selection/criteria.hpp"

#include <cmath>
#include <limits>

#include "support/check.hpp"
#include "support/lanes.hpp"

namespace planish::detail {

Scoring::Scoring(Criterion asked, const Preference& preference, const Rows& rows,
                 const std::function<const RowOrder&()>& order)
    : criterion_(asked),
      rows_(static_cast<double>(rows.size())),
      heard_rows_(static_cast<double>(rows.size() - rows.silent)),
      effective_rows_(rows_) {
  if (asked == Criterion::automatic) {
    traits_ = examine(order(), rows);
    criterion_ = traits_->noiseless ? preference.noiseless : preference.noisy;
    // A likelihood has no place for score weights.
    if (criterion_ == Criterion::reml && rows.score_weights != rows.weights)
      criterion_ = Criterion::aicc;
    heard_rows_ /= traits_->copies;
  }
  if (rows.score_weights) {
    const Eigen::Map<const Eigen::ArrayXd> weights(rows.score_weights, rows.size());
    effective_rows_ = 1 / (weights / weights.sum()).square().sum();
  }
  const double low = rows.response().minCoeff();
  const double high = rows.response().maxCoeff();
  const double rounding = 1e-15 * std::max(-low, high) + 1e-12 * (high - low);
  least_mean_square_ = std::max(square(rounding), std::numeric_limits<double>::min());
}

Scoring Scoring::by(Criterion criterion) const {
  Scoring other = *this;
  other.criterion_ = criterion;
  return other;
}

Scoring Scoring::for_share(double share) const {
  Scoring part = *this;
  part.heard_rows_ *= share;
  return part;
}

Trial Scoring::operator()(const ErrorSums& sums) const {
  const double df = sums.df * (rows_ / sums.rows);
  const double mean_square = sums.squares / sums.weight;
  if (!std::isfinite(mean_square)) return {kUnusable.score, df};
  const double error = std::max(mean_square, least_mean_square_);
  if (criterion_ == Criterion::loo) return {error, df};
  if (criterion_ == Criterion::aicc) {
    // With ten rows, AICc's two reserved ones would flatten a plain signal.
    const double spare = heard_rows_ - df - (traits_ ? 0 : 2);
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
  // Toward interpolation the likelihood levels off, and in a small sample chance often puts its
  // peak there. Counting the fit's complexity a little more tilts that plateau, as AICc does AIC's.
  constexpr double kExtraRows = 3;
  const double complexity = traits_ && !traits_->noiseless ? 1 + kExtraRows / spare : 1;
  return {(spare * std::log(variance) + complexity * log_determinant) / heard_rows_};
}

double Scoring::with_cost(double score, double cost) const {
  const bool is_logarithm = criterion_ == Criterion::aicc || criterion_ == Criterion::reml;
  // Capped, so that a finite score stays finite.
  return is_logarithm ? score + cost / heard_rows_
                      : score * std::exp(std::min(cost / heard_rows_, 50.0));
}

double Scoring::log_score(double score) const {
  return criterion_ == Criterion::loo || criterion_ == Criterion::gcv ? std::log(score) : score;
}

void require_general(Criterion criterion) {
  require(criterion != Criterion::reml, "criterion", "'reml', which is for splines",
          "'auto', 'loo', 'gcv' or 'aicc'");
}

}  // namespace planish::detail
