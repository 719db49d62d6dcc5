#include "selection/search.hpp"

#include "selection/score_curve.hpp"

namespace planish::detail {
namespace {

/// A gain in the log score of 0.01% is a tenth of what a search promises.
constexpr double kUsualTolerance = 1e-4;
/// No backtest could tell a gain of 0.1% in the squared error of a forecast.
constexpr double kForecastTolerance = 1e-3;
/// One degree of freedom moves the log score by about 1 / n, so gains of a few of those mean
/// nothing.
constexpr double kNegligibleDf = 4;

// The first grid. Its limits keep absurd ranges, and tiny problems, from asking for millions.
constexpr double kMostGridValues = 600;
constexpr double kDensestStep = 1.002;
/// A dense grid also tries one value this far past its end, where the fit is its global limit.
constexpr double kFarBeyond = 30;

// The bound on an interval.
/// An interval that is narrower, on the log scale, is not split.
constexpr double kNarrowestInterval = 1e-3;
/// The slope that is assumed next to a value that cannot be used.
constexpr double kSlopeNearUnusable = 0.1;
/// A parabola sags by curvature * width^2 / 8. These take 2.4 and 8 times that, since the curvature
/// is only that of the neighbours.
constexpr double kSmoothSag = 0.3;
constexpr double kJaggedSag = 1.0;
/// The most that a jag in a wider interval counts for more in a narrower one.
constexpr double kMostJagScale = 2;
/// Each round splits this many intervals, or one in so many of those that the effort still allows.
constexpr Index kSplitsPerRound = 16;

// Estimates from a subsample, all on the scale of the log score.
/// A basin this near the best estimate may hold the true minimum.
constexpr double kContender = 0.05;
/// A lower ridge between two minima is the noise of the estimates.
constexpr double kBarrier = 0.005;
/// An estimate this far from its exact score shows that the subsample misleads.
constexpr double kMostBias = 0.05;
/// An exact minimum this near the best is followed downhill into the estimated part.
constexpr double kWorthFollowing = 0.01;

// The progress that is reported.
constexpr double kProgressAfterEstimates = 0.2;
constexpr double kProgressAfterBasins = 0.4;
constexpr double kProgressAfterGrid = 0.6;
constexpr double kProgressOfRound = 0.3;  // Of what is left

/// Scores a geometric grid, then splits every interval whose curvature leaves room for a better
/// score than the best, until none does.
class Search {
 public:
  Search(const SearchSpace& space, const Objective& objective, const Scoring& scoring,
         Workers& workers)
      : space_(space),
        objective_(objective),
        scoring_(scoring),
        curve_(objective, scoring, workers),
        tolerance_(space.tolerance.value_or(
            std::min(scoring.is_for_noisy_forecast() ? kForecastTolerance : kUsualTolerance,
                     kNegligibleDf / scoring.rows()))) {}

  Selection run() {
    double progress = kProgressAfterGrid;
    if (!objective_.estimate || !screen()) curve_.score(grid(), true, progress);
    Index budget = space_.effort.refinements;
    while (budget > 0) {
      std::vector<double> values = next_values(budget);
      if (values.empty()) break;
      budget -= std::ssize(values);
      progress += kProgressOfRound * (1 - progress);
      curve_.score(std::move(values), true, progress);
    }
    if (!space_.jagged && !space_.whole_numbers) polish(progress);
    if (space_.with_zero) curve_.score({0.0}, true, progress);
    return curve_.selection(curve_.best(true));
  }

 private:
  /// Parabolic steps pin the minimum down to several digits.
  void polish(double progress) {
    for (int step = 0; step < space_.effort.polishing_steps; ++step) {
      const Index best = curve_.best(true);
      if (!is_smooth_stretch(best - 1) || !is_smooth_stretch(best)) return;
      // The parabola through the three points that lie closest together, by more than rounding.
      constexpr double kClearlyCloser = 0.9997;
      Index i = best - 1;
      for (const Index other : {best - 2, best}) {
        if (is_smooth_stretch(other) && is_smooth_stretch(other + 1) &&
            width(other) + width(other + 1) < kClearlyCloser * (width(i) + width(i + 1))) {
          i = other;
        }
      }
      const double curvature = 2 * (slope(i + 1) - slope(i)) / (width(i) + width(i + 1));
      // A lattice keeps rounding, which changes with the unit, out of the choice.
      constexpr double kStep = 2e-4;
      const double position =
          std::log(curve_[i + 1].value / space_.low) - width(i) / 2 - slope(i) / curvature;
      const double vertex = space_.low * std::exp(kStep * std::round(position / kStep));
      const double gain = 0.5 * curvature * std::pow(std::log(vertex / curve_[best].value), 2);
      if (!(gain > kSameLogScore && vertex > curve_[best - 1].value &&
            vertex < curve_[best + 1].value))
        return;
      curve_.score({vertex}, true, progress);
    }
  }

