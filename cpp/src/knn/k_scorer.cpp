#include "knn/k_scorer.hpp"

#include "knn/knn_smoother.hpp"
#include "knn/rank_sum.hpp"

namespace planish::detail {
namespace {

/// A row, with y less the neighbourhood's `y_origin`. Its weight is zero if it is left out.
struct Target {
  double y;
  double weight;
  double score_weight;
  double count;  ///< How many rows it stands for
};

template <RankWeights Weights>
void add_target(const Target target, const Shell first, std::span<const Shell> later,
                const std::vector<double>& ks, ErrorsByK& errors) {
  RankSum<Weights> weight;
  RankSum<Weights> moment;
  RankSum<Weights> own;
  const double score_weight = target.count * target.score_weight;
  double rank = 0;
  Index next = 0;
  const auto add_rank = [&](double rank_weight, double rank_moment, double own_weight) {
    weight.advance(rank_weight);
    moment.advance(rank_moment);
    own.advance(own_weight);
    if (++rank < ks[next]) return;
    const double share = 1 / weight.total();
    const double error = target.y - moment.total() * share;
    errors.squares[next] += score_weight * error * error;
    errors.df[next++] += own.total() * share;
  };
  // Tied rows share their ranks, which is the same as each rank holding their mean.
  const auto add_shell = [&](const Shell& shell, double own_weight) {
    if (shell.rows == 1) return add_rank(shell.weight, shell.moment, own_weight);
    const double share = 1 / shell.rows;
    for (auto left = static_cast<Index>(shell.rows); left > 0 && next < std::ssize(ks); --left) {
      add_rank(shell.weight * share, shell.moment * share, own_weight * share);
    }
  };
  add_shell(first, target.count * target.weight);
  for (Index i = 0; i < std::ssize(later) && next < std::ssize(ks); ++i) add_shell(later[i], 0);
  errors.weight += score_weight;
  errors.rows += target.count;
}

/// The rows with each site's own sorted by their values, since ties keep the order of the input.
std::vector<Index> rank_tied_rows(const RowOrder& order, const OrderedResponse& response,
                                  Workers& workers) {
  std::vector<Index> rows = consecutive(0, order.rows());
  const Index rows_a_site = order.rows() / order.sites();
  workers.for_ranges(order.sites(), ceil_div(kRowGrain, rows_a_site),
                     50.0 * static_cast<double>(rows_a_site), [&](Index begin, Index end) {
                       Index comparisons = 0;
                       const auto precedes = [&](Index a, Index b) {
                         if (++comparisons % kRowGrain == 0) workers.checkpoint();
                         if (response.y[a] != response.y[b]) return response.y[a] < response.y[b];
                         return std::pair(response.weight(a), response.score_weight(a)) <
                                std::pair(response.weight(b), response.score_weight(b));
                       };
                       for (Index site = begin; site < end; ++site)
                         std::sort(rows.begin() + order.first_row(site),
                                   rows.begin() + order.first_row(site + 1), precedes);
                     });
  return rows;
}

}  // namespace

void KScorer::add_row(Index site, Index row, double count, const Neighborhood& found,
                      const std::vector<double>& ks, ErrorsByK& errors) const {
  const OrderedResponse& response = neighborhoods_.response();
  const auto add = weights_ == RankWeights::uniform  ? add_target<RankWeights::uniform>
                   : weights_ == RankWeights::linear ? add_target<RankWeights::linear>
                                                     : add_target<RankWeights::quadratic>;
  const bool leave_out = scoring_.leaves_out();
  add({response.y[row] - found.y_origin, leave_out ? 0 : response.weight(row),
       response.score_weight(row), count},
      leave_out ? first_shell_without(neighborhoods_, found, site, row) : found.shells[0],
      found.shells.subspan(1), ks, errors);
}

std::vector<Index> KScorer::add_single_rows(const RankMeans& means, const std::vector<Index>& sites,
                                            const std::function<double(Index)>& count_of,
                                            const std::vector<double>& ks,
                                            ErrorsByK& errors) const {
  const OrderedResponse& response = neighborhoods_.response();
  std::vector<Index> with_ties;
  RankMeans::Table fits(std::ssize(ks), RankMeans::kAbreast);
  double rows = 0;
  for (Index first = 0; first < std::ssize(sites); first += RankMeans::kAbreast) {
    const auto some =
        std::span(sites).subspan(first, std::min(RankMeans::kAbreast, std::ssize(sites) - first));
    means.at_sites(weights_, ks, some, scoring_.leaves_out(), fits);
    for (Index j = 0; j < std::ssize(some); ++j) {
      if (std::isnan(fits(0, j))) {
        with_ties.push_back(some[j]);
        continue;
      }
      const double count = count_of(some[j]);
      const double score_weight = count * response.score_weight(some[j]);
      errors.squares += score_weight * fits.col(j).square();
      errors.weight += score_weight;
      rows += count;
    }
  }
  errors.rows += rows;
  for (Index i = 0; !scoring_.leaves_out() && i < std::ssize(ks); ++i)
    errors.df[i] +=
        rows * (1 - weight_of_last(weights_, ks[i] - 1) / weight_of_last(weights_, ks[i]));
  return with_ties;
}

ErrorsByK KScorer::sums(const std::vector<double>& ks, Index stride, double from, double to) const {
  const OrderedResponse& response = neighborhoods_.response();
  const auto rank = [&] { return rank_tied_rows(order_, response, workers_); };
  const Index* ranked = stride > 1 && order_.has_ties() ? ranked_rows_.get(rank).data() : nullptr;
  const auto row_of = [ranked](Index item) { return ranked ? ranked[item] : item; };
  const Subsample picks(order_.rows(), stride,
                        [&](Index item) { return response.score_weight(row_of(item)); });

  const Depth depth{static_cast<Index>(ks.back()) + (scoring_.leaves_out() ? 1 : 0)};
  const Index grain = neighborhoods_.grain(depth);
  const auto first_pick = [&](Index site) { return picks.picks_before(order_.first_row(site)); };
  const RankMeans* means = neighborhoods_.rank_means(workers_);
  std::atomic<Index> done = 0;
  const auto task = [&](Index begin, Index end) {
    ErrorsByK errors(std::ssize(ks));
    for (Index first = begin; first < end; first += grain) {
      const Index last = std::min(end, first + grain);
      std::vector<Index> sites;
      for (Index i = first; i < last; i = first_pick(sites.back() + 1))
        sites.push_back(order_.site_of(picks[i].item));
      workers_.checkpoint();
      if (means) {
        const auto count_of = [&](Index site) { return picks[first_pick(site)].count; };
        sites = add_single_rows(*means, sites, count_of, ks, errors);
        if (sites.empty()) continue;
      }
      neighborhoods_.at_sites(sites, depth, [&](Index site, const Neighborhood& found) {
        const Index stop = std::min(last, first_pick(site + 1));
        for (Index i = std::max(first, first_pick(site)); i < stop; ++i)
          add_row(site, row_of(picks[i].item), picks[i].count, found, ks, errors);
      });
    }
    workers_.report(std::lerp(
        from, to, static_cast<double>(done += end - begin) / static_cast<double>(picks.size())));
    return errors;
  };
  // A fixed number of partial sums keeps memory independent of rows times candidates.
  constexpr Index kParts = 64;
  return workers_.sum_ranges(picks.size(), std::max<Index>(ceil_div(picks.size(), kParts), 32),
                             neighborhoods_.nanoseconds(depth), ErrorsByK(std::ssize(ks)), task);
}

}  // namespace planish::detail
