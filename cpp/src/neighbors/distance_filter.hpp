#pragma once

#include <limits>

#include "neighbors/point_tree.hpp"

namespace planish::detail {

/// Lower bounds on the distances from a group of queries to runs of sites, in single precision at
/// twice the speed. With many predictors the tree's boxes rule out little, and these nearly all.
class DistanceFilter {
 public:
  static constexpr Index kQueries = 16;
  using PerQuery = Eigen::Array<double, kQueries, 1>;

  static bool suits(const PointTree& tree) {
    constexpr Index kFewestPredictors = 6;
    const auto fits = [](double value) { return std::abs(value) <= kLargest; };
    return tree.dimension() >= kFewestPredictors &&
           std::all_of(tree.low(0), tree.high(0) + tree.dimension(), fits);
  }

  explicit DistanceFilter(const PointTree& tree)
      : tree_(tree),
        queries_(Eigen::ArrayXXf::Zero(kQueries, tree.dimension())),
        sites_(PointTree::kPadding, tree.dimension()) {}

  void set_query(Index query, const double* point) {
    const Eigen::Map<const Eigen::RowVectorXd> row(point, tree_.dimension());
    queries_.row(query) = row.array().max(-kLargest).min(kLargest).cast<float>();
    slack_[query] = 4 * kRounding * row.norm() + 1e-15;
  }

  /// At most the squared distance from each query to the `kPadding` sites from `first` on.
  [[nodiscard]] PerQuery bounds(Index first) {
    using Floats = Eigen::Array<float, kQueries, 1>;
    const Index dimension = tree_.dimension();
    for (Index j = 0; j < dimension; ++j)
      std::copy_n(tree_.column(j) + first, PointTree::kPadding, &sites_(0, j));
    Floats least = Floats::Constant(std::numeric_limits<float>::max());
    // Several sites at once hide the wait for each sum.
    for (Index site = 0; site < PointTree::kPadding; site += kLanes) {
      std::array<Floats, kLanes> sums;
      sums.fill(Floats::Zero());
      for (Index j = 0; j < dimension; ++j) {
        const Floats x = queries_.col(j);
        PLANISH_UNROLL
        for (int k = 0; k < kLanes; ++k) sums[k] += (x - sites_(site + k, j)).square();
      }
      PLANISH_UNROLL
      for (int k = 0; k < kLanes; ++k) least = least.min(sums[k]);
    }
    const double share = 1 - kRounding * static_cast<double>(dimension + 8);
    return (least.sqrt().cast<double>() * share - slack_).max(0.0).square();
  }

 private:
  static constexpr double kRounding = std::numeric_limits<float>::epsilon();
  /// Squares up to here are finite. Clamping a query to it takes it no farther from any site.
  static constexpr double kLargest = 1e15;

  const PointTree& tree_;
  Eigen::Array<float, kQueries, Eigen::Dynamic> queries_;
  Eigen::Array<float, PointTree::kPadding, Eigen::Dynamic> sites_;
  /// What rounding the coordinates can add to each query's distances, beyond a share of them
  PerQuery slack_ = PerQuery::Zero();
};

}  // namespace planish::detail
