#include "knn/knn_smoother.hpp"

#include "selection/site_ranges.hpp"
#include "support/lanes.hpp"

namespace planish::detail {
namespace {

/// The total weight of the last `count` ranks up to k, which weigh 1, 2, 3, ... or their squares.
double weight_of_last(RankWeights weights, double count) {
  if (weights == RankWeights::uniform) return count;
  const double linear = 0.5 * count * (count + 1);
  return weights == RankWeights::linear ? linear : linear * (2 * count + 1) * (1.0 / 3);
}

/// The mean weight of `rows` ranks in a row, the first of which has `left` ranks up to k.
double rank_weight(RankWeights weights, double left, double rows) {
  if (left <= 0 || rows == 0) return 0;
  if (rows > 1) {
    return (weight_of_last(weights, left) - weight_of_last(weights, std::max(0.0, left - rows))) /
           rows;
  }
  return weights == RankWeights::uniform ? 1 : weights == RankWeights::linear ? left : left * left;
}

/// Shells summed under their rank weights.
struct Tally {
  double weight = 0;
  double moment = 0;
  double variance = 0;
  double squares = 0;

  void add(const Shell& shell, double by_rank) {
    weight += by_rank * shell.weight;
    moment += by_rank * shell.moment;
    variance += by_rank * by_rank * shell.weight;
    squares += by_rank * by_rank * shell.squared_weight;
  }

  static Tally of(std::span<const Shell> shells, RankWeights weights, double ranks_left) {
    Tally tally;
    for (const Shell& shell : shells) {
      tally.add(shell, rank_weight(weights, ranks_left, shell.rows));
      ranks_left -= shell.rows;
    }
    return tally;
  }
};

}  // namespace

Shell first_shell_without(const Neighborhoods& neighborhoods, const Neighborhood& found, Index site,
                          Index row) {
  const OrderedResponse& response = neighborhoods.response();
  const Shell& whole = found.shells[0];
  const double site_weight = response.sites.weight[site];
  const Pooled rest = response.without(neighborhoods.order(), site, row);
  Shell shell{whole.rows - 1, rest.weight, rest.weight * (rest.y - found.level), 0};
  if (whole.rows > static_cast<double>(neighborhoods.order().rows_in(site, site + 1))) {
    shell.weight += whole.weight - site_weight;
    shell.moment += whole.moment - site_weight * (response.sites.y[site] - found.level);
  }
  return shell;
}

void KnnSmoother::evaluate(const Queries& queries, const Answers& answers, Workers& workers) const {
  const auto fit = [this](const Neighborhood& found) {
    const Tally tally = Tally::of(found.shells, weights_, static_cast<double>(k_));
    const double share = 1 / tally.weight;
    return std::array{found.level + tally.moment * share, tally.variance * share * share};
  };
  neighborhoods_->at_queries(queries, depth(k_), fit, answers, workers);
}

ErrorSums KnnSmoother::visit_rows(const Visit& visit, Workers& workers) const {
  const RowOrder& order = neighborhoods_->order();
  const OrderedResponse& response = neighborhoods_->response();
  const auto k = static_cast<double>(k_);
  const auto task = [&](Index begin, Index end) {
    RowSink sink(visit.take);
    std::vector<Index> dominant;
    const auto add_site = [&](Index site, const Neighborhood& found) {
      const Shell& first = found.shells[0];
      const Tally all = Tally::of(found.shells, weights_, k);
      const Tally beyond_first = Tally::of(found.shells.subspan(1), weights_, k - (first.rows - 1));
      order.for_rows(site, site + 1, [&](Index /*site*/, Index row) {
        Tally others = beyond_first;
        others.add(first_shell_without(*neighborhoods_, found, site, row),
                   rank_weight(weights_, k, first.rows - 1));
        sink.add({order.origin(row), response.y[row], response.score_weight(row),
                  found.level + all.moment / all.weight,
                  response.weight(row) * rank_weight(weights_, k, first.rows) / all.weight,
                  response.y[row] - found.level - others.moment / others.weight});
      });
    };
    neighborhoods_->at_sites(
        consecutive(begin, end), depth(k_ + 1), [&](Index site, const Neighborhood& found) {
          // Taking a site out of a merged shell that it outweighs would leave only rounding.
          const bool merged =
              found.shells[0].rows > static_cast<double>(order.rows_in(site, site + 1));
          if (merged &&
              response.sites.weight[site] > (1 - kLeastOthersShare) * found.shells[0].weight) {
            dominant.push_back(site);
          } else {
            add_site(site, found);
          }
        });
    for (const Index site : dominant) neighborhoods_->at_sites({&site, 1}, {k_ + 1}, add_site);
    return sink.finish();
  };
  return sum_site_ranges(order.sites(), visit.subsample, neighborhoods_->grain(depth(k_ + 1)),
                         neighborhoods_->nanoseconds(depth(k_)), workers, task);
}

ResidualSum KnnSmoother::residual_sum(Workers& workers) const {
  const RowOrder& order = neighborhoods_->order();
  const OrderedResponse& response = neighborhoods_->response();
  const auto k = static_cast<double>(k_);
  const auto task = [&](Index begin, Index end) {
    ResidualSum sum;
    neighborhoods_->at_sites(
        consecutive(begin, end), depth(k_), [&](Index site, const Neighborhood& found) {
          const Tally all = Tally::of(found.shells, weights_, k);
          const double share = 1 / all.weight;
          const double own = rank_weight(weights_, k, found.shells[0].rows) * share;
          order.for_rows(site, site + 1, [&](Index /*site*/, Index row) {
            sum += local_residual(response.y[row] - found.level - all.moment * share,
                                  response.weight(row), response.weight(row) * own,
                                  all.squares * share * share);
          });
        });
    return sum;
  };
  return workers.sum_ranges(order.sites(), neighborhoods_->grain(depth(k_)),
                            neighborhoods_->nanoseconds(depth(k_)), ResidualSum{}, task);
}

void KnnSmoother::check_derivative(int order) const {
  fail("k-NN regression is a step function and has no derivative; got order ", order,
       ". Use a local polynomial or a spline");
}

}  // namespace planish::detail
