#include "neighbors/ball_search.hpp"

#include "support/median.hpp"

namespace planish::detail {

/// The far corner of a small node near the point that holds k rows.
double BallSearch::squared_bound(const double* point, Index k) const {
  Index node = 0;
  while (tree_.node(node).left != 0) {
    const Index nearer = tree_.nearer_child(node, point);
    if (tree_.rows_in(tree_.node(nearer).begin, tree_.node(nearer).end) < k) break;
    node = nearer;
  }
  return tree_.squared_range(node, point).second;
}

/// Counts the rows nearer than `inner` and lists those from there to `outer`, both squared.
void BallSearch::collect_ring(Index node, const double* point, double inner, double outer) {
  const auto [begin, end, left] = tree_.node(node);
  const auto [nearest, farthest] = tree_.squared_range(node, point);
  if (nearest > outer) return;
  if (farthest < inner) {
    rows_inside_ += tree_.rows_in(begin, end);
    return;
  }
  if (left != 0 && end - begin > PointTree::kLargestLeaf) {
    collect_ring(left, point, inner, outer);
    return collect_ring(left + 1, point, inner, outer);
  }
  std::array<double, PointTree::kLargestLeaf + PointTree::kPadding> distances;
  tree_.squared_distances(begin, end, point, distances.data());
  if (has_many_ties()) {
    for (Index site = begin; site < end; ++site) {
      const double distance = distances[site - begin];
      if (distance < inner) {
        rows_inside_ += tree_.rows_in(site, site + 1);
      } else if (distance <= outer) {
        tied_ring_.emplace_back(distance, tree_.rows_in(site, site + 1));
      }
    }
    return;
  }
  const Index rows = tree_.rows_in(begin, end);
  if (std::ssize(ring_) < ring_size_ + rows) ring_.resize(2 * (ring_size_ + rows));
  const double* of_rows = distances.data();
  if (rows > end - begin) {
    of_rows = &ring_[ring_size_];
    const Index shift = ring_size_ - tree_.first_row(begin);
    tree_.for_rows(begin, end,
                   [&](Index site, Index row) { ring_[shift + row] = distances[site - begin]; });
  }
  const auto [below, kept] = keep_between(of_rows, rows, inner, outer, &ring_[ring_size_]);
  rows_inside_ += below;
  ring_size_ += kept;
}

/// From a sample in the tree's order, which spreads more evenly than a random one.
std::pair<double, double> BallSearch::likely_ring(const double* point, Index k) const {
  const auto count = static_cast<Index>(2 * std::sqrt(static_cast<double>(tree_.sites())));
  const Index step = tree_.sites() / count;
  Eigen::ArrayXd sample = Eigen::ArrayXd::Zero(tree_.sites() / step);
  for (Index j = 0; j < tree_.dimension(); ++j) {
    const Eigen::Map<const Eigen::ArrayXd> column(tree_.column(j), tree_.sites());
    sample += (column(Eigen::seqN(step / 2, sample.size(), step)) - point[j]).square();
  }
  const Index rank = k * sample.size() / tree_.rows();
  const auto margin = static_cast<Index>(0.6 * std::sqrt(static_cast<double>(count)));
  return {rank < margin ? 0 : order_statistic(sample.data(), sample.size(), rank - margin),
          rank + margin < sample.size()
              ? order_statistic(sample.data(), sample.size(), rank + margin)
              : std::numeric_limits<double>::infinity()};
}

/// The squared distance of the k-th nearest row, if it is from `inner` to `outer`.
std::optional<double> BallSearch::find_in_ring(const double* point, Index k, double inner,
                                               double outer) {
  if (inner > outer) return std::nullopt;
  rows_inside_ = ring_size_ = 0;
  tied_ring_.clear();
  collect_ring(0, point, inner, outer + 1e-300);
  Index rank = k - 1 - rows_inside_;
  if (rank < 0) return std::nullopt;
  if (rank < ring_size_) return order_statistic(ring_.data(), ring_size_, rank);
  std::ranges::sort(tied_ring_);
  for (const auto& [squared, rows] : tied_ring_) {
    if (rank < rows) return squared;
    rank -= rows;
  }
  return std::nullopt;
}

double BallSearch::radius(const double* point, Index k) {
  constexpr Index kFewestForSample = 4000;
  const Index dimension = tree_.dimension();
  double inner = 0;
  double outer = squared_bound(point, k);
  if (k == last_k_) {
    // The radius changes by no more than the point has moved.
    double moved = 0;
    for (Index j = 0; j < dimension; ++j) moved += square(point[j] - last_point_[j]);
    const double slack = std::sqrt(moved) * (1 + 1e-12) + 1e-12 * last_radius_ + 1e-150;
    inner = square(std::max(0.0, last_radius_ - slack));
    outer = std::min(outer, square(last_radius_ + slack));
  }
  std::optional<double> squared;
  if (k >= kFewestForSample && !has_many_ties() && outer > 1.25 * inner) {
    const auto [low, high] = likely_ring(point, k);
    squared = find_in_ring(point, k, std::max(inner, low), std::min(outer, high));
  }
  if (!squared) squared = find_in_ring(point, k, inner, outer);
  last_point_.assign(point, point + dimension);
  last_k_ = k;
  return last_radius_ = std::sqrt(squared.value());
}

void BallSearch::collect_runs(Index node, const double* point, double squared_radius) {
  const auto [begin, end, left] = tree_.node(node);
  const auto [nearest, farthest] = tree_.squared_range(node, point);
  if (nearest > squared_radius) return;
  if (left != 0 && farthest > squared_radius) {
    collect_runs(left, point, squared_radius);
    collect_runs(left + 1, point, squared_radius);
  } else if (!runs_.empty() && runs_.back().end == begin) {
    runs_.back().end = end;
  } else {
    runs_.push_back({begin, end});
  }
}

auto BallSearch::runs(const double* point, double radius) -> std::span<const Run> {
  runs_.clear();
  collect_runs(0, point, square(radius));
  return runs_;
}

double typical_spacing(const PointTree& tree) {
  if (tree.sites() == 1) return 1;
  BallSearch search(tree);
  std::vector<double> point(tree.dimension());
  std::vector<double> distances;
  for (Index site = 0; site < tree.sites(); site += ceil_div(tree.sites(), 256)) {
    tree.copy_site(site, point.data());
    distances.push_back(search.radius(point.data(), tree.rows_in(site, site + 1) + 1));
  }
  return std::max(
      1e-30, order_statistic(distances.data(), std::ssize(distances), std::ssize(distances) / 2));
}

}  // namespace planish::detail
