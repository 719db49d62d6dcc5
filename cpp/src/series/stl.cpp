#include "series/stl.hpp"

#include "local/robustness.hpp"
#include "series/cycle_smoother.hpp"
#include "support/median.hpp"

namespace planish::detail {
namespace {

Index next_odd(double value) { return static_cast<Index>(std::ceil(value)) | 1; }

/// Replaces each run of NaN by a straight line between its neighbours.
void bridge_gaps(Eigen::ArrayXd& values) {
  if (!std::isnan(values.sum())) return;
  for (Index i = 0, before = -1; i <= values.size(); ++i) {
    if (i < values.size() && std::isnan(values[i])) continue;
    const double from = before >= 0 ? values[before] : i < values.size() ? values[i] : 0;
    const double to = i < values.size() ? values[i] : from;
    for (Index k = before + 1; k < i; ++k)
      values[k] =
          std::lerp(from, to, static_cast<double>(k - before) / static_cast<double>(i - before));
    before = i;
  }
}

/// Sets `out` to the moving averages of a period, a period and three, which is 2 periods shorter.
void low_pass_averages(const Eigen::ArrayXd& cycle, Index period, Eigen::ArrayXd& scratch,
                       Eigen::ArrayXd& out) {
  const auto moving_sums = [period](const double* in, Index count, double* sums) {
    double sum = Eigen::ArrayXd::Map(in, period).sum();
    for (Index i = 0; i + 1 < count; ++i) {
      const double change = in[i + period] - in[i];
      sums[i] = sum;
      sum += change;
    }
    sums[count - 1] = sum;
  };
  const Index size = out.size();
  moving_sums(cycle.data(), size + period + 1, scratch.data());
  moving_sums(scratch.data(), size + 2, scratch.data());
  out = (scratch.head(size) + scratch.segment(1, size) + scratch.segment(2, size)) *
        (1 / (3 * square(static_cast<double>(period))));
}

/// One season's decomposition, with its windows.
class SeasonFit {
 public:
  SeasonFit(Index size, const Season& season, Index window, const StlOptions& options,
            const std::vector<char>& known)
      : season_(season),
        robust_(options.robust),
        known_(known),
        cycles_(size, season.period, window, true, known),
        low_pass_(size, 1,
                  options.low_pass.value_or(next_odd(static_cast<double>(season.period + 1))),
                  false, all_known_),
        trend_(size, 1,
               options.trend.value_or(next_odd(1.5 * static_cast<double>(season.period) /
                                               (1 - 1.5 / static_cast<double>(window)))),
               false, known) {}

  /// y is zero where it is missing.
  void run(const Eigen::ArrayXd& y, Eigen::ArrayXd& trend, Eigen::ArrayXd& seasonal,
           Workers& workers) {
    constexpr int kRobustRounds = 15;
    const int passes = robust_ ? 2 : 5;
    const Index period = season_.period;
    const Index size = y.size();
    Eigen::ArrayXd cycle(size + 2 * period);
    Eigen::ArrayXd scratch(size + period + 1);
    Eigen::ArrayXd rest(size);
    Eigen::ArrayXd weights;
    trend.setZero(size);
    for (int round = 0; round <= (robust_ ? kRobustRounds : 0); ++round) {
      if (round > 0) weights = robustness((y - trend - seasonal).abs(), workers);
      const double* given = round > 0 ? weights.data() : nullptr;
      for (int pass = 0; pass < passes; ++pass) {
        workers.checkpoint();
        rest = y - trend;
        smooth_cycles(rest, given, cycle, workers);
        low_pass_averages(cycle, period, scratch, rest);
        low_pass_.smooth(rest.data(), nullptr, seasonal.data(), workers);
        seasonal = cycle.segment(period, size) - seasonal;
        rest = y - seasonal;
        trend_.smooth(rest.data(), given, trend.data(), workers);
        if (given) keep_own_values(rest, trend.data());
        if (given || !known_.empty()) bridge_gaps(trend);
      }
    }
    if (!season_.periodic) return;
    mean_cycle(seasonal, nullptr, all_known_, cycle);
    seasonal = cycle.head(size);
  }

 private:
  [[nodiscard]] bool is_known(Index i) const { return known_.empty() || known_[i] != 0; }

