#include "knn/k_search.hpp"

#include "knn/k_scorer.hpp"
#include "knn/knn_smoother.hpp"
#include "selection/site_ranges.hpp"

namespace planish::detail {
namespace {

constexpr double kEveryKUpTo = 256;
/// The largest k that an automatic search walks out to.
constexpr double kMostRanks = 65536;

/// From `first` to `last`: every k among the small ones, then steps of 1%.
std::vector<double> ks_between(double first, double last) {
  std::vector<double> ks{first};
  while (ks.back() < last) {
    const double k = ks.back();
    ks.push_back(std::min(last, k < kEveryKUpTo ? k + 1 : std::round(1.01 * k)));
  }
  return ks;
}

/// Whether the log score at k is further above the best than a larger k could make up for: by the
/// variance that is left to average away, or by chance.
bool has_clearly_risen(double rise, double k, const Scoring& scoring) {
  return rise > 1 / kEveryKUpTo + 6 / std::sqrt(k * scoring.effective_rows());
}

/// Scores ever larger k in stages, until the score has clearly risen or has levelled off.
Selection search_by_ranks(const KScorer& scorer, const Neighborhoods& neighborhoods, double most,
                          const Scoring& scoring, Workers& workers) {
  constexpr double kStepsPerStage = 1e8;
  constexpr double kFewestScoredRows = 2000;
  constexpr double kLevelledOff = 2e-5;
  std::vector<double> values;
  std::vector<Trial> trials;
  std::vector<bool> exact;
  double best = std::numeric_limits<double>::infinity();
  double last_mean_square = 0;
  double progress = 0;
  for (double first = 1, last = std::min(most, kEveryKUpTo);;
       first = last, last = std::min(most, 4 * last)) {
    const std::vector<double> ks = ks_between(first, last);
    const double affordable = kStepsPerStage / neighborhoods.steps_to_rank(last);
    const auto stride =
        static_cast<Index>(std::ceil(scoring.rows() / std::max(affordable, kFewestScoredRows)));
    const ErrorsByK errors = scorer.sums(ks, stride, progress, (1 + progress) / 2);
    progress = (1 + progress) / 2;
    // Each stage has its own subsample, so its curve is scaled to meet the one before.
    const bool joins = !values.empty();
    const double factor =
        joins && errors.squares[0] > 0 ? last_mean_square * errors.weight / errors.squares[0] : 1;
    last_mean_square = factor * errors.squares(std::ssize(ks) - 1) / errors.weight;
    for (Index i = joins ? 1 : 0; i < std::ssize(ks); ++i) {
      values.push_back(ks[i]);
      trials.push_back(scorer.trial(errors, i, factor));
      exact.push_back(stride == 1);
      best = std::min(best, scoring.log_score(trials.back().score));
    }
    const double log_score = scoring.log_score(trials.back().score);
    const double change =
        std::abs(log_score - scoring.log_score(scorer.trial(errors, 0, factor).score));
    if (last == most || has_clearly_risen(log_score - best, last, scoring) ||
        (joins && change < kLevelledOff))
      break;
  }
  Selection selection = best_of(values, trials, true, scoring, workers);
  selection.exact = std::move(exact);
  return selection;
}

/// Scores each k by a whole fit under uniform weights.
Objective whole_fits(const std::shared_ptr<const Neighborhoods>& neighborhoods,
                     const Scoring& scoring, Workers& workers) {
  const auto scorer = [&](bool subsample) {
    return Objective::one_at_a_time([&, subsample](double k) {
      return KnnSmoother(neighborhoods, static_cast<Index>(k), RankWeights::uniform)
          .score(scoring, subsample, workers);
    });
  };
  return {.exact = scorer(false),
          .estimate = is_worth_subsampling(neighborhoods->order().sites(), scoring) ? scorer(true)
                                                                                    : nullptr,
          .nanoseconds = scoring.rows() * neighborhoods->nanoseconds({1, 1}),
          .concurrent = false};
}

/// Goes on from the best of the `small` k with a whole fit for each k.
Selection search_by_fits(const Selection& small,
                         const std::shared_ptr<const Neighborhoods>& neighborhoods, double most,
                         const Scoring& scoring, Workers& workers) {
  const double rise = scoring.log_score(small.scores.back()) - scoring.log_score(small.best_score);
  if (has_clearly_risen(rise, small.values.back(), scoring)) return small;
  constexpr double kMostRowsWithJags = 50'000;
  Selection selection = search({.low = small.best_value,
                                .high = most,
                                .step = 2,
                                .effort = Effort::for_passes(1.6 * scoring.rows()),
                                .whole_numbers = true,
                                .jagged = scoring.effective_rows() < kMostRowsWithJags},
                               whole_fits(neighborhoods, scoring, workers), scoring, workers);
  add_scores(small, selection);
  return selection;
}

}  // namespace

Selection select_k(const Smoothing& k, RankWeights weights,
                   const std::shared_ptr<const Neighborhoods>& neighborhoods,
                   const Scoring& scoring, Workers& workers) {
  // With fewer rows, the score jumps enough from one k to the next to be worth a dense grid.
  constexpr double kFewestRowsForFits = 5000;
  const KScorer scorer(weights, *neighborhoods, scoring, workers);
  if (k.is_automatic()) {
    const double most = scoring.rows() - (scoring.leaves_out() ? 1 : 0);
    const bool by_fits = weights == RankWeights::uniform && neighborhoods->sums_flat_ranks() &&
                         scoring.effective_rows() > kFewestRowsForFits;
    const double most_ranks = std::min(most, by_fits ? kEveryKUpTo : kMostRanks);
    const Selection found = search_by_ranks(scorer, *neighborhoods, most_ranks, scoring, workers);
    return by_fits ? search_by_fits(found, neighborhoods, most, scoring, workers) : found;
  }
  std::vector<double> values = k.values();
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  constexpr double kRanksAFit = 40;  // About as much work
  if (weights == RankWeights::uniform && neighborhoods->sums_flat_ranks() &&
      values.back() > kEveryKUpTo + kRanksAFit * static_cast<double>(values.size())) {
    Objective objective = whole_fits(neighborhoods, scoring, workers);
    objective.estimate = nullptr;
    return choose(values, objective, scoring, workers);
  }
  const ErrorsByK errors = scorer.sums(values, 1, 0, 1);
  std::vector<Trial> trials(values.size());
  for (Index i = 0; i < std::ssize(values); ++i) trials[i] = scorer.trial(errors, i);
  return best_of(values, trials, false, scoring, workers);
}

}  // namespace planish::detail
