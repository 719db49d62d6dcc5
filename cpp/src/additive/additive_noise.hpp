#pragma once

#include "additive/reweighted_fit.hpp"
#include "neighbors/sites.hpp"
#include "support/lazy.hpp"

namespace planish::detail {

/// The noise of a Gaussian fit. The means of the rows at times that are k apart correlate by
/// correlation * decay^(k - 1), which covers AR(1) and AR(1) plus white noise. Rows at one time, as
/// of several shops, may also share a part of their noise.
class AdditiveNoise {
 public:
  /// Looks at the fit's residuals. Rows without a time count as independent.
  AdditiveNoise(const AdditiveProblem& problem, const ReweightedFit& fit, std::optional<Index> time,
                Workers& workers);

  /// That of neighbouring times, or of rows at one time if that is larger. Zero if it found
  /// neither.
  [[nodiscard]] double correlation() const;
  /// About how many independent estimates of the long-run variance the rows hold.
  [[nodiscard]] double independent_stretches() const;
  /// Roughly the df that the clear signal along time needs; only if there is a correlation.
  [[nodiscard]] double detail() const { return detail_; }

  /// Finds how the size varies, from the residuals of a fit.
  [[nodiscard]] NoiseSizes sizes(const ReweightedFit& fit, Workers& workers) const;
  /// The covariance of X' W y, for a dispersion of one.
  [[nodiscard]] Eigen::MatrixXd score_covariance(const NoiseSizes& sizes, Workers& workers) const;
  /// Moves the lams to where REML would put them, if each term met only the noise that it does
  /// meet.
  void adjust_lams(ReweightedFit& fit, Workers& workers) const;

 private:
  void examine(const Observations& rows, const ReweightedFit& fit, Workers& workers);
  void examine_beside_trend(const SortedAxis& axis, const Sites& means, Workers& workers);
  void examine_residuals(const Eigen::ArrayXd& residuals);
  /// `means` are those of each time's residuals, times the roots of their weights.
  void examine_sharing(const Eigen::ArrayXd& means, double squares_within, Index rows);
  [[nodiscard]] Eigen::MatrixXd products_along_time(const Observations& rows,
                                                    const NoiseSizes& sizes,
                                                    Workers& workers) const;

  /// Variances, as multiples of that of a row.
  struct Sharing {
    double own = 1;      ///< Of the part that a row shares with no other
    double of_mean = 1;  ///< Of a time's mean, times its number of rows
  };

  const AdditiveProblem& problem_;
  std::optional<Index> time_;
  std::optional<Observations> in_order_;  ///< Set if the noise is correlated
  Index times_ = 0;
  double correlation_ = 0;
  double decay_ = 0;
  double detail_ = 0;
  Sharing sharing_;
  Lazy<Eigen::MatrixXd> even_score_covariance_;
};

/// Whether a term is a smooth of this column that does not repeat.
inline bool is_trend(const Term& term, std::optional<Index> time) {
  return term.kind == TermKind::smooth && term.column == time && !term.period;
}

}  // namespace planish::detail
