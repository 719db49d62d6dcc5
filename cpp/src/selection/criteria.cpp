#include "selection/criteria.hpp"

#include <cmath>
#include <limits>

#include "support/check.hpp"
#include "support/lanes.hpp"

namespace planish::detail {

namespace {

Criterion automatic_choice(const Scoring::Preference& preference, const DataTraits& traits,
                           bool predicts) {
  if (traits.noiseless) return preference.noiseless;
  // AICc's guard against interpolation costs a forecast the last few rows, which matter most.
  if (predicts && traits.is_grid && preference.noisy == Criterion::aicc)
    return preference.noiseless;
  if (traits.serial.correlated_noise && preference.noisy != Criterion::loo) return Criterion::cp;
  return traits.serial.has_much_detail ? preference.detailed : preference.noisy;
}

}  // namespace

Scoring::Scoring(Criterion asked, const Preference& preference, const Rows& rows,
                 const std::function<const RowOrder&()>& order, Workers& workers)
    : Scoring(asked, rows) {
  require(asked != Criterion::cp, "criterion", "'cp', which only the automatic one can pick",
          "another");
  if (asked != Criterion::automatic && asked != Criterion::predictive) return;
  DataTraits& traits = traits_.emplace(examine(order(), rows));
  if (asked == Criterion::automatic && rows.predictors() == 1 && !traits.noiseless)
    traits.serial = examine_series(order(), rows, workers);
  criterion_ = automatic_choice(preference, traits, asked == Criterion::predictive);
  // A likelihood has no place for score weights.
  if (criterion_ == Criterion::reml && rows.score_weights != rows.weights)
    criterion_ = Criterion::aicc;
  heard_rows_ /= traits.copies;
  // Large changes follow each other, and AICc would spend df on passing through each such pair.
  constexpr double kCautionOfForecast = 2.5;
  if (asked == Criterion::predictive) caution_ = kCautionOfForecast;
  if (criterion_ != Criterion::cp) return;
  noise_ = traits.serial.correlated_noise;
  total_weight_ = rows.total_weight();
}

Scoring::Scoring(EffectiveNoise noise, const Rows& rows) : Scoring(Criterion::cp, rows) {
  noise_ = std::move(noise);
  total_weight_ = rows.total_weight();
}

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

Trial Scoring::operator()(const ErrorSums& sums, double share) const {
  const double df = sums.df * (rows_ / sums.rows);
  const double mean_square = sums.squares / sums.weight;
  if (!std::isfinite(mean_square)) return {kUnusable.score, df};
  const double error = std::max(mean_square, least_mean_square_);
  if (criterion_ == Criterion::loo) return {error, df};
  if (noise_) {
    // Cp has 2 df. A score that is flat by chance more often strays to too many, above all among
    // few.
    constexpr double kCostOfDf = 2.5;
    // Where no trend is defined, a reader wants to see the large swings.
    constexpr double kCostInWalk = 1.2;
    const double cost = std::lerp(kCostOfDf, kCostInWalk, traits_ ? traits_->serial.walk : 0) *
                        (df + 0.5 * std::sqrt(std::max(df, 0.0)));
    return {error + cost * noise_->variance(df * share, share) / total_weight_, df};
  }
  if (criterion_ == Criterion::aicc) {
    // With ten rows, AICc's two reserved ones would flatten a plain signal.
    const double spare = heard_rows_ - df - (traits_ ? 0 : 2);
    return {spare > 1e-9 * rows_ ? std::log(error) + 1 + 2 * caution_ * (df + 1) / spare
                                 : kUnusable.score,
            df};
  }
  // At interpolation the score is rounding over rounding.
  // On noisy data the eighth power keeps an eighth of the rows spare, and does little up to a half.
  constexpr double kGuard = 0.35;
  const double used = df / heard_rows_;
  const double spare_share = 1 - used - (is_guarded() ? kGuard * square(square(square(used))) : 0);
  // Residuals beside a jump inflate GCV's estimate of the noise, and with it the cost of a df.
  constexpr double kPowerWithJumps = 1.8;
  const double divisor = traits_ && traits_->serial.has_jumps
                             ? std::pow(spare_share, kPowerWithJumps)
                             : square(spare_share);
  return {spare_share > 1e-5 ? error / divisor : kUnusable.score, df};
}

Trial Scoring::reml(double squares, double log_determinant, double unpenalized) const {
  const double spare = heard_rows_ - unpenalized;
  if (spare <= 0) return {};
  const double variance = std::max(squares / spare, least_mean_square_);
  // Toward interpolation the likelihood levels off, and in a small sample chance often puts its
  // peak there. Counting the fit's complexity a little more tilts that plateau, as AICc does AIC's.
  constexpr double kExtraRows = 3;
  const double complexity = is_guarded() ? 1 + kExtraRows / spare : 1;
  return {(spare * std::log(variance) + complexity * log_determinant) / heard_rows_};
}

double Scoring::with_cost(double score, double cost) const {
  // Capped, so that a finite score stays finite.
  return is_logarithm() ? score + cost / heard_rows_
                        : score * std::exp(std::min(cost / heard_rows_, 50.0));
}

double Scoring::log_score(double score) const { return is_logarithm() ? score : std::log(score); }

void require_general(Criterion criterion) {
  require(criterion != Criterion::reml, "criterion", "'reml', which is for splines",
          "'auto', 'loo', 'gcv' or 'aicc'");
}

}  // namespace planish::detail
