#pragma once

#include <functional>
#include <limits>
#include <optional>

#include "planish/selection.hpp"
#include "selection/data_traits.hpp"

namespace planish::detail {

/// What one candidate's score is made of, summed over the rows that were visited.
struct ErrorSums {
  /// The weighted squares of the leave-one-out residuals under `loo`, and else of the residuals
  double squares = 0;
  double weight = 0;
  double df = 0;
  double rows = 0;

  void add(double score_weight, double error, double leverage) {
    squares += score_weight * error * error;
    weight += score_weight;
    df += leverage;
    ++rows;
  }
  /// These sums, standing for `count` like them.
  [[nodiscard]] ErrorSums times(double count) const {
    return {count * squares, count * weight, count * df, count * rows};
  }
  void operator+=(const ErrorSums& other) {
    squares += other.squares;
    weight += other.weight;
    df += other.df;
    rows += other.rows;
  }
};

struct Trial {
  double score = 0;  ///< Infinite if the candidate cannot be used
  double df = 0;
};

inline constexpr Trial kUnusable{std::numeric_limits<double>::infinity(), 0};

/// Turns sums of errors into the score of one criterion.
class Scoring {
 public:
  /// What `Criterion::automatic` stands for in one kind of model.
  struct Preference {
    Criterion noisy;
    /// For a signal with much detail, where the gain from a steadier score is small beside the harm
    /// from one that expects a smooth curve
    Criterion detailed;
    Criterion noiseless;
  };
  /// Counting degrees of freedom, unlike leaving out, is not ruled by one isolated row.
  static constexpr Preference kForLocalFits{Criterion::aicc, Criterion::gcv, Criterion::loo};
  static constexpr Preference kForSmoothingSplines{Criterion::reml, Criterion::gcv, Criterion::gcv};

  /// `order` gives the rows' sites, and is called only for the automatic criterion.
  Scoring(Criterion asked, const Preference& preference, const Rows& rows,
          const std::function<const RowOrder&()>& order, Workers& workers);
  /// Cp, for noise that is known.
  Scoring(EffectiveNoise noise, const Rows& rows);

  /// The same rows under another criterion.
  [[nodiscard]] Scoring by(Criterion criterion) const;
  /// For a fit to this share of the rows alone.
  [[nodiscard]] Scoring for_share(double share) const;

  /// What the automatic criterion found; nothing under a named one.
  [[nodiscard]] const std::optional<DataTraits>& traits() const { return traits_; }
  /// The df that the signal needs, if the noise is correlated and residuals so cannot tell.
  [[nodiscard]] std::optional<double> detail_under_correlation() const {
    return noise_ && traits_ ? std::optional(traits_->serial.detail) : std::nullopt;
  }
  [[nodiscard]] Criterion criterion() const { return criterion_; }
  /// Whether the fit is to forecast noisy steps, where a narrow dip in the score is chance.
  [[nodiscard]] bool is_for_noisy_forecast() const {
    return caution_ > 1 && !traits_->noiseless && !traits_->is_grid;
  }
  [[nodiscard]] bool leaves_out() const { return criterion_ == Criterion::loo; }
  [[nodiscard]] double rows() const { return rows_; }
  /// The rows that are neither silent nor copies.
  [[nodiscard]] double heard_rows() const { return heard_rows_; }
  /// As many equal weights would make the score as steady.
  [[nodiscard]] double effective_rows() const { return effective_rows_; }

  /// For all criteria but `reml`. The sums stand for all rows, and the fit is to a `share` of them.
  [[nodiscard]] Trial operator()(const ErrorSums& sums, double share = 1) const;

  /// Minus twice the restricted log-likelihood a row, up to a constant. `squares` is the minimised
  /// objective under weights of at most one, and `unpenalized` terms are not random.
  [[nodiscard]] Trial reml(double squares, double log_determinant, double unpenalized) const;

  /// Raises a score by a cost on the scale of minus twice a log-likelihood.
  [[nodiscard]] double with_cost(double score, double cost) const;

  /// The score on a logarithmic scale, where differences are relative.
  [[nodiscard]] double log_score(double score) const;

 private:
  Scoring(Criterion criterion, const Rows& rows);
  [[nodiscard]] bool is_guarded() const { return traits_ && !traits_->noiseless; }
  [[nodiscard]] bool is_logarithm() const {
    return criterion_ == Criterion::aicc || criterion_ == Criterion::reml;
  }

  Criterion criterion_;
  std::optional<DataTraits> traits_;
  double rows_;
  double heard_rows_;
  double effective_rows_;
  /// Mean squares below this are rounding. Raising them to it lets the smoothest exact fit win.
  double least_mean_square_;
  double caution_ = 1;                   ///< The factor on the cost of a df in AICc
  std::optional<EffectiveNoise> noise_;  ///< For Cp
  double total_weight_ = 0;              ///< For Cp
};

/// Refuses `reml`, for models that are not splines.
void require_general(Criterion criterion);

}  // namespace planish::detail
