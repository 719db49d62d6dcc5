#pragma once

#include <functional>
#include <numeric>
#include <span>

#include "knn/rank_means.hpp"
#include "neighbors/sites.hpp"
#include "planish/knn_regression.hpp"
#include "support/lanes.hpp"
#include "support/smoother.hpp"

namespace planish::detail {

/// The rows at one distance from a query.
struct Shell {
  double rows;
  double weight;
  double moment;  ///< The weighted sum of y less the neighbourhood's `y_origin`
  double squared_weight;

  void operator+=(const Shell& other) {
    rows += other.rows;
    weight += other.weight;
    moment += other.moment;
    squared_weight += other.squared_weight;
  }
};

/// A query's shells, nearest first.
struct Neighborhood {
  std::span<const Shell> shells;
  double y_origin;
};

struct Depth {
  /// The shells hold at least this many rows, if there are that many.
  Index rows;
  /// The shells that end before this rank may come as one, since their ranks weigh the same.
  Index flat_ranks = 0;
  /// The weights of the ranks, which lets a query skip the shells.
  RankWeights weights = RankWeights::uniform;
};

/// Finds nearest neighbours, with any number of predictors.
class Neighborhoods {
 public:
  using SiteVisit = std::function<void(Index site, const Neighborhood&)>;
  /// Gives the value and the variance.
  using QueryVisit = std::function<std::array<double, 2>(const Neighborhood&)>;

  Neighborhoods() = default;
  Neighborhoods(const Neighborhoods&) = delete;
  Neighborhoods& operator=(const Neighborhoods&) = delete;
  virtual ~Neighborhoods() = default;

  [[nodiscard]] virtual const RowOrder& order() const = 0;
  [[nodiscard]] virtual const OrderedResponse& response() const = 0;
  /// Whether flat ranks do come as one shell, at a cost that does not grow with their number.
  [[nodiscard]] virtual bool sums_flat_ranks() const { return false; }
  /// Null unless the rows suit it.
  [[nodiscard]] virtual const RankMeans* rank_means(Workers& /*workers*/) const { return nullptr; }
  /// Rough cost of one query.
  [[nodiscard]] virtual double nanoseconds(const Depth& depth) const = 0;

  /// The work of ranking k neighbours of a query, in steps from one site of an axis to the next.
  /// It sets the size of a search's subsample, and so must not follow any estimate of time.
  [[nodiscard]] virtual double steps_to_rank(double k) const = 0;

  /// At most `grain(depth)` ascending sites. A site's own rows are in its first shell.
  virtual void at_sites(std::span<const Index> sites, const Depth& depth,
                        const SiteVisit& visit) const = 0;
  virtual void at_queries(const Queries& queries, const Depth& depth, const QueryVisit& visit,
                          const Outputs& outputs, Workers& workers) const = 0;

  /// Queries per task, few enough that a task ends soon.
  [[nodiscard]] virtual Index grain(const Depth& depth) const = 0;
};

inline std::vector<Index> consecutive(Index begin, Index end) {
  std::vector<Index> sites(end - begin);
  std::iota(sites.begin(), sites.end(), begin);
  return sites;
}

/// The shell of one site.
class SiteShells {
 public:
  SiteShells(const RowOrder& order, const OrderedResponse& response)
      : order_(order), sites_(response.sites) {
    if (order.has_ties()) squared_weights_ = squared_site_weights(order, response.weights.data());
  }

  [[nodiscard]] PLANISH_INLINE Shell operator()(Index site, double y_origin) const {
    const double weight = sites_.weight[site];
    return {static_cast<double>(order_.rows_in(site, site + 1)), weight,
            weight * (sites_.y[site] - y_origin),
            order_.has_ties() ? squared_weights_[site] : weight * weight};
  }

 private:
  const RowOrder& order_;
  const Sites& sites_;
  Buffer<double> squared_weights_;
};

inline void store_output(const RowOrder& queries, Index site, const std::array<double, 2>& output,
                         const Outputs& outputs) {
  queries.scatter(site, site + 1, output.data(), outputs.value);
  if (outputs.variance) queries.scatter(site, site + 1, &output[1], outputs.variance);
}

}  // namespace planish::detail
