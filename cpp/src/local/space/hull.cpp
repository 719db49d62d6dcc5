#include "local/space/hull.hpp"

#include <Eigen/Cholesky>

// Wolfe's (1976) nearest point of a polytope. A few sites span a simplex. The site that lies
// farthest toward the query, as seen from the simplex's nearest point, joins it, and sites that
// lose their weight leave.

namespace planish::detail {
namespace {

/// Finds the site with the least projection on a direction.
struct LowestSite {
  const PointTree& tree;
  const Eigen::VectorXd& direction;
  Index site = 0;
  double height = HUGE_VAL;

  [[nodiscard]] double floor_of(Index node) const {
    double sum = 0;
    for (Index j = 0; j < direction.size(); ++j)
      sum += direction[j] * (direction[j] > 0 ? tree.low(node) : tree.high(node))[j];
    return sum;
  }

  void search(Index node) {
    if (floor_of(node) >= height) return;
    const auto [begin, end, left] = tree.node(node);
    if (left != 0) {
      const bool left_first = floor_of(left) <= floor_of(left + 1);
      search(left_first ? left : left + 1);
      return search(left_first ? left + 1 : left);
    }
    for (Index i = begin; i < end; ++i) {
      double own = 0;
      for (Index j = 0; j < direction.size(); ++j) own += direction[j] * tree.column(j)[i];
      if (own >= height) continue;
      site = i;
      height = own;
    }
  }
};

/// Moves the weights to the simplex's nearest point to the origin, and drops the corners without
/// any.
void settle(Eigen::MatrixXd& corners, Eigen::VectorXd& weights) {
  for (;;) {
    const Index count = corners.cols();
    Eigen::MatrixXd gram = corners.transpose().lazyProduct(corners);
    gram.array() += gram.diagonal().minCoeff();
    Eigen::VectorXd in_plane = gram.ldlt().solve(Eigen::VectorXd::Ones(count));
    in_plane /= in_plane.sum();
    double step = 1;
    Index leaving = -1;
    for (Index i = 0; i < count; ++i) {
      if (in_plane[i] >= 0 || !(weights[i] / (weights[i] - in_plane[i]) < step)) continue;
      step = weights[i] / (weights[i] - in_plane[i]);
      leaving = i;
    }
    weights += step * (in_plane - weights);
    if (leaving < 0) return;
    corners.col(leaving) = corners.col(count - 1);
    weights[leaving] = weights[count - 1];
    corners.conservativeResize(Eigen::NoChange, count - 1);
    weights.conservativeResize(count - 1);
  }
}

}  // namespace

double distance_to_hull(const PointTree& tree, const double* point, double limit) {
  const double tolerance = 1e-9 * limit;
  const Eigen::Map<const Eigen::VectorXd> query(point, tree.dimension());
  const auto from_query = [&](Index site) {
    Eigen::VectorXd position(query.size());
    tree.copy_site(site, position.data());
    return (position - query).eval();
  };
  Eigen::MatrixXd corners = from_query(tree.site_near(point));
  Eigen::VectorXd weights = Eigen::VectorXd::Ones(1);
  // Each round comes closer, until rounding is all that is left.
  double distance = HUGE_VAL;
  for (Eigen::VectorXd nearest = corners; nearest.norm() < distance;
       nearest = corners.lazyProduct(weights)) {
    distance = nearest.norm();
    if (distance <= tolerance) return 0;
    LowestSite lowest{tree, nearest};
    lowest.search(0);
    const Eigen::VectorXd corner = from_query(lowest.site);
    const double at_least = corner.dot(nearest) / distance;
    if (at_least >= std::min(limit, distance - tolerance)) break;
    corners.conservativeResize(Eigen::NoChange, corners.cols() + 1);
    corners.rightCols<1>() = corner;
    weights.conservativeResize(weights.size() + 1);
    weights[weights.size() - 1] = 0;
    settle(corners, weights);
  }
  return std::min(distance, limit);
}

}  // namespace planish::detail
