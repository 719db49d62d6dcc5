#include "selection/search.hpp"

#include "selection/curve.hpp"

namespace planish::detail {
namespace {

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
        // One degree of freedom moves the level by about 1 / n, so gains of that order mean
        // nothing.
        tolerance_(space.tolerance.value_or(std::min(1e-4, 4 / scoring.rows()))) {}

  Selection run() {
    double progress = 0.6;
    if (!objective_.estimate || !screen()) curve_.score(grid(), true, progress);
    // Cheap scores can afford to chase every jag.
    auto budget = static_cast<Index>(std::clamp(2e8 / objective_.nanoseconds, 40.0, 1500.0)) *
                  objective_.width;
    while (budget > 0) {
      std::vector<double> values = next_values(budget);
      if (values.empty()) break;
      budget -= std::ssize(values);
      progress += 0.3 * (1 - progress);
      curve_.score(std::move(values), true, progress);
    }
    if (space_.thorough && !space_.jagged && !space_.whole_numbers) polish(progress);
    if (space_.with_zero) curve_.score({0.0}, true, progress);
    return curve_.selection(curve_.best(true));
  }

 private:
  /// Where scores are cheap, parabolic steps pin the minimum down to several digits.
  void polish(double progress) {
    const double steps = std::min(5.0, 2e6 / objective_.nanoseconds);
    for (int step = 1; step <= steps; ++step) {
      const Index best = curve_.best(true);
      if (!is_smooth_stretch(best - 1) || !is_smooth_stretch(best)) return;
      // The parabola through the three points that lie closest together, by more than rounding.
      Index i = best - 1;
      for (const Index other : {best - 2, best}) {
        if (is_smooth_stretch(other) && is_smooth_stretch(other + 1) &&
            width(other) + width(other + 1) < 0.9997 * (width(i) + width(i + 1))) {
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
      if (!(gain > kSameLevel && vertex > curve_[best - 1].value &&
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
    const double steps = std::min(std::ceil(octaves / std::log2(step) - 1e-6), 600.0);
    for (int i = 0; i < steps; ++i) values.push_back(snap(low * std::exp2(octaves * i / steps)));
  }

  /// Few rows make a score that is cheap and has narrow dips, so their grid is denser and wider.
  [[nodiscard]] std::vector<double> grid() const {
    const double affordable = space_.thorough ? 1.2e6 / (objective_.nanoseconds + 1000) *
                                                    static_cast<double>(objective_.width)
                                              : 0;
    const double dense_step =
        std::pow(space_.high / space_.low, 1 / std::clamp(affordable, 1.0, 600.0));
    const double step = std::clamp(dense_step, 1.002, space_.step);
    std::vector<double> values{snap(space_.high)};
    add_grid(space_.low, space_.high, step, values);
    if (affordable >= 1) {
      add_grid(space_.lower, space_.low, step * step, values);
      values.push_back(snap(std::min(space_.most, 30 * space_.high)));
    }
    return values;
  }

  /// Estimates the whole grid and scores its basins. False if the estimates prove misleading.
  bool screen() {
    constexpr double kContender = 0.05;
    constexpr double kBarrier = 0.005;
    constexpr double kMostBias = 0.05;
    curve_.score(grid(), false, 0.2);
    const Index favourite = curve_.best(false);
    const double estimated = curve_[favourite].level;
    std::vector<double> basins{curve_[favourite].value};
    for (const Index direction : {-1, 1}) {
      double ridge = estimated;
      for (Index i = favourite + direction; i >= 0 && i < curve_.size(); i += direction) {
        const double level = curve_[i].level;
        ridge = std::max(ridge, level);
        if (curve_.is_local_minimum(i) &&
            level < std::min(estimated + kContender, ridge - kBarrier)) {
          basins.push_back(curve_[i].value);
          ridge = level;
        }
      }
    }
    curve_.score(basins, true, 0.4);
    return std::abs(curve_[favourite].level - estimated) < kMostBias;
  }

  [[nodiscard]] bool is_smooth_stretch(Index i) const {
    return i >= 0 && i + 1 < curve_.size() && curve_[i].exact && curve_[i + 1].exact &&
           std::isfinite(curve_[i].level + curve_[i + 1].level);
  }
  [[nodiscard]] double width(Index i) const {
    return std::log(curve_[i + 1].value / curve_[i].value);
  }
  [[nodiscard]] double slope(Index i) const {
    return (curve_[i + 1].level - curve_[i].level) / width(i);
  }

  /// How low the level might get between points i and i + 1.
  [[nodiscard]] double lower_bound(Index i) const {
    const double ends = std::min(curve_[i].level, curve_[i + 1].level);
    // Next to an unusable value nothing is known of the shape.
    if (!is_smooth_stretch(i)) return ends - 0.1 * width(i);
    double curvature = 0;
    for (const Index other : {i - 2, i - 1, i + 1, i + 2}) {
      const Index nearer = other < i ? other + 1 : other - 1;
      if (!is_smooth_stretch(other) || !is_smooth_stretch(nearer)) continue;
      if (nearer != i && !space_.jagged) continue;
      const double bend =
          2 * std::abs(slope(other) - slope(nearer)) / (width(other) + width(nearer));
      // Jags do not shrink with the square of the width, as a smooth bend does.
      const double scale = space_.jagged ? width(other) * width(nearer) / (width(i) * width(i)) : 1;
      curvature = std::max(curvature, bend * std::min(scale, 2.0));
    }
    // The dip of a parabola through both ends, with a margin on its curvature.
    const double sag = (space_.jagged ? 1.0 : 0.3) * curvature * width(i) * width(i);
    const double rest = 1 - std::abs(slope(i)) * width(i) / (4 * sag);
    return sag > 0 && rest > 0 ? ends - sag * rest * rest : ends;
  }

  [[nodiscard]] std::vector<double> next_values(Index budget) const {
    constexpr double kNarrowest = 1e-3;
    const Index chosen = curve_.best(true);
    const double target = curve_[chosen].level;
    const bool moderate_only = scoring_.criterion() == Criterion::gcv && curve_.is_moderate(chosen);
    std::vector<std::pair<double, double>> wanted;  // By promise
    for (Index i = 0; i + 1 < curve_.size(); ++i) {
      if (curve_[i].exact != curve_[i + 1].exact) {
        // Walk downhill into the estimated part.
        const Index known = curve_[i].exact ? i : i + 1;
        if (curve_.is_local_minimum(known) && curve_[known].level < target + 0.01) {
          wanted.emplace_back(-kInfinity, curve_[2 * i + 1 - known].value);
        }
      } else if (curve_[i].exact && width(i) > kNarrowest &&
                 (!moderate_only || curve_.is_moderate(i + 1))) {
        const double middle = snap(std::sqrt(curve_[i].value) * std::sqrt(curve_[i + 1].value));
        const double bound = lower_bound(i);
        if (bound < target - tolerance_ && middle > curve_[i].value &&
            middle < curve_[i + 1].value) {
          wanted.emplace_back(bound, middle);
        }
      }
    }
    if (const auto beyond = extension(chosen)) wanted.emplace_back(-kInfinity, *beyond);
    std::ranges::sort(wanted);
    // Taking the most promising first lets the best score rule out the rest.
    const Index count = std::min({std::ssize(wanted), budget, std::max<Index>(16, budget / 16)});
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
  Curve curve_;
  double tolerance_;
};

}  // namespace

Selection choose(std::vector<double> candidates, const Objective& objective, const Scoring& scoring,
                 Workers& workers) {
  Curve curve(objective, scoring, workers);
  curve.score(std::move(candidates), true, 1);
  return curve.selection(curve.lowest([](Index /*i*/) { return true; }));
}

Selection best_of(const std::vector<double>& values, const std::vector<Trial>& trials,
                  bool automatic, const Scoring& scoring, Workers& workers) {
  const Objective known{
      .exact = [&](std::span<const double> /*all*/, Trial* out) { std::ranges::copy(trials, out); },
      .width = std::ssize(values)};
  if (!automatic) return choose(values, known, scoring, workers);
  Curve curve(known, scoring, workers);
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
