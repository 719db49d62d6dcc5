#include "additive/dispersion.hpp"

#include "support/median.hpp"

namespace planish::detail {
namespace {

/// The peak of a smooth function of a positive number, by Newton's method on its logarithm.
template <class Function>
double climb(const Function& function, double from, double least, double most) {
  constexpr int kMostSteps = 12;
  constexpr double kProbe = 0.02;
  constexpr double kLongestStep = 1.5;
  double at = std::clamp(from, least, most);
  for (int round = 0; round < kMostSteps; ++round) {
    const double below = function(at * std::exp(-kProbe));
    const double above = function(at * std::exp(kProbe));
    const double bend = std::abs(2 * function(at) - below - above);
    const double step = kProbe * (above - below) / (2 * bend);
    if (!(std::abs(step) > 1e-3)) break;
    const double next =
        std::clamp(at * std::exp(std::clamp(step, -kLongestStep, kLongestStep)), least, most);
    if (std::exchange(at, next) == next || std::abs(step) < 0.05) break;
  }
  return at;
}

double middle_of(const Eigen::ArrayXd& values) {
  return order_statistic(values.data(), values.size(), values.size() / 2);
}

bool are_many_tied(const Eigen::ArrayXd& y) {
  return 4 * std::max((y == middle_of(y)).count(), (y == y.minCoeff()).count()) > y.size();
}

/// The standard deviation of normal noise with the same median deviation. Where many y tie, that
/// could be nothing, and the mean deviation bounds it.
double robust_scale(const Eigen::ArrayXd& residuals, bool has_tied_y) {
  const Eigen::ArrayXd deviations = (residuals - middle_of(residuals)).abs();
  return std::max(1.48 * middle_of(deviations), has_tied_y ? deviations.mean() : 0);
}

}  // namespace

bool can_be_overdispersed(const Observations& rows, const Loss& loss) {
  if (loss.family != Family::binomial) return loss.family == Family::poisson;
  return (rows.y.array() * (1 - rows.y.array()) > 0).any();
}

DispersionEstimate::DispersionEstimate(const Observations& rows, const Loss& loss,
                                       bool allows_overdispersion)
    : rows_(static_cast<double>(rows.size())),
      is_estimated_((loss.family != Family::binomial && loss.family != Family::poisson) ||
                    (allows_overdispersion && can_be_overdispersed(rows, loss))),
      sample_(is_estimated_ ? rows.sample(kSampledRows) : rows),
      has_tied_y_(loss.quantile && are_many_tied(sample_.y)) {}

double DispersionEstimate::update(const Eigen::ArrayXd& links, double df, const NoiseSizes& sizes,
                                  Loss& loss) const {
  if (loss.quantile) return for_quantile(links, df, sizes, loss);
  if (loss.family == Family::gamma) {
    return climb(
        [&](double dispersion) { return restricted_likelihood(links, df, loss, dispersion); },
        pearson(links, df, loss), 1e-8, 1e100);
  }
  if (loss.family != Family::negative_binomial) return std::max(pearson(links, df, loss), 1.0);
  constexpr double kAsPoisson = 1e4;  // With theta this many times the mean
  const auto likelihood = [&](double theta) {
    return restricted_likelihood(links, df, {.family = loss.family, .theta = theta}, 1);
  };
  loss.theta = climb(likelihood, loss.theta, 1e-3, kAsPoisson * (1 + sample_.y.mean()));
  return 1;
}

NoiseSizes DispersionEstimate::sizes_for_quantile(const Layout& layout, const Eigen::ArrayXd& links,
                                                  const std::function<Eigen::ArrayXd()>& fit_mean,
                                                  Workers& workers) const {
  constexpr Index kMostRows = 2048;
  constexpr double kQuietest = 1.0 / 16;
  // Distances scatter this much less than squares, for which profiles are made. They are used since
  // a quantile is often asked of heavy tails.
  constexpr double kScatterOfDistances = 0.3;
  const auto profile_of = [&](const Eigen::VectorXd& distances, double dependence) {
    const Observations some = Observations(sample_.x, distances, {}).sample(kMostRows);
    Eigen::ArrayXd values = some.y;
    return NoiseSizes::find(layout, std::nullopt, some.x, values, dependence, workers);
  };
  const Eigen::ArrayXd from_quantile = (sample_.y.array() - links).abs();
  if (has_tied_y_ || profile_of(from_quantile, 1).profiles.empty()) return {};
  // An early fit passes far from quiet noise, and so hides it. The mean does so only near outliers.
  const Eigen::ArrayXd from_mean = (sample_.y.array() - fit_mean()).abs();
  const Eigen::ArrayXd& distances =
      middle_of(from_mean) < middle_of(from_quantile) ? from_mean : from_quantile;
  if (profile_of(distances, 1).profiles.empty()) return {};
  NoiseSizes sizes = profile_of(distances, kScatterOfDistances);
  for (auto& [column, profile] : sizes.profiles) profile.y = profile.y.max(kQuietest).square();
  return sizes;
}

// A fit to the check loss varies as a mean would whose noise has the variance q (1 - q) / f^2, with
// f the density at the quantile q. The loss's curvature is f, which leaves the rest as its
// dispersion.
double DispersionEstimate::for_quantile(const Eigen::ArrayXd& links, double df,
                                        const NoiseSizes& sizes, Loss& loss) const {
  constexpr double kSoftness = 0.8;
  constexpr double kLeastDf = 8;
  constexpr double kLeastShareOfSize = 1e-9;
  Eigen::ArrayXd residuals = sample_.y.array() - links;
  Eigen::ArrayXd row_sizes = Eigen::ArrayXd::Ones(1);
  if (!sizes.profiles.empty()) {
    row_sizes.resize(residuals.size());
    sample_.for_chunks([&](Index begin, Index count) {
      row_sizes.segment(begin, count) = sizes.at(sample_.x, begin, count).sqrt();
    });
    residuals /= row_sizes;
  }
  const double scale = std::max({robust_scale(residuals, has_tied_y_),
                                 kLeastShareOfSize * sample_.y.cwiseAbs().maxCoeff(), 1e-100});
  const double softness = kSoftness * scale * std::cbrt(std::max(df, kLeastDf) / rows_);
  // Steps keep Newton's method near its last solution, and a small change is not worth a new loss.
  if (loss.softness == 0) {
    loss.softness = std::max(softness, scale / 2);
  } else if (std::abs(std::log(softness / loss.softness)) > 0.25) {
    loss.softness = std::max(softness, loss.softness / 4);
  }
  loss.usual_weight = 0;
  double weight = 0;
  double squared_weight = 0;
  sample_.for_chunks([&](Index begin, Index count) {
    const Column weights = sample_.weights_in(begin, count);
    weight +=
        (weights * sizes.loss_at(loss, sample_, begin, links.segment(begin, count)).weight).sum();
    squared_weight += weights.square().sum();
  });
  // The mean density is mostly that of the quietest rows. One lam must suit a typical row instead.
  const double at_size_one = weight / row_sizes.inverse().mean();
  if (!has_tied_y_) loss.usual_weight = at_size_one / sample_.all_weights().sum();
  return loss.score_variance() * squared_weight / at_size_one * std::exp(row_sizes.log().mean());
}

double DispersionEstimate::pearson(const Eigen::ArrayXd& links, double df, const Loss& loss) const {
  double total = 0;
  sample_.for_chunks([&](Index begin, Index count) {
    total += loss.pearson_sum(sample_.y_in(begin, count), links.segment(begin, count),
                              sample_.weights_in(begin, count));
  });
  return total / static_cast<double>(sample_.size()) * rows_ / std::max(rows_ - df, 1.0);
}

double DispersionEstimate::restricted_likelihood(const Eigen::ArrayXd& links, double df,
                                                 const Loss& loss, double dispersion) const {
  double total = 0;
  sample_.for_chunks([&](Index begin, Index count) {
    const Column y = sample_.y_in(begin, count);
    const Column weights = sample_.weights_in(begin, count);
    const Working working = loss.at(y, links.segment(begin, count));
    total -=
        (weights * working.deviance / dispersion + df / rows_ * (working.weight / dispersion).log())
            .sum() /
        2;
    for (Index i = 0; i < count; ++i)
      total += loss.saturated_log_likelihood(y[i], weights[i], dispersion);
  });
  return total;
}

}  // namespace planish::detail
