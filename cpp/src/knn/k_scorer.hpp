#pragma once

#include "knn/neighborhoods.hpp"
#include "planish/rank_weights.hpp"
#include "selection/criteria.hpp"
#include "selection/subsample.hpp"
#include "support/lazy.hpp"

namespace planish::detail {

/// Sums of errors for each wanted k.
struct ErrorsByK {
  Eigen::ArrayXd squares;
  Eigen::ArrayXd df;
  double weight = 0;
  double rows = 0;

  explicit ErrorsByK(Index size = 0) : squares(Eigen::ArrayXd::Zero(size)), df(squares) {}
  void operator+=(const ErrorsByK& other) {
    squares += other.squares;
    df += other.df;
    weight += other.weight;
    rows += other.rows;
  }
};

/// Scores many k from one search for the neighbours of the largest.
class KScorer {
 public:
  KScorer(RankWeights weights, const Neighborhoods& neighborhoods, const Scoring& scoring,
          Workers& workers)
      : weights_(weights),
        neighborhoods_(neighborhoods),
        order_(neighborhoods.order()),
        scoring_(scoring),
        workers_(workers) {}

  /// Sums for ascending ks from one in `stride` rows, reported as progress from `from` to `to`.
  [[nodiscard]] ErrorsByK sums(const std::vector<double>& ks, Index stride, double from,
                               double to) const;

  [[nodiscard]] Trial trial(const ErrorsByK& errors, Index i, double factor = 1) const {
    return scoring_({factor * errors.squares[i], errors.weight, errors.df[i], errors.rows});
  }

 private:
  void add_row(Index site, Index row, double count, const Neighborhood& found,
               const std::vector<double>& ks, ErrorsByK& errors) const;
  /// Adds sites of one row each, which stands for `count_of(site)`. Returns those whose distances
  /// tie, which it leaves out.
  std::vector<Index> add_single_rows(const RankMeans& means, const std::vector<Index>& sites,
                                     const std::function<double(Index)>& count_of,
                                     const std::vector<double>& ks, ErrorsByK& errors) const;

  RankWeights weights_;
  const Neighborhoods& neighborhoods_;
  const RowOrder& order_;
  const Scoring& scoring_;
  Workers& workers_;
  Lazy<std::vector<Index>> ranked_rows_;
};

}  // namespace planish::detail
