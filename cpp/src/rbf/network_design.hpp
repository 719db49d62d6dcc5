#pragma once

#include <map>
#include <mutex>

#include "neighbors/distinct_points.hpp"
#include "neighbors/kmeans.hpp"
#include "neighbors/scaling.hpp"

namespace planish::detail {

/// The predictors of a network: scaled, with equal rows grouped, and the centres placed among them.
class NetworkDesign {
 public:
  NetworkDesign(const MatrixView& x, bool scale, Workers& workers)
      : scaling(x, scale, workers), points(scaling.apply(x, workers)), distinct(points, workers) {}

  /// The k-means centres, one a row.
  [[nodiscard]] Eigen::MatrixXd centres(Index count, std::uint64_t seed, Workers& workers) const {
    std::unique_lock lock(mutex_);
    if (const auto known = centres_.find({count, seed}); known != centres_.end())
      return known->second;
    // No lock is held while computing, for the reason given at `Lazy`.
    lock.unlock();
    Eigen::MatrixXd found = kmeans(points, distinct, count, seed, workers);
    lock.lock();
    return centres_[{count, seed}] = std::move(found);
  }

  Scaling scaling;
  Eigen::MatrixXd points;
  DistinctPoints distinct;

 private:
  mutable std::mutex mutex_;
  mutable std::map<std::pair<Index, std::uint64_t>, Eigen::MatrixXd> centres_;
};

}  // namespace planish::detail
