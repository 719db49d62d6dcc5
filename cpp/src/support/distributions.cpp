#include "support/distributions.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/gamma.hpp"

namespace planish::detail {
namespace {

/// The continued fraction of the incomplete beta function (Abramowitz and Stegun 26.5.8), by
/// Lentz's method. It converges quickly for x below (a + 1) / (a + b + 2).
double beta_fraction(double a, double b, double x) {
  constexpr int kMostTerms = 2000;
  double numerators = 1;
  double denominators = 0;
  double fraction = 1;
  for (int term = 1; term < kMostTerms; ++term) {
    const double m = std::floor(term / 2.0);
    const double step =
        x * (term % 2 == 1 ? -(a + m) * (a + b + m) : m * (b - m)) / ((a + term - 1) * (a + term));
    denominators = 1 / (1 + step * denominators);
    numerators = 1 + step / numerators;
    fraction *= numerators * denominators;
    if (std::abs(numerators * denominators - 1) < 1e-15) break;
  }
  return 1 / fraction;
}

/// log(Gamma(a + 1/2) / Gamma(a)). Two values of `log_gamma` would cancel.
double log_gamma_ratio(double a) {
  if (a < 100) return std::log(std::tgamma(a + 0.5) / std::tgamma(a));
  return 0.5 * std::log(a) - 1 / (8 * a) + 1 / (192 * a * a * a) - 1 / (640 * std::pow(a, 5));
}

/// The log-odds of |T| < t, and their derivative in log t.
struct LogOdds {
  double value;
  double slope;
};

LogOdds log_odds_within(double log_t, double dof) {
  const double a = dof / 2;
  // With r = t^2 / dof, the chance outside is the incomplete beta function at x = 1 / (1 + r).
  const double log_r = 2 * log_t - std::log(dof);
  const double log_x = -(std::max(log_r, 0.0) + std::log1p(std::exp(-std::abs(log_r))));
  const double factor =
      std::exp(a * log_x + 0.5 * (log_x + log_r) + log_gamma_ratio(a)) * std::numbers::inv_sqrtpi;
  const bool is_tail = std::exp(log_x) < (a + 1) / (a + 2.5);
  const double smaller = is_tail ? factor / a * beta_fraction(a, 0.5, std::exp(log_x))
                                 : 2 * factor * beta_fraction(0.5, a, std::exp(log_x + log_r));
  const double log_odds = std::log(smaller) - std::log1p(-smaller);
  return {is_tail ? -log_odds : log_odds, 2 * factor / (smaller * (1 - smaller))};
}

}  // namespace

double f_upper_tail(double value, double numerator_dof, double denominator_dof) {
  constexpr double kAllButInfinite = 1e7;
  if (!(value > 0)) return 1;
  const double a = std::min(denominator_dof, kAllButInfinite) / 2;
  const double b = numerator_dof / 2;
  const double odds = std::min(value, 1e200) * b / a;
  const double x = 1 / (1 + odds);
  const double factor = std::exp(log_gamma(a + b) - log_gamma(a) - log_gamma(b) +
                                 b * std::log(odds) - (a + b) * std::log1p(odds));
  if (x < (a + 1) / (a + b + 2)) return factor / a * beta_fraction(a, b, x);
  return 1 - factor / b * beta_fraction(b, a, odds * x);
}

// Newton's method on log t, where the log-odds are nearly straight, within a shrinking bracket.
double student_t_critical_value(double level, double dof) {
  // With more, t is the normal value to nine digits, and the fraction would only lose some.
  constexpr double kMostDof = 1e9;
  constexpr double kLargestLogT = 345;  // Times any standard error, t = 1e150 is still finite.
  const double wanted = std::log(level) - std::log1p(-level);
  double low = -2 * kLargestLogT;
  double high = kLargestLogT;
  double log_t = 0.7;
  for (int step = 0; step < 200; ++step) {
    const auto [value, slope] = log_odds_within(log_t, std::min(dof, kMostDof));
    (value < wanted ? low : high) = log_t;
    const double next = log_t + std::clamp((wanted - value) / slope, -50.0, 50.0);
    if (std::abs(next - log_t) < 1e-9) return std::exp(next);
    log_t = next > low && next < high ? next : (low + high) / 2;
  }
  return std::exp(log_t);
}

}  // namespace planish::detail
