#pragma once

#include <cmath>
#include <limits>

#include "selection/objective.hpp"
#include "support/workers.hpp"

namespace planish::detail {

/// Log scores closer than this differ by rounding.
inline constexpr double kSameLogScore = 1e-10;

/// The scores that are known so far, by ascending value.
class ScoreCurve {
 public:
  struct Point {
    double value;
    Trial trial;
    double log_score;
    bool exact;
  };

  ScoreCurve(const Objective& objective, const Scoring& scoring, Workers& workers)
      : objective_(objective), scoring_(scoring), workers_(workers) {}

  [[nodiscard]] Index size() const { return std::ssize(points_); }
  const Point& operator[](Index i) const { return points_[i]; }

  /// Scores the values and raises the reported progress to `progress`.
  void score(std::vector<double> values, bool exact, double progress) {
    std::ranges::sort(values);
    values.erase(std::ranges::unique(values).begin(), values.end());
    const Index count = std::ssize(values);
    const Index calls = ceil_div(count, objective_.width);
    std::vector<Trial> trials(count);
    std::atomic<Index> done = 0;
    const auto call = [&](Index i) {
      const Index first = i * objective_.width;
      const auto group =
          std::span(values).subspan(first, std::min(objective_.width, count - first));
      (exact ? objective_.exact : objective_.estimate)(group, &trials[first]);
      if (!objective_.reports_progress) return;
      workers_.report(
          std::lerp(progress_, progress, static_cast<double>(++done) / static_cast<double>(calls)));
    };
    if (objective_.concurrent) {
      workers_.for_each(calls, objective_.nanoseconds, call);
    } else {
      for (Index i = 0; i < calls; ++i) {
        workers_.checkpoint();
        call(i);
      }
    }
    progress_ = progress;
    std::erase_if(points_,
                  [&](const Point& p) { return std::ranges::binary_search(values, p.value); });
    for (Index i = 0; i < count; ++i) {
      if (std::isnan(trials[i].score)) trials[i].score = HUGE_VAL;
      points_.push_back({values[i], trials[i], scoring_.log_score(trials[i].score), exact});
    }
    std::ranges::sort(points_, {}, &Point::value);
  }

  /// Whether no neighbour of the same kind, exact or estimated, is lower.
  [[nodiscard]] bool is_local_minimum(Index i) const {
    const auto lower = [&](Index other) {
      return other >= 0 && other < size() && points_[other].exact == points_[i].exact &&
             points_[other].log_score < points_[i].log_score;
    };
    return points_[i].log_score < HUGE_VAL && !lower(i - 1) && !lower(i + 1);
  }

  /// The lowest point that passes the test, or -1. Of scores equal up to rounding, the smoothest.
  template <class Test>
  [[nodiscard]] Index lowest(const Test& test) const {
    Index best = -1;
    for (Index i = size() - 1; i >= 0; --i) {
      if (test(i) && (best < 0 || points_[i].log_score < points_[best].log_score - kSameLogScore))
        best = i;
    }
    return best;
  }

  [[nodiscard]] bool is_moderate(Index i) const {
    return points_[i].trial.df <= scoring_.heard_rows() / 2;
  }

  /// The choice of an automatic search, among the exact scores or among the estimates.
  [[nodiscard]] Index best(bool exact) const {
    const auto of_kind = [&](Index i) { return points_[i].exact == exact; };
    const Index overall = lowest(of_kind);
    if (scoring_.criterion() != Criterion::gcv || is_moderate(overall)) return overall;
    // GCV often has a false minimum near interpolation, so a moderate local minimum is preferred.
    // It yields only where moderate fits already do twice as well: that is signal, not noise.
    const auto moderate = [&](Index i) { return of_kind(i) && is_moderate(i); };
    const Index local = lowest([&](Index i) { return moderate(i) && is_local_minimum(i); });
    if (local < 0) return overall;
    const bool outdone =
        points_[lowest(moderate)].log_score < points_[local].log_score - std::log(2.0);
    return outdone ? overall : local;
  }

  [[nodiscard]] Selection selection(Index best) const {
    static const DataTraits none;
    const DataTraits& traits = scoring_.traits() ? *scoring_.traits() : none;
    const auto& noise = traits.serial.correlated_noise;
    Selection selection{.criterion = scoring_.criterion(),
                        .automatic = scoring_.traits().has_value(),
                        .copies = traits.copies,
                        .noiseless = traits.noiseless,
                        .correlation = noise ? noise->correlation() : 0,
                        .values = {},
                        .scores = {},
                        .exact = {},
                        .best_value = points_[best].value,
                        .best_score = points_[best].trial.score,
                        .best_df = points_[best].trial.df,
                        .at_edge = size() > 1 && (best == 0 || best == size() - 1)};
    for (const Point& point : points_) {
      selection.values.push_back(point.value);
      selection.scores.push_back(point.trial.score);
      selection.exact.push_back(point.exact);
    }
    return selection;
  }

 private:
  const Objective& objective_;
  const Scoring& scoring_;
  Workers& workers_;
  std::vector<Point> points_;
  double progress_ = 0;
};

}  // namespace planish::detail
