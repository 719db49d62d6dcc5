#include "spline/penalized_spline.hpp"

#include "spline/penalized_fit.hpp"

namespace planish::detail {
namespace {

class PenalizedSplines final : public SplineFamily {
 public:
  explicit PenalizedSplines(std::shared_ptr<const PenalizedDesign> design)
      : design_(std::move(design)) {}

  [[nodiscard]] double lam_unit() const override { return 1 / design_->weight_scale; }

  [[nodiscard]] std::pair<double, double> df_limits(Workers& workers) const override {
    return {design_->order, std::round(df(0, workers))};
  }

  [[nodiscard]] double df(double lam, Workers& /*workers*/) const override {
    return PenalizedFit(design_, lam).df();
  }

  [[nodiscard]] SearchSpace search_space(Criterion /*criterion*/) const override {
    const double total = design_->total_weight * design_->weight_scale;
    const double low = 1e-5 * total / static_cast<double>(design_->rows.size());
    const double high = total * std::pow(design_->basis.size(), 2 * design_->order - 1);
    return {.low = low,
            .high = high,
            .step = 5,
            .lower = 1e-7 * low,
            .least = 1e-8 * low,
            .most = 1e6 * high};
  }

  [[nodiscard]] Objective objective(const Scoring& scoring, Workers& workers) const override {
    const auto score = [this, &scoring, &workers](double lam) {
      return scoring.criterion() == Criterion::reml
                 ? reml(lam, scoring)
                 : PenalizedFit(design_, lam).score(scoring, workers);
    };
    const double row_cost = scoring.leaves_out() ? 15 * scoring.rows() : 0;
    return {.exact = Objective::one_at_a_time(score),
            .nanoseconds = 150 * static_cast<double>(design_->basis.size()) + row_cost};
  }

  [[nodiscard]] std::shared_ptr<const SplineSmoother> fit(double lam,
                                                          Workers& /*workers*/) const override {
    return std::make_shared<const PenalizedFit>(design_, lam);
  }

 private:
  [[nodiscard]] Trial reml(double lam, const Scoring& scoring) const {
    lam = design_->bounded(design_->data, lam);
    const BandedQR problem = design_->penalized(design_->data, lam);
    const auto penalties = static_cast<double>(design_->basis.size() - design_->order);
    return scoring.reml(design_->data.residual() + problem.residual(),
                        problem.log_determinant() - penalties * std::log(lam), design_->order);
  }

  std::shared_ptr<const PenalizedDesign> design_;
};

}  // namespace

std::unique_ptr<SplineFamily> penalized_splines(const Rows& rows, Index size, int degree, int order,
                                                Workers& workers) {
  return std::make_unique<PenalizedSplines>(
      std::make_shared<const PenalizedDesign>(rows, size, degree, order, workers));
}

}  // namespace planish::detail
