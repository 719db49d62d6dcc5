#include "additive/family.hpp"

#include "support/check.hpp"
#include "support/gamma.hpp"

namespace planish::detail {
namespace {

constexpr double kTiny = 1e-300;
constexpr double kLargestLink = 300;  // The square of its exponential is still finite.

Column times_log(const Column& factor, const Column& value) {
  return factor * value.max(kTiny).log();
}

/// The logistic function, with log(1 + exp) as its integral and its derivative.
struct Logistic {
  explicit Logistic(const Column& link) {
    const Column tail = (-link.abs().min(kLargestLink)).exp();
    const Column larger = (1 + tail).inverse();
    value = (link >= 0).select(larger, tail * larger);
    integral = link.max(0.0) - larger.log();
    derivative = tail * larger.square();
  }

  Column value;
  Column integral;
  Column derivative;
};

Working check_loss(const Column& residual, double level, double softness, double usual_weight) {
  if (softness == 0) return {(level * residual).max((level - 1) * residual), {}, {}};
  // Without a floor, a stretch whose rows are all far from the fit would send it anywhere.
  constexpr double kLeastCurvature = 2e-4;
  constexpr double kUsualShare = 0.35;
  const double share = usual_weight > 0 ? kUsualShare : 0;
  const Logistic below(-residual / softness);
  return {
      level * residual + softness * below.integral, (level - below.value) / 2,
      (1 - share) / (2 * softness) * below.derivative.max(kLeastCurvature) + share * usual_weight};
}

}  // namespace

void Loss::check(const VectorView& y) const {
  if (family == Family::gaussian) return;
  const double least = family == Family::gamma ? std::numeric_limits<double>::min() : 0;
  const double most = family == Family::binomial ? 1 : HUGE_VAL;
  const char* rule = family == Family::gamma ? "above 0 for the gamma family"
                     : family == Family::binomial
                         ? "from 0 to 1 for the binomial family, with the trials as weights"
                         : "0 or more for counts";
  for (Index row = 0; row < y.size(); ++row) {
    if (y[row] < least || y[row] > most)
      fail("y must be ", rule, "; got ", y[row], " at row ", row);
  }
}

Working Loss::at(const Column& y, const Column& link) const {
  if (quantile) return check_loss(y - link, *quantile, softness, usual_weight);
  if (family == Family::gaussian) return {(y - link).square(), y - link, Column::Ones(y.size())};
  if (family == Family::binomial) {
    const Logistic chance(link);
    Column half = chance.integral - y * link;
    if ((y * (1 - y)).sum() > 0) half += times_log(y, y) + times_log(1 - y, 1 - y);
    return {2 * half, y - chance.value, chance.derivative};
  }
  const Column mean = mean_of(link);
  const Column ratio = y / mean;
  if (family == Family::gamma) return {2 * (ratio - 1 - ratio.max(kTiny).log()), ratio - 1, ratio};
  if (family == Family::poisson) return {2 * (times_log(y, ratio) - (y - mean)), y - mean, mean};
  const Column share = theta / (mean + theta);
  const Column growth = (y + theta) / (mean + theta);
  return {2 * (times_log(y, ratio) - times_log(y + theta, growth)), (y - mean) * share,
          mean * share * growth};
}

Column Loss::weight_slope(const Column& link, const Column& weight) const {
  if (family == Family::poisson) return weight;
  if (family == Family::gamma) return -weight;
  const Column mean = mean_of(link);
  if (family == Family::binomial) return weight * (1 - 2 * mean);
  return weight * (theta - mean) / (theta + mean);
}

double Loss::link_of(double mean) const {
  if (family == Family::gaussian) return mean;
  return std::log(family == Family::binomial ? mean / (1 - mean) : mean);
}

Column Loss::mean_of(const Column& link) const {
  if (family == Family::gaussian) return link;
  const Column bounded = link.isNaN().select(link, link.min(kLargestLink).max(-kLargestLink));
  if (family == Family::binomial) return (1 + (-bounded).exp()).inverse();
  return bounded.exp();
}

Column Loss::mean_slope(const Column& mean) const {
  if (family == Family::gaussian) return Column::Ones(mean.size());
  return family == Family::binomial ? variance(mean) : mean;
}

Column Loss::variance(const Column& mean) const {
  if (family == Family::gaussian) return Column::Ones(mean.size());
  if (family == Family::binomial) return mean * (1 - mean);
  if (family == Family::poisson) return mean;
  if (family == Family::gamma) return mean.square();
  return mean + mean.square() / theta;
}

double Loss::pearson_sum(const Column& y, const Column& link, const Column& weights) const {
  if (family == Family::gaussian) return (weights * (y - link).square()).sum();
  const Column mean = mean_of(link);
  return (weights * (y - mean).square() / variance(mean).max(kTiny)).sum();
}

double Loss::saturated_log_likelihood(double y, double weight, double dispersion) const {
  const auto entropy = [](double count, double chance) {
    return count > 0 ? count * std::log(chance) : 0;
  };
  if (family == Family::gaussian) return -std::log(2 * std::numbers::pi * dispersion / weight) / 2;
  if (family == Family::gamma) {
    const double shape = weight / dispersion;
    return shape * (std::log(shape) - 1) - log_gamma(shape) - std::log(y);
  }
  if (y == 0) return 0;
  if (family == Family::poisson) return weight * (entropy(y, y) - y - log_gamma(y + 1));
  if (family == Family::negative_binomial) {
    return weight * (log_gamma(y + theta) - log_gamma(theta) - log_gamma(y + 1) +
                     entropy(y, y / (y + theta)) - theta * std::log1p(y / theta));
  }
  if (y == 1) return 0;
  return log_gamma(weight + 1) - log_gamma(weight * y + 1) - log_gamma(weight * (1 - y) + 1) +
         weight * (entropy(y, y) + entropy(1 - y, 1 - y));
}

}  // namespace planish::detail
