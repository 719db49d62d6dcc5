#include "noise/correlation.hpp"

#include <numbers>

#include "noise/octaves.hpp"
#include "noise/shapes.hpp"
#include "support/lanes.hpp"

namespace planish::detail {
namespace {

constexpr Index kFewestSites = 32;

/// The logarithm of the odds that the three octaves from `first` on hold a signal. A smooth one
/// rises far more steeply than noise can, and a sharp one makes a few differences stand out.
double log_odds_of_signal(const std::vector<Octave>& octaves, Index first) {
  constexpr double kGentleRise = 4;
  constexpr double kSteepRise = 14;
  constexpr double kChanceLumps = 2;  // In standard errors
  constexpr double kClearLumps = 7;
  constexpr double kBestOdds = 2;
  constexpr double kWorstOdds = -4;
  // Up to 200 sites are too few to show either, so there the lack of both says nothing. But a
  // signal that fills all except the first octave is far rarer than a short series with correlated
  // noise.
  const double worst_odds =
      kWorstOdds * (first == 1 ? 1 : std::clamp(std::log2(octaves[0].dof / 90) / 2, 0.0, 1.0));
  double rise = 0;
  double lumps = 0;
  for (Index j = first; j < first + 3; ++j) {
    rise = std::max(rise, octaves[j].plain_variance / octaves[j - 1].variance);
    lumps +=
        std::log(octaves[j].plain_variance / octaves[j].variance) * std::sqrt(2 * octaves[j].dof);
  }
  const double evidence =
      std::max(std::log(rise / kGentleRise) / std::log(kSteepRise / kGentleRise),
               (lumps - kChanceLumps) / (kClearLumps - kChanceLumps));
  return std::lerp(worst_odds, kBestOdds, std::clamp(evidence, 0.0, 1.0));
}

/// The chances of each shape, and of each number of octaves that hold noise alone.
class Posterior {
 public:
  Posterior(const std::vector<Octave>& octaves, double sites) : shapes_(NoiseShapes::all()) {
    // Swings that outlast this are signal by definition, or a random walk would get no fit at all.
    const double longest_time = sites / 70 + 3;
    const Index count = std::ranges::upper_bound(shapes_.time, longest_time) - shapes_.time.begin();
    const Index lengths = std::min(std::ssize(octaves), NoiseShapes::kOctaves);
    // No real noise has one of the shapes exactly, and uneven x blurs them.
    constexpr double kMisfit = 0.06;
    constexpr double kMisfitOfRise = 0.1;
    Eigen::ArrayXd precisions(lengths);
    Eigen::ArrayXXd log_ratios(count, lengths);  // The noise's variance, by each octave alone
    for (Index j = 0; j < lengths; ++j) {
      const double inverse_dof = 1 / octaves[j].dof;
      const double rise = octaves[std::min(j + 1, lengths - 1)].variance / octaves[j].variance;
      const double misfit = std::hypot(kMisfit, kMisfitOfRise * std::min(std::log(rise), 2.0));
      precisions[j] = 1 / (2 * inverse_dof * (1 + inverse_dof) + square(misfit));
      log_ratios.col(j) = std::log(octaves[j].variance / octaves[0].variance) + inverse_dof -
                          shapes_.log_octaves.col(j).head(count);
    }
    Index clean = 1;
    while (clean < lengths && !octaves[clean - 1].has_features) ++clean;
    log_sizes_.resize(count, clean);
    size_doubts_.resize(clean);
    chances_.resize(count, clean);
    for (Index quiet = 1; quiet <= clean; ++quiet) {
      weigh(log_ratios, precisions, quiet);
      if (quiet + 3 <= lengths) chances_.col(quiet - 1) += log_odds_of_signal(octaves, quiet);
    }

    constexpr double kLogOddsOfWhiteNoise = 3;
    Eigen::ArrayXd log_prior = shapes_.log_prior.head(count);
    log_prior -= std::log(log_prior.tail(count - 1).exp().sum());
    log_prior[0] = kLogOddsOfWhiteNoise;
    chances_.colwise() += log_prior;
    // The floor spares the arithmetic of subnormal numbers.
    chances_ = (chances_ - chances_.maxCoeff()).max(-50.0).exp();
    // Some shape fits any two octaves.
    chances_.bottomLeftCorner(count - 1, std::min<Index>(clean, 2)).setZero();
  }

  [[nodiscard]] bool favours_correlation() const {
    return chances_.sum() > 2 * chances_.row(0).sum();
  }

  [[nodiscard]] double chance_of_long_time() const {
    const auto times = shapes_.time.head(chances_.rows());
    return (times > 0.6 * times.maxCoeff()).select(chances_.rowwise().sum(), 0).sum() /
           chances_.sum();
  }

