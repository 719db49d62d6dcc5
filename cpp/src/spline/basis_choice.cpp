#include "spline/basis_choice.hpp"

#include "penalized/knots.hpp"
#include "selection/missed_signal.hpp"
#include "spline/penalized_fit.hpp"
#include "spline/penalized_spline.hpp"

namespace planish::detail {
namespace {

constexpr Index kMostAutomaticBasis = 2560;

class BasisSearch {
 public:
  BasisSearch(const PenalizedSplineOptions& options, std::shared_ptr<const SortedAxis> axis,
              const Rows& rows, const Scoring& scoring, Workers& workers)
      : options_(options),
        axis_(std::move(axis)),
        rows_(rows),
        scoring_(scoring),
        // Restricted likelihoods of different bases differ by constants, so they do not compare.
        judge_(scoring.criterion() == Criterion::reml ? scoring.by(Criterion::aicc) : scoring),
        workers_(workers) {}

  [[nodiscard]] ChosenBasis run() const {
    // A gain of two in minus twice the log-likelihood is one degree of freedom.
    const double clear_gain = 2 / scoring_.rows();
    ChosenBasis best = with(kUsualBasisSize);
    bool could_help = is_crowded(best) || misses_signal(best);
    double best_score = log_score(best);
    for (Index size = kUsualBasisSize; could_help && !is_all_but_exact(best) &&
                                       size < std::min(kMostAutomaticBasis, axis_->sites());) {
      size *= 2;
      ChosenBasis larger = with(size);
      const double score = log_score(larger);
      const bool helps = score < best_score - clear_gain;
      could_help = (helps && is_crowded(larger)) || misses_signal(larger);
      if (!helps) continue;
      best = std::move(larger);
      best_score = score;
    }
    return best;
  }

 private:
  static const PenalizedFit& fit_of(const ChosenBasis& chosen) {
    return dynamic_cast<const PenalizedFit&>(*chosen.spline.smoother);
  }

  [[nodiscard]] ChosenBasis with(Index size) const {
    std::vector<double> knots = knots_for(*axis_, size - options_.degree);
    const bool is_uneven =
        std::ssize(knots) - 1 + options_.degree > options_.penalty_order && !knots.empty();
    BSplineBasis basis = is_uneven ? BSplineBasis(std::move(knots), options_.degree)
                                   : BSplineBasis(rows_.x, size, options_.degree);
    const auto factory = penalized_splines(
        basis, options_.penalty_order, rows_, [axis = axis_](Workers&) { return axis; }, workers_);
    return {std::move(basis), choose_spline(*factory, automatic, {}, scoring_, workers_)};
  }

  [[nodiscard]] double log_score(const ChosenBasis& chosen) const {
    return judge_.log_score(fit_of(chosen).quickest_score(judge_, workers_).score);
  }

  /// Whether the fit uses so much of its basis that the basis, and not lam, may be what limits it.
  [[nodiscard]] bool is_crowded(const ChosenBasis& chosen) const {
    // Many rows use most of any basis, even for a curve that it holds with ease.
    constexpr Index kManyRows = 10'000;
    const double most_used_share = rows_.size() > kManyRows ? 0.9 : 0.6;
    return fit_of(chosen).df() > most_used_share * static_cast<double>(chosen.basis.size());
  }

  [[nodiscard]] bool misses_signal(const ChosenBasis& chosen) const {
    if (const auto detail = scoring_.detail_under_correlation())
      return static_cast<double>(chosen.basis.size()) < *detail;
    // A few sites for each B-spline of the largest basis show all that it could fit.
    constexpr Index kMostSites = 8 * kMostAutomaticBasis;
    const Index count = std::min(axis_->sites(), kMostSites);
    const auto site_of = [&](Index i) { return i * axis_->sites() / count; };
    Eigen::VectorXd x(count);
    for (Index i = 0; i < count; ++i) x[i] = axis_->site_x()[site_of(i)];
    Eigen::VectorXd fitted(count);
    fit_of(chosen).evaluate({x}, {.value = fitted.data()}, workers_);
    Eigen::ArrayXd residuals = Eigen::ArrayXd::Zero(count);
    for (Index i = 0; i < count; ++i) {
      axis_->for_rows(site_of(i), site_of(i) + 1, [&](Index /*site*/, Index ordered) {
        const Index row = axis_->input_row(ordered);
        residuals[i] += weight_at(rows_.weights, row) * (rows_.y[row] - fitted[i]);
      });
    }
    return has_missed_signal(std::move(residuals));
  }

  /// What is left of a noiseless function is smooth too, but at this size not worth more B-splines.
  [[nodiscard]] bool is_all_but_exact(const ChosenBasis& chosen) const {
    constexpr double kNegligibleShareOfRange = 3e-6;
    const double squares = fit_of(chosen).residual_sum(workers_).squares;
    const double range = rows_.response().maxCoeff() - rows_.response().minCoeff();
    return squares <= rows_.total_weight() * square(kNegligibleShareOfRange * range);
  }

  const PenalizedSplineOptions& options_;
  std::shared_ptr<const SortedAxis> axis_;
  const Rows& rows_;
  const Scoring& scoring_;
  Scoring judge_;
  Workers& workers_;
};

}  // namespace

ChosenBasis choose_basis(const PenalizedSplineOptions& options,
                         const std::shared_ptr<const SortedAxis>& axis, const Rows& rows,
                         const Scoring& scoring, Workers& workers) {
  return BasisSearch(options, axis, rows, scoring, workers).run();
}

}  // namespace planish::detail
