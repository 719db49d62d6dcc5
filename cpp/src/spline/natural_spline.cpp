#include "spline/natural_spline.hpp"

#include "spline/natural_fit.hpp"

namespace planish::detail {
namespace {

double q_of(double lam) { return std::min(1 / lam, kInterpolatingQ); }

Lanes q_of(std::span<const double> lams) {
  return Lanes::generate(
      [&](int lane) { return q_of(lams[std::min<Index>(lane, std::ssize(lams) - 1)]); });
}

struct LaneSums {
  Lanes squares = 0.0;
  Lanes df = 0.0;
  double weight = 0;

  void operator+=(const LaneSums& other) {
    squares += other.squares;
    df += other.df;
    weight += other.weight;
  }
};

class NaturalSplines final : public SplineFactory {
 public:
  NaturalSplines(std::shared_ptr<const SortedAxis> axis, const Rows& rows, Workers& workers)
      : series_(std::make_shared<const SplineSeries>(std::move(axis), rows, workers)) {}

  [[nodiscard]] double lam_unit() const override {
    return std::pow(series_->inverse_range, -3) / series_->inverse_weight;
  }

  [[nodiscard]] std::pair<double, double> df_limits(Workers& /*workers*/) const override {
    const auto sites = static_cast<double>(series_->size());
    return {std::min(2.0, sites), sites};
  }

  [[nodiscard]] double df(double lam, Workers& workers) const override {
    return sums(q_of(lam), false, workers).df[0];
  }

  /// The equivalent kernel's width is (lam / weight per unit of x)^(1/4).
  [[nodiscard]] SearchSpace search_space(Criterion criterion) const override {
    const Sites& sites = series_->data.sites;
    const double total =
        Eigen::Map<const Eigen::VectorXd>(sites.weight, sites.size).sum() * series_->inverse_weight;
    const double gap = series_->data.axis->typical_gap() * series_->inverse_range;
    const double low =
        std::max(0.005 * total / static_cast<double>(sites.size) * gap * gap * gap, 1e-50);
    // All but the likelihood score each row of a site.
    const auto tied_rows = static_cast<double>(
        criterion == Criterion::reml ? 0 : series_->data.axis->rows() - sites.size);
    const bool lured_by_near_ties = criterion == Criterion::gcv || criterion == Criterion::reml;
    return {.low = low,
            .high = total,
            .step = sites.size < 500 ? 4.0 : 16.0,
            // One pass of the filters over four lams costs about 1.6 row fits a site.
            // A likelihood has no narrow dips, and needs fewer.
            .effort = Effort::for_passes(1.6 * static_cast<double>(sites.size) + 0.2 * tied_rows,
                                         criterion == Criterion::reml ? 2 : 4),
            .lower = lured_by_near_ties ? low : 1e-5 * low,
            .least = 1e-8 * low,
            .most = 1e6 * total};
  }

  [[nodiscard]] Objective objective(const Scoring& scoring, Workers& workers) const override {
    const bool reml = scoring.criterion() == Criterion::reml;
    const double within =
        reml ? series_->data.squares_within_sites(*series_->data.axis) * series_->inverse_weight
             : 0;
    const auto score = [this, &scoring, &workers, reml, within](std::span<const double> lams,
                                                                Trial* out) {
      if (reml) {
        const auto second = lams.subspan(std::min<std::size_t>(kLanes, lams.size() - 1));
        const auto both = likelihoods(*series_, {q_of(lams), q_of(second)}, workers);
        for (int i = 0; i < std::ssize(lams); ++i) {
          const auto& [squares, log_determinant] = both[i / kLanes];
          out[i] = scoring.reml(within + squares[i % kLanes], log_determinant[i % kLanes],
                                df_limits(workers).first);
        }
        return;
      }
      const LaneSums found = sums(q_of(lams), scoring.leaves_out(), workers);
      for (int lane = 0; lane < std::ssize(lams); ++lane) {
        out[lane] = scoring({found.squares[lane], found.weight, found.df[lane], scoring.rows()});
      }
    };
    return {.exact = score,
            .width = reml ? Index{kFiltersAbreast} * kLanes : kLanes,
            .nanoseconds = 2 * KalmanFilters::kNanoseconds * static_cast<double>(series_->size())};
  }

  [[nodiscard]] std::shared_ptr<const SplineSmoother> fit(double lam,
                                                          Workers& workers) const override {
    return std::make_shared<const NaturalFit>(series_, q_of(lam), workers);
  }

 private:
  [[nodiscard]] LaneSums sums(Lanes q, bool leave_out, Workers& workers) const {
    const KalmanFilters filters(*series_, q, workers);
    const auto task = [&](Index begin, Index /*end*/) {
      LaneSums part;
      for_row_fits(*series_, filters, begin, [&](Index row, const SiteFit& fit) {
        const double weight = series_->data.score_weight(row);
        part += {weight * square(leave_out ? fit.loo_residual(row) : fit.residual(row)),
                 fit.leverage(row), weight};
      });
      return part;
    };
    return workers.sum_ranges(series_->size(), KalmanFilters::kBlock, KalmanFilters::kNanoseconds,
                              LaneSums{}, task);
  }

  std::shared_ptr<const SplineSeries> series_;
};

}  // namespace

std::unique_ptr<SplineFactory> natural_splines(std::shared_ptr<const SortedAxis> axis,
                                               const Rows& rows, Workers& workers) {
  return std::make_unique<NaturalSplines>(std::move(axis), rows, workers);
}

}  // namespace planish::detail