  /// The average of the shapes other than white noise, for a first octave of this variance.
  [[nodiscard]] EffectiveNoise correlated(double sites, double first_variance, double white) const {
    const Index count = chances_.rows() - 1;
    const Eigen::ArrayXXd chances = chances_.bottomRows(count) / chances_.bottomRows(count).sum();
    const auto log_sizes = log_sizes_.bottomRows(count);
    const Eigen::ArrayXd of_shape = chances.rowwise().sum();
    const Eigen::ArrayXd size_sums = (chances * log_sizes).rowwise().sum();
    const double size_squares =
        (chances * (log_sizes.square().rowwise() + size_doubts_.transpose())).sum();
    const Index lengths = std::min(NoiseShapes::kOctaves, static_cast<Index>(std::log2(sites)) + 2);
    Eigen::ArrayXd means(lengths);
    Eigen::ArrayXd doubts(lengths);
    for (Index j = 0; j < lengths; ++j) {
      const auto effect = shapes_.log_effective.col(j).segment(1, count);
      means[j] = (size_sums + of_shape * effect).sum();
      doubts[j] =
          size_squares + ((2 * size_sums + of_shape * effect) * effect).sum() - square(means[j]);
    }
    return {sites, means + std::log(first_variance), doubts.max(0.0), white,
            (of_shape * shapes_.correlation.segment(1, count)).sum()};
  }

 private:
  /// Sets the log-likelihoods for noise alone in the first `quiet` octaves.
  void weigh(const Eigen::ArrayXXd& log_ratios, const Eigen::ArrayXd& precisions, Index quiet) {
    // With a signal, an octave's logarithm is anywhere in this range above that of the noise.
    constexpr double kSignalRange = 8;
    // Once it shows, a signal stands this far above the noise within three octaves.
    constexpr double kClearRise = 6;
    constexpr double kCostOfFlatSignal = 6;
    const double total = precisions.head(quiet).sum();
    auto log_size = log_sizes_.col(quiet - 1);
    log_size.setZero();
    for (Index j = 0; j < quiet; ++j) log_size += precisions[j] / total * log_ratios.col(j);
    size_doubts_[quiet - 1] = 1 / total;
    const Index loud = precisions.size() - quiet;
    auto likelihood = chances_.col(quiet - 1);
    likelihood =
        ((precisions.head(quiet) / (2 * std::numbers::pi)).log().sum() - std::log(total)) / 2 -
        static_cast<double>(loud) * std::log(kSignalRange);
    for (Index j = 0; j < precisions.size(); ++j) {
      const double most = j < quiet ? HUGE_VAL : 0;
      likelihood -= precisions[j] / 2 * (log_ratios.col(j) - log_size).min(most).square();
    }
    if (loud < 3) return;
    const auto rise =
        log_ratios.col(quiet).max(log_ratios.col(quiet + 1)).max(log_ratios.col(quiet + 2)) -
        log_size;
    likelihood -= kCostOfFlatSignal * (1 - rise / std::log(kClearRise)).max(0.0).min(1.0);
  }

  const NoiseShapes& shapes_;
  // A row a shape, and a column a number of quiet octaves.
  Eigen::ArrayXXd chances_;
  Eigen::ArrayXXd log_sizes_;   ///< The noise's variance over that of the first octave
  Eigen::ArrayXd size_doubts_;  ///< The variance of each column of those
};

SerialTraits traits_of(SiteSeries series, double sites) {
  if (series.run_length < kFewestSites) return {};
  const auto [octaves, outlier_variance] = measure_octaves(std::move(series));
  if (octaves.empty()) return {};
  constexpr double kBeyondHeavyTails = 1.5;
  SerialTraits traits{.has_jumps =
                          octaves[0].plain_variance > kBeyondHeavyTails * octaves[0].variance};
  if (const Posterior posterior(octaves, sites); posterior.favours_correlation()) {
    traits.correlated_noise = posterior.correlated(sites, octaves[0].variance, outlier_variance);
    constexpr double kStillRising = 2;
    if (octaves.back().plain_variance > kStillRising * traits.correlated_noise->variance(1))
      traits.walk = posterior.chance_of_long_time();
  }
  const EffectiveNoise noise =
      traits.correlated_noise.value_or(EffectiveNoise(octaves[0].plain_variance));
  for (Index j = std::ssize(octaves) - 1; j > 0; --j) {
    const double blocks = sites / std::exp2(j);
    const double beyond_chance = 1.5 + 5 * std::sqrt(2 / octaves[j].dof);
    if (octaves[j].plain_variance > beyond_chance * noise.variance(blocks)) traits.detail = blocks;
  }
  traits.has_much_detail = traits.detail >= std::clamp(sites / 4, 24.0, 48.0);
  return traits;
}

}  // namespace

double EffectiveNoise::at(const Eigen::ArrayXd& table, double df) const {
  const double octave = std::log2(sites_ / df);
  if (!(octave > 0)) return table[0];
  if (octave >= static_cast<double>(table.size() - 1)) return table[table.size() - 1];
  const auto below = static_cast<Index>(octave);
  return std::lerp(table[below], table[below + 1], octave - static_cast<double>(below));
}

SerialTraits examine_series(const RowOrder& order, const Rows& rows, Workers& workers) {
  constexpr Index kMostSites = 100'000;
  constexpr Index kRuns = 4;
  constexpr Index kRunLength = 8192;
  const auto sites = static_cast<double>(order.sites());
  if (order.sites() < kFewestSites) return {};
  if (order.sites() > kMostSites) {
    // Runs are enough, unless the noise's effect is still growing at their longest blocks.
    SerialTraits traits = traits_of(SiteSeries::of(order, rows, kRuns, kRunLength, workers), sites);
    const auto& noise = traits.correlated_noise;
    constexpr double kSettled = 1.1;
    if (!noise || noise->variance(1) < kSettled * noise->variance(16 * sites / kRunLength))
      return traits;
  }
  return traits_of(SiteSeries::of(order, rows, 1, order.sites(), workers), sites);
}

}  // namespace planish::detail