  /// Where a window has no weight, a value stands for its own fit.
  void keep_own_values(const Eigen::ArrayXd& y, double* fit) const {
    for (Index i = 0; i < y.size(); ++i) {
      if (std::isnan(fit[i]) && is_known(i)) fit[i] = y[i];
    }
  }

  void smooth_cycles(const Eigen::ArrayXd& y, const double* weights, Eigen::ArrayXd& cycle,
                     Workers& workers) {
    const Index period = season_.period;
    if (season_.periodic) {
      mean_cycle(y, weights, known_, cycle);
    } else {
      cycles_.smooth(y.data(), weights, cycle.data(), workers);
    }
    if (!weights && known_.empty()) return;
    if (weights) keep_own_values(y, cycle.data() + period);
    for (Index i = 0; i < period; ++i) {
      if (std::isnan(cycle[i])) cycle[i] = cycle[i + period];
      if (const Index last = cycle.size() - 1 - i; std::isnan(cycle[last]))
        cycle[last] = cycle[last - period];
    }
    bridge_gaps(cycle);
  }

  /// Repeats each position's weighted mean.
  void mean_cycle(const Eigen::ArrayXd& y, const double* weights, const std::vector<char>& known,
                  Eigen::ArrayXd& cycle) const {
    const Index period = season_.period;
    Eigen::Array2Xd sums = Eigen::Array2Xd::Zero(2, period);
    for (Index i = 0; i < y.size(); ++i) {
      if (known.empty() || known[i] != 0)
        sums.col(i % period) += weight_at(weights, i) * Eigen::Array2d(y[i], 1);
    }
    for (Index i = 0; i < cycle.size(); ++i) cycle[i] = sums(0, i % period) / sums(1, i % period);
  }

  /// Bisquare weights, at six times the median size of the residuals.
  [[nodiscard]] Eigen::ArrayXd robustness(const Eigen::ArrayXd& sizes, Workers& workers) const {
    std::vector<double> observed;
    for (Index i = 0; i < sizes.size(); ++i) {
      if (is_known(i)) observed.push_back(sizes[i]);
    }
    const double scale = kOutlierCutoff * median(observed.data(), std::ssize(observed), workers);
    if (scale == 0) return Eigen::ArrayXd::Ones(sizes.size());
    // The original's cuts. Only the upper one matters: it decides when a window has no weight at
    // all.
    const Eigen::ArrayXd shares = sizes / scale;
    return (shares <= 0.001).select(1, (shares <= 0.999).select(bisquare(shares), 0));
  }

  Season season_;
  bool robust_;
  const std::vector<char>& known_;
  std::vector<char> all_known_;
  CycleSmoother cycles_;
  CycleSmoother low_pass_;
  CycleSmoother trend_;
};

}  // namespace

void decompose(const Eigen::ArrayXd& y, const StlOptions& options, Index series,
               Decomposition& parts, Workers& workers) {
  const Index size = y.size();
  const Index count = std::ssize(options.seasons);
  std::vector<char> known;
  if (std::isnan(y.sum())) {
    for (const double value : y) known.push_back(static_cast<char>(!std::isnan(value)));
  }
  const double origin =
      *std::find_if(y.begin(), y.end(), [](double value) { return !std::isnan(value); });
  Eigen::ArrayXd rest = y.isNaN().select(0, y - origin);
  std::vector<std::unique_ptr<SeasonFit>> fits(count);
  std::vector<Eigen::ArrayXd> seasonals(count, Eigen::ArrayXd::Zero(size));
  Eigen::ArrayXd trend;
  for (Index turn = 0; turn < (count > 1 ? 2 * count : 1); ++turn) {
    const Index k = turn % count;
    const Season& season = options.seasons[k];
    const Index window =
        season.periodic ? 10 * size + 1 : season.window.value_or(count > 1 ? 11 + 4 * k : 7);
    if (!fits[k]) fits[k] = std::make_unique<SeasonFit>(size, season, window, options, known);
    rest += seasonals[k];
    fits[k]->run(rest, trend, seasonals[k], workers);
    rest -= seasonals[k];
  }
  parts.trend.col(series) = trend + origin;
  for (Index k = 0; k < count; ++k) parts.seasonals[k].col(series) = seasonals[k];
}

}  // namespace planish::detail