  [[nodiscard]] double snap(double value) const {
    return space_.whole_numbers ? std::round(value) : value;
  }

  void add_grid(double low, double high, double step, std::vector<double>& values) const {
    const double octaves = std::log2(high) - std::log2(low);
    // The margin keeps rounding from changing the count with the unit.
    const double steps = std::min(std::ceil(octaves / std::log2(step) - 1e-6), kMostGridValues);
    for (int i = 0; i < steps; ++i) values.push_back(snap(low * std::exp2(octaves * i / steps)));
  }

  /// Few rows make a score that is cheap and has narrow dips, so their grid is denser and wider.
  [[nodiscard]] std::vector<double> grid() const {
    const double affordable = scoring_.is_for_noisy_forecast()
                                  ? std::min<double>(space_.effort.dense_grid, 1)
                                  : space_.effort.dense_grid;
    const double dense_step =
        std::pow(space_.high / space_.low, 1 / std::clamp(affordable, 1.0, kMostGridValues));
    const double step = std::clamp(dense_step, kDensestStep, space_.step);
    std::vector<double> values{snap(space_.high)};
    add_grid(space_.low, space_.high, step, values);
    if (affordable >= 1) {
      add_grid(space_.lower, space_.low, step * step, values);
      values.push_back(snap(std::min(space_.most, kFarBeyond * space_.high)));
    }
    return values;
  }

  /// Estimates the whole grid and scores its basins. False if the estimates prove misleading.
  bool screen() {
    curve_.score(grid(), false, kProgressAfterEstimates);
    const Index favourite = curve_.best(false);
    const double estimated = curve_[favourite].log_score;
    std::vector<double> basins{curve_[favourite].value};
    for (const Index direction : {-1, 1}) {
      double ridge = estimated;
      for (Index i = favourite + direction; i >= 0 && i < curve_.size(); i += direction) {
        const double log_score = curve_[i].log_score;
        ridge = std::max(ridge, log_score);
        if (curve_.is_local_minimum(i) &&
            log_score < std::min(estimated + kContender, ridge - kBarrier)) {
          basins.push_back(curve_[i].value);
          ridge = log_score;
        }
      }
    }
    curve_.score(basins, true, kProgressAfterBasins);
    return std::abs(curve_[favourite].log_score - estimated) < kMostBias;
  }

  [[nodiscard]] bool is_smooth_stretch(Index i) const {
    return i >= 0 && i + 1 < curve_.size() && curve_[i].exact && curve_[i + 1].exact &&
           std::isfinite(curve_[i].log_score + curve_[i + 1].log_score);
  }
  [[nodiscard]] double width(Index i) const {
    return std::log(curve_[i + 1].value / curve_[i].value);
  }
  [[nodiscard]] double slope(Index i) const {
    return (curve_[i + 1].log_score - curve_[i].log_score) / width(i);
  }

  /// How low the log score might get between points i and i + 1.
  [[nodiscard]] double lower_bound(Index i) const {
    const double ends = std::min(curve_[i].log_score, curve_[i + 1].log_score);
    // Next to an unusable value nothing is known of the shape.
    if (!is_smooth_stretch(i)) return ends - kSlopeNearUnusable * width(i);
    double curvature = 0;
    for (const Index other : {i - 2, i - 1, i + 1, i + 2}) {
      const Index nearer = other < i ? other + 1 : other - 1;
      if (!is_smooth_stretch(other) || !is_smooth_stretch(nearer)) continue;
      if (nearer != i && !space_.jagged) continue;
      const double bend =
          2 * std::abs(slope(other) - slope(nearer)) / (width(other) + width(nearer));
      // Jags do not shrink with the square of the width, as a smooth bend does.
      const double scale = space_.jagged ? width(other) * width(nearer) / (width(i) * width(i)) : 1;
      curvature = std::max(curvature, bend * std::min(scale, kMostJagScale));
    }
    // The dip of a parabola through both ends, with a margin on its curvature.
    const double sag = (space_.jagged ? kJaggedSag : kSmoothSag) * curvature * width(i) * width(i);
    const double rest = 1 - std::abs(slope(i)) * width(i) / (4 * sag);
    return sag > 0 && rest > 0 ? ends - sag * rest * rest : ends;
  }

