#include "knn/k_scorer.hpp"

#include "knn/knn_smoother.hpp"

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

}  // namespace

void KScorer::add_site(Index site, const Neighborhood& found, const std::vector<double>& ks,
                       Index stride, Curves& curves) const {
  const OrderedResponse& response = neighborhoods_.response();
  const auto add = weights_ == RankWeights::uniform  ? add_row<RankWeights::uniform>
                   : weights_ == RankWeights::linear ? add_row<RankWeights::linear>
                                                     : add_row<RankWeights::quadratic>;
  const bool leave_out = scoring_.leaves_out();
  for (Index row = first_scored(site, stride); row < order_.first_row(site + 1); row += stride) {
    add({response.y[row] - found.level, leave_out ? 0 : response.weight(row),
         response.score_weight(row)},
        leave_out ? first_shell_without(neighborhoods_, found, site, row) : found.shells[0],
        found.shells.subspan(1), ks, curves);
  }
}

Curves KScorer::sums(const std::vector<double>& ks, Index stride, double from, double to) const {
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

}  // namespace planish::detail
