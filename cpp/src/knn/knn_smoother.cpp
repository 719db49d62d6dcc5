#include "knn/knn_smoother.hpp"

#include "knn/rank_sum.hpp"
#include "selection/site_ranges.hpp"
#include "support/lanes.hpp"

namespace planish::detail {
namespace {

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
  Shell shell{whole.rows - 1, rest.weight, rest.weight * (rest.y - found.y_origin), 0};
  if (whole.rows > static_cast<double>(neighborhoods.order().rows_in(site, site + 1))) {
    shell.weight += whole.weight - site_weight;
    shell.moment += whole.moment - site_weight * (response.sites.y[site] - found.y_origin);
  }
  return shell;
}

void KnnSmoother::evaluate(const Queries& queries, const Outputs& outputs, Workers& workers) const {
  const auto fit = [this](const Neighborhood& found) {
    const Tally tally = Tally::of(found.shells, weights_, static_cast<double>(k_));
    const double share = 1 / tally.weight;
    return std::array{found.y_origin + tally.moment * share, tally.variance * share * share};
  };
  neighborhoods_->at_queries(queries, depth(k_), fit, outputs, workers);
}

ErrorSums KnnSmoother::visit_rows(const Visit& visit, Workers& workers) const {
  const RowOrder& order = neighborhoods_->order();
  const OrderedResponse& response = neighborhoods_->response();
  const auto k = static_cast<double>(k_);
  const Depth needed = depth(visit.leave_out ? k_ + 1 : k_);
  const auto task = [&](Index begin, Index end) {
    RowSink sink(visit);
    std::vector<Index> dominant;
    const auto add_site = [&](Index site, const Neighborhood& found) {
      const Shell& first = found.shells[0];
      const Tally all = Tally::of(found.shells, weights_, k);
      const Tally beyond_first =
          visit.leave_out ? Tally::of(found.shells.subspan(1), weights_, k - (first.rows - 1))
                          : Tally{};
      const auto without = [&](Index row) {
        Tally others = beyond_first;
        others.add(first_shell_without(*neighborhoods_, found, site, row),
                   rank_weight(weights_, k, first.rows - 1));
        return others.moment / others.weight;
      };
      const double share = 1 / all.weight;
      order.for_rows(site, site + 1, [&](Index /*site*/, Index row) {
        const double y = response.y[row];
        sink.add({.input_row = order.input_row(row),
                  .y = y,
                  .score_weight = response.score_weight(row),
                  .fitted = found.y_origin + all.moment * share,
                  .leverage = response.weight(row) * rank_weight(weights_, k, first.rows) * share,
                  .loo_residual = visit.leave_out ? y - found.y_origin - without(row) : 0,
                  .noise_weight = response.weight(row),
                  .squared_row = all.squares * share * share});
      });
    };
    const auto add_or_defer = [&](Index site, const Neighborhood& found) {
      // Taking a site out of a merged shell that it outweighs would leave only rounding.
      const Shell& first = found.shells[0];
      if (visit.leave_out && first.rows > static_cast<double>(order.rows_in(site, site + 1)) &&
          response.sites.weight[site] > (1 - kLeastOthersShare) * first.weight) {
        dominant.push_back(site);
      } else {
        add_site(site, found);
      }
    };
    neighborhoods_->at_sites(consecutive(begin, end), needed, add_or_defer);
    for (const Index site : dominant) neighborhoods_->at_sites({&site, 1}, {k_ + 1}, add_site);
    return sink.finish();
  };
  return sum_site_ranges(order.sites(), visit.subsample, neighborhoods_->grain(needed),
                         neighborhoods_->nanoseconds(depth(k_)), workers, task);
}

void KnnSmoother::check_derivative(int order) const {
  fail("k-NN regression is a step function and has no derivative; got order ", order,
       ". Use a local polynomial or a spline");
}

}  // namespace planish::detail
