#include "spline/penalized_spline.hpp"

#include "spline/penalized_fit.hpp"

namespace planish::detail {
namespace {

class PenalizedSplines final : public SplineFactory {
 public:
  explicit PenalizedSplines(std::shared_ptr<const PenalizedProblem> problem)
      : problem_(std::move(problem)) {}

  [[nodiscard]] double lam_unit() const override { return 1 / problem_->scale.weight_scale; }

  [[nodiscard]] std::pair<double, double> df_limits(Workers& workers) const override {
    return {problem_->penalty.order, std::round(df(0, workers))};
  }

  [[nodiscard]] double df(double lam, Workers& /*workers*/) const override {
    return PenalizedFit(problem_, lam).df();
  }

  [[nodiscard]] SearchSpace search_space(Criterion criterion) const override {
    const double total = problem_->total_weight * problem_->scale.weight_scale;
    const auto rows = static_cast<double>(problem_->rows.size());
    // From far less than one row's weight, to where even the smoothest wave is flattened.
    const double low = 1e-5 * total / rows;
    const double length =
        std::max(static_cast<double>(problem_->basis.size()), problem_->basis.length());
    const double high = total * std::pow(length, 2 * problem_->penalty.order - 1);
    // A coefficient costs about six row fits, and some scores visit the rows.
    const double size = 6 * static_cast<double>(problem_->basis.size()) +
                        (problem_->visits_rows(criterion) ? 0.6 * rows : 0);
    return {.low = low,
            .high = high,
            .step = 5,
            .effort = Effort::for_passes(size),
            .lower = 1e-7 * low,
            .least = 1e-8 * low,
            .most = 1e6 * high};
  }

  [[nodiscard]] Objective objective(const Scoring& scoring, Workers& workers) const override {
    const auto score = [this, &scoring, &workers](double lam) {
      return scoring.criterion() == Criterion::reml
                 ? reml(lam, scoring)
                 : PenalizedFit(problem_, lam).quickest_score(scoring, workers);
    };
    const double row_cost = problem_->visits_rows(scoring.criterion()) ? 15 * scoring.rows() : 0;
    return {.exact = Objective::one_at_a_time(score),
            .nanoseconds = 150 * static_cast<double>(problem_->basis.size()) + row_cost};
  }

  [[nodiscard]] std::shared_ptr<const SplineSmoother> fit(double lam,
                                                          Workers& /*workers*/) const override {
    return std::make_shared<const PenalizedFit>(problem_, lam);
  }

 private:
  [[nodiscard]] Trial reml(double lam, const Scoring& scoring) const {
    const RemlParts parts = problem_->solver.reml_parts(lam);
    return scoring.reml(parts.objective, parts.log_determinant, problem_->penalty.order);
  }

  std::shared_ptr<const PenalizedProblem> problem_;
};

}  // namespace

std::unique_ptr<SplineFactory> penalized_splines(const BSplineBasis& basis, int order,
                                                 const Rows& rows, AxisSource axis,
                                                 Workers& workers) {
  return std::make_unique<PenalizedSplines>(
      std::make_shared<const PenalizedProblem>(basis, order, rows, std::move(axis), workers));
}

}  // namespace planish::detail
