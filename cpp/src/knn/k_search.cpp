#include "knn/k_search.hpp"

#include "knn/knn_smoother.hpp"
#include "selection/site_ranges.hpp"

namespace planish::detail {
namespace {

/// The sum of a series of values under the rank weights of k, as k grows. Each prefix sum raises
/// the degree of the weights by one.
template <RankWeights Weights>
class RankSum {
 public:
  void advance(double value) {
    uniform_ += value;
    linear_ += uniform_;
    triangular_ += linear_;
  }
  [[nodiscard]] double total() const {
    if constexpr (Weights == RankWeights::uniform) return uniform_;
    if constexpr (Weights == RankWeights::linear) return linear_;
    return 2 * triangular_ - linear_;
  }

 private:
  double uniform_ = 0;
  double linear_ = 0;
  double triangular_ = 0;
};

/// Sums of errors for each wanted k.
struct Curves {
  Eigen::ArrayXd squares;
  Eigen::ArrayXd df;
  double weight = 0;
  double rows = 0;

  explicit Curves(Index size = 0) : squares(Eigen::ArrayXd::Zero(size)), df(squares) {}
  void operator+=(const Curves& other) {
    squares += other.squares;
    df += other.df;
    weight += other.weight;
    rows += other.rows;
  }
};

/// A row, with y less the neighbourhood's level. Its weight is zero if it is left out.
struct Target {
  double y;
  double weight;
  double score_weight;
};

template <RankWeights Weights>
void add_row(const Target target, const Shell first, std::span<const Shell> later,
             const std::vector<double>& ks, Curves& curves) {
  RankSum<Weights> weight;
  RankSum<Weights> moment;
  RankSum<Weights> own;
  double rank = 0;
  Index next = 0;
  const auto add_rank = [&](double rank_weight, double rank_moment, double own_weight) {
    weight.advance(rank_weight);
    moment.advance(rank_moment);
    own.advance(own_weight);
    if (++rank < ks[next]) return;
    const double share = 1 / weight.total();
    const double error = target.y - moment.total() * share;
    curves.squares[next] += target.score_weight * error * error;
    curves.df[next++] += own.total() * share;
  };
  // Tied rows share their ranks, which is the same as each rank holding their mean.
  const auto add_shell = [&](const Shell& shell, double own_weight) {
    if (shell.rows == 1) return add_rank(shell.weight, shell.moment, own_weight);
    const double share = 1 / shell.rows;
    for (auto left = static_cast<Index>(shell.rows); left > 0 && next < std::ssize(ks); --left) {
      add_rank(shell.weight * share, shell.moment * share, own_weight * share);
    }
  };
  add_shell(first, target.weight);
  for (Index i = 0; i < std::ssize(later) && next < std::ssize(ks); ++i) add_shell(later[i], 0);
  curves.weight += target.score_weight;
  ++curves.rows;
}

class KScorer {
 public:
  KScorer(RankWeights weights, const Neighborhoods& neighborhoods, const Scoring& scoring,
          Workers& workers)
      : neighborhoods_(neighborhoods),
        order_(neighborhoods.order()),
        scoring_(scoring),
        workers_(workers),
        add_row_(weights == RankWeights::uniform  ? add_row<RankWeights::uniform>
                 : weights == RankWeights::linear ? add_row<RankWeights::linear>
                                                  : add_row<RankWeights::quadratic>) {}

  /// Sums for ascending ks over every `stride`-th row, reported as progress from `from` to `to`.
  [[nodiscard]] Curves sums(const std::vector<double>& ks, Index stride, double from,
                            double to) const {
    const Depth depth{static_cast<Index>(ks.back()) + (scoring_.leaves_out() ? 1 : 0)};
    const Index sites = order_.sites();
    // A fixed number of partial sums keeps memory independent of rows times candidates.
    constexpr Index kParts = 64;
    const Index grain = neighborhoods_.grain(depth);
    const double cost = neighborhoods_.nanoseconds(depth) * static_cast<double>(order_.rows()) /
                        static_cast<double>(sites * stride);
    const auto task = [&](Index begin, Index end) {
      Curves curves(std::ssize(ks));
      std::vector<Index> scored;
      for (Index site = begin; site < end; scored.clear()) {
        for (; site < end && std::ssize(scored) < grain; ++site) {
          if (first_scored(site, stride) < order_.first_row(site + 1)) scored.push_back(site);
        }
        workers_.checkpoint();
        neighborhoods_.at_sites(scored, depth, [&](Index at, const Neighborhood& found) {
          add_site(at, found, ks, stride, curves);
        });
      }
      workers_.report(std::lerp(from, to, static_cast<double>(end) / static_cast<double>(sites)));
      return curves;
    };
    return workers_.sum_ranges(sites,
                               std::max<Index>(ceil_div(sites, kParts), order_.has_ties() ? 1 : 32),
                               cost, Curves(std::ssize(ks)), task);
  }

  [[nodiscard]] Trial trial(const Curves& curves, Index i, double factor = 1) const {
    return scoring_({factor * curves.squares[i], curves.weight, curves.df[i], curves.rows});
  }