  [[nodiscard]] std::vector<double> next_values(Index budget) const {
    const Index chosen = curve_.best(true);
    const double target = curve_[chosen].log_score;
    const bool moderate_only = scoring_.criterion() == Criterion::gcv && curve_.is_moderate(chosen);
    std::vector<std::pair<double, double>> wanted;  // Each bound, and the value that tests it
    for (Index i = 0; i + 1 < curve_.size(); ++i) {
      if (curve_[i].exact != curve_[i + 1].exact) {
        // Walk downhill into the estimated part.
        const Index known = curve_[i].exact ? i : i + 1;
        if (curve_.is_local_minimum(known) && curve_[known].log_score < target + kWorthFollowing) {
          wanted.emplace_back(-HUGE_VAL, curve_[2 * i + 1 - known].value);
        }
      } else if (curve_[i].exact && width(i) > kNarrowestInterval &&
                 (!moderate_only || curve_.is_moderate(i + 1))) {
        const double middle = snap(std::sqrt(curve_[i].value) * std::sqrt(curve_[i + 1].value));
        const double bound = lower_bound(i);
        if (bound < target - tolerance_ && middle > curve_[i].value &&
            middle < curve_[i + 1].value) {
          wanted.emplace_back(bound, middle);
        }
      }
    }
    if (const auto beyond = extension(chosen)) wanted.emplace_back(-HUGE_VAL, *beyond);
    std::ranges::sort(wanted);
    // Taking the most promising first lets the best score rule out the rest.
    const Index count =
        std::min({std::ssize(wanted), budget, std::max(kSplitsPerRound, budget / kSplitsPerRound)});
    std::vector<double> values(count);
    for (Index i = 0; i < count; ++i) values[i] = wanted[i].second;
    return values;
  }

  [[nodiscard]] std::optional<double> extension(Index chosen) const {
    const Index last = curve_.size() - 1;
    if (last == 0 || (chosen != 0 && chosen != last)) return std::nullopt;
    const Index inner = chosen == 0 ? 0 : last - 1;
    if (is_smooth_stretch(inner) && std::abs(slope(inner)) < tolerance_) return std::nullopt;
    const double step = std::max(space_.step, 2.0);
    const double value = curve_[chosen].value;
    const double next = snap(chosen == 0 ? value / step : value * step);
    if (next < space_.least || next > space_.most) return std::nullopt;
    return next;
  }

  const SearchSpace& space_;
  const Objective& objective_;
  const Scoring& scoring_;
  ScoreCurve curve_;
  double tolerance_;
};

}  // namespace

Selection choose(std::vector<double> candidates, const Objective& objective, const Scoring& scoring,
                 Workers& workers) {
  ScoreCurve curve(objective, scoring, workers);
  curve.score(std::move(candidates), true, 1);
  return curve.selection(curve.lowest([](Index /*i*/) { return true; }));
}

Selection best_of(const std::vector<double>& values, const std::vector<Trial>& trials,
                  bool automatic, const Scoring& scoring, Workers& workers) {
  const Objective known{
      .exact = [&](std::span<const double> /*all*/, Trial* out) { std::ranges::copy(trials, out); },
      .width = std::ssize(values)};
  if (!automatic) return choose(values, known, scoring, workers);
  ScoreCurve curve(known, scoring, workers);
  curve.score(values, true, 1);
  return curve.selection(curve.best(true));
}

void add_scores(const Selection& earlier, Selection& later) {
  for (std::size_t i = 0; i < earlier.values.size(); ++i) {
    const Index place =
        std::ranges::lower_bound(later.values, earlier.values[i]) - later.values.begin();
    if (place < std::ssize(later.values) && later.values[place] == earlier.values[i]) continue;
    later.values.insert(later.values.begin() + place, earlier.values[i]);
    later.scores.insert(later.scores.begin() + place, earlier.scores[i]);
    later.exact.insert(later.exact.begin() + place, earlier.exact[i]);
  }
  later.at_edge =
      later.best_value == later.values.front() || later.best_value == later.values.back();
}

Selection search(const SearchSpace& space, const Objective& objective, const Scoring& scoring,
                 Workers& workers) {
  return Search(space, objective, scoring, workers).run();
}

}  // namespace planish::detail
