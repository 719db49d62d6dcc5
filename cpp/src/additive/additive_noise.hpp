#pragma once

#include "additive/reweighted_fit.hpp"
#include "neighbors/sorted_axis.hpp"
#include "uncertainty/polyline.hpp"

namespace planish::detail {

/// How the noise's variance changes along each of some columns, as factors.
struct NoiseSizes {
  std::vector<std::pair<Index, Polyline>> profiles;

  [[nodiscard]] Column at(const MatrixView& x, Index begin, Index count) const;
};

/// The noise of a Gaussian fit. Along time, rows that are k apart correlate by
/// correlation * decay^(k - 1), which covers AR(1) and AR(1) plus white noise.
class AdditiveNoise {
 public:
  /// Looks at the fit's residuals. It finds no correlation where a time repeats.
  AdditiveNoise(const AdditiveProblem& problem, const ReweightedFit& fit, std::optional<Index> time,
                Workers& workers);

  [[nodiscard]] double correlation() const { return correlation_; }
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
  void examine_beside_trend(const SortedAxis& axis, const Observations& rows,
                            const Eigen::ArrayXd& series, Workers& workers);
  void examine_residuals(const Eigen::ArrayXd& residuals);

  const AdditiveProblem& problem_;
  std::optional<Index> time_;
  std::optional<Observations> in_order_;
  double correlation_ = 0;
  double decay_ = 0;
  double detail_ = 0;
};

/// Whether a term is a smooth of this column that does not repeat.
inline bool is_trend(const Term& term, std::optional<Index> time) {
  return term.kind == TermKind::smooth && term.column == time && !term.period;
}

}  // namespace planish::detail