 private:
  [[nodiscard]] Index first_scored(Index site, Index stride) const {
    return ceil_div(order_.first_row(site), stride) * stride;
  }

  void add_site(Index site, const Neighborhood& found, const std::vector<double>& ks, Index stride,
                Curves& curves) const {
    const OrderedResponse& response = neighborhoods_.response();
    const bool leave_out = scoring_.leaves_out();
    for (Index row = first_scored(site, stride); row < order_.first_row(site + 1); row += stride) {
      add_row_({response.y[row] - found.level, leave_out ? 0 : response.weight(row),
                response.score_weight(row)},
               leave_out ? first_shell_without(neighborhoods_, found, site, row) : found.shells[0],
               found.shells.subspan(1), ks, curves);
    }
  }

  const Neighborhoods& neighborhoods_;
  const RowOrder& order_;
  const Scoring& scoring_;
  Workers& workers_;
  decltype(&add_row<RankWeights::uniform>) add_row_;
};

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

constexpr double kClearRise = 0.004;

/// Scores ever larger k in stages, until the score has clearly risen or has levelled off.
Selection search_by_ranks(const KScorer& scorer, const Neighborhoods& neighborhoods, double most,
                          const Scoring& scoring, Workers& workers) {
  constexpr double kStageNanoseconds = 3e8;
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
    const double affordable =
        kStageNanoseconds / neighborhoods.nanoseconds({static_cast<Index>(last)});
    const auto stride =
        static_cast<Index>(std::ceil(scoring.rows() / std::max(affordable, kFewestScoredRows)));
    const Curves curves = scorer.sums(ks, stride, progress, (1 + progress) / 2);
    progress = (1 + progress) / 2;
    // Each stage has its own subsample, so its curve is scaled to meet the one before.
    const bool joins = !values.empty();
    const double factor =
        joins && curves.squares[0] > 0 ? last_mean_square * curves.weight / curves.squares[0] : 1;
    last_mean_square = factor * curves.squares(std::ssize(ks) - 1) / curves.weight;
    for (Index i = joins ? 1 : 0; i < std::ssize(ks); ++i) {
      values.push_back(ks[i]);
      trials.push_back(scorer.trial(curves, i, factor));
      exact.push_back(stride == 1);
      best = std::min(best, scoring.level(trials.back().score));
    }
    const double level = scoring.level(trials.back().score);
    const double change = std::abs(level - scoring.level(scorer.trial(curves, 0, factor).score));
    if (last == most || level > best + kClearRise || (joins && change < kLevelledOff)) break;
  }
  Selection selection = best_of(values, trials, true, scoring, workers);
  selection.exact = std::move(exact);
  return selection;
}

/// Goes on from the best of the `small` k with a whole fit for each k.
Selection search_by_fits(const Selection& small,
                         const std::shared_ptr<const Neighborhoods>& neighborhoods, double most,
                         const Scoring& scoring, Workers& workers) {
  if (scoring.level(small.scores.back()) > scoring.level(small.best_score) + kClearRise)
    return small;
  const auto scorer = [&](bool subsample) {
    return Objective::one_at_a_time([&, subsample](double k) {
      return KnnSmoother(neighborhoods, static_cast<Index>(k), RankWeights::uniform)
          .score(scoring, subsample, workers);
    });
  };
  const Objective objective{
      .exact = scorer(false),
      .estimate = is_worth_subsampling(neighborhoods->order()) ? scorer(true) : nullptr,
      .nanoseconds = scoring.rows() * neighborhoods->nanoseconds({1, 1}),
      .concurrent = false};
  Selection selection =
      search({.low = small.best_value, .high = most, .step = 2, .whole_numbers = true}, objective,
             scoring, workers);
  add_scores(small, selection);
  return selection;
}

}  // namespace

Selection select_k(const Smoothing& k, RankWeights weights,
                   const std::shared_ptr<const Neighborhoods>& neighborhoods,
                   const Scoring& scoring, Workers& workers) {
  // With fewer rows, the score jumps enough from one k to the next to be worth a dense grid.
  constexpr double kFewestRowsForFits = 10'000;
  const KScorer scorer(weights, *neighborhoods, scoring, workers);
  if (k.is_automatic()) {
    const double most = scoring.rows() - (scoring.leaves_out() ? 1 : 0);
    const bool by_fits = weights == RankWeights::uniform && neighborhoods->sums_flat_ranks() &&
                         scoring.rows() > kFewestRowsForFits;
    const double most_ranks = std::min(most, by_fits ? kEveryKUpTo : kMostRanks);
    const Selection found = search_by_ranks(scorer, *neighborhoods, most_ranks, scoring, workers);
    return by_fits ? search_by_fits(found, neighborhoods, most, scoring, workers) : found;
  }
  std::vector<double> values = k.values();
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  const Curves curves = scorer.sums(values, 1, 0, 1);
  std::vector<Trial> trials(values.size());
  for (Index i = 0; i < std::ssize(values); ++i) trials[i] = scorer.trial(curves, i);
  return best_of(values, trials, false, scoring, workers);
}

}  // namespace planish::detail
