#pragma once

#include <cstdint>

#include "neighbors/distinct_points.hpp"

namespace planish::detail {

/// `count` centres, one a row, by Lloyd's iterations from a k-means++ start. Each is the nearest to
/// some point. `count` must not exceed the number of distinct points.
///
/// They depend on neither the order of the rows nor the platform's random distributions. Large data
/// are thinned to a few hundred points a centre.
Eigen::MatrixXd kmeans(const Eigen::MatrixXd& points, const DistinctPoints& distinct, Index count,
                       std::uint64_t seed, Workers& workers);

}  // namespace planish::detail
