#include "neighbors/nearest_search.hpp"

#include <cmath>

namespace planish::detail {

NearestSearch::NearestSearch(const PointTree& tree, const Scaling& scaling, Index rows_wanted,
                             bool needs_order)
    : tree_(tree),
      scaling_(scaling),
      wanted_(std::min(rows_wanted, tree.rows())),
      needs_order_(needs_order || tree.has_ties()),
      guess_(HUGE_VAL),
      points_(kGroup * tree.dimension()),
      columns_(tree.dimension()) {
  if (DistanceFilter::suits(tree)) filter_.emplace(tree);
}

auto NearestSearch::box_distances(Index node) const -> PerQuery {
  std::array<Lanes, kGroup / kLanes> sums;
  sums.fill(0.0);
  for (Index j = 0; j < tree_.dimension(); ++j) {
    const Lanes low = tree_.low(node)[j];
    const Lanes high = tree_.high(node)[j];
    PLANISH_UNROLL
    for (std::size_t v = 0; v < sums.size(); ++v) {
      const Lanes x = Lanes::load(&columns_[j][v * kLanes]);
      sums[v] += square(x - min(max(x, low), high));
    }
  }
  PerQuery distances;
  PLANISH_UNROLL
  for (std::size_t v = 0; v < sums.size(); ++v) sums[v].store(&distances[v * kLanes]);
  return distances;
}

void NearestSearch::visit(Index node, const PerQuery& distances) {
  unsigned reaching = 0;
  PLANISH_UNROLL
  for (unsigned first = 0; first < kGroup; first += kLanes)
    reaching |= bits_of(Lanes::load(&distances[first]) <= Lanes::load(&limits_[first])) << first;
  if (reaching == 0) return;
  const auto [begin, end, left] = tree_.node(node);
  if (left == 0) return scan_leaf(begin, end, reaching);
  const std::array children{box_distances(left), box_distances(left + 1)};
  // One from the middle of the group, if any of its second half reaches the node
  const unsigned second_half = reaching >> (kGroup / 2U) << (kGroup / 2U);
  const int leader = std::countr_zero(second_half != 0 ? second_half : reaching);
  const int nearer = children[0][leader] <= children[1][leader] ? 0 : 1;
  visit(left + nearer, children[nearer]);
  visit(left + 1 - nearer, children[1 - nearer]);
}

void NearestSearch::scan_leaf(Index begin, Index end, unsigned queries) {
  const auto for_each_query = [queries](const auto& task) {
    for (unsigned left = queries; left != 0; left &= left - 1) task(std::countr_zero(left));
  };
  if (!filter_ || std::popcount(queries) < kGroup / 2)
    return for_each_query([&](int query) { scan(begin, end, query); });
  for (Index first = begin; first < end; first += PointTree::kPadding) {
    const DistanceFilter::PerQuery bounds = filter_->bounds(first);
    if ((bounds > Eigen::Map<DistanceFilter::PerQuery>(limits_.data())).all()) continue;
    for_each_query([&](int query) {
      if (bounds[query] <= limits_[query])
        scan(first, std::min(end, first + PointTree::kPadding), query);
    });
  }
}

void NearestSearch::scan(Index begin, Index end, Index query) {
  std::array<double, PointTree::kLargestLeaf + PointTree::kPadding> distances;
  tree_.squared_distances(begin, end, point(query), distances.data());
  Candidates& list = lists_[query];
  list.add_within(limits_[query], begin, end, distances.data());
  if (list.size() < crowded_at_[query]) return;
  tighten(query);
  crowded_at_[query] = std::max(crowded_at_[query], 2 * list.size());
}

/// The squared distance up to which a site ties with one at this one.
double NearestSearch::past_ties(Index query, double squared_distance) const {
  const double distance = std::sqrt(squared_distance);
  return square(distance + scaling_.tolerance(scaling_.size_of(point(query)), distance)) *
         (1 + 1e-13);
}

/// Keeps just the wanted rows and gives their limit, unless another may tie with the last of them.
std::optional<double> NearestSearch::cut_unsorted(Index query) {
  Candidates& list = lists_[query];
  const std::optional<double> last = list.quick_cut(wanted_);
  if (!last) return std::nullopt;
  const double limit = past_ties(query, *last);
  if (list.count_within(limit) > wanted_) return std::nullopt;
  list.keep_within(limit);
  return limit;
}

/// Keeps the wanted rows and their ties and gives their limit, unless the list has too few.
std::optional<double> NearestSearch::cut_sorted(Index query) {
  Candidates& list = lists_[query];
  list.sort();
  Index kept = 0;
  for (Index rows = 0; rows < wanted_; ++kept) {
    if (kept == list.size()) return std::nullopt;
    rows += tree_.rows_in(list.site(kept), list.site(kept) + 1);
  }
  const double limit = past_ties(query, list.squared_distance(kept - 1));
  while (kept < list.size() && list.squared_distance(kept) <= limit) ++kept;
  list.keep_first(kept);
  return limit;
}

/// Drops all but the wanted rows and their ties. Returns false if those may not all be in the list.
bool NearestSearch::tighten(Index query) {
  if (!tree_.has_ties() && lists_[query].size() < wanted_) return false;
  std::optional<double> limit = needs_order_ ? std::nullopt : cut_unsorted(query);
  if (!limit) limit = cut_sorted(query);
  if (!limit || *limit > limits_[query]) return false;
  limits_[query] = *limit;
  return true;
}

void NearestSearch::search(const PointTree& queries, std::span<const Index> sites) {
  const Index count = std::ssize(sites);
  limits_.fill(-1);
  for (Index query = 0; query < count; ++query) {
    queries.copy_site(sites[query], &points_[query * tree_.dimension()]);
    for (Index j = 0; j < tree_.dimension(); ++j) columns_[j][query] = point(query)[j];
    if (filter_) filter_->set_query(query, point(query));
    limits_[query] = guess_;
    lists_[query].keep_first(0);
  }
  // The group before gives a radius that mostly suffices. The others try a wider one, then any.
  double widest = 0;
  for (int attempt = 0; *std::ranges::max_element(limits_) >= 0; ++attempt) {
    crowded_at_.fill(3 * wanted_ + 16);
    const PerQuery tried = limits_;
    visit(0, box_distances(0));
    for (Index query = 0; query < count; ++query) {
      if (tried[query] < 0) continue;
      if (tighten(query)) {
        widest = std::max(widest, limits_[query]);
        limits_[query] = -1;
      } else {
        limits_[query] = attempt == 0
                             ? tried[query] * (1 + 3.0 / static_cast<double>(tree_.dimension()))
                             : HUGE_VAL;
        lists_[query].keep_first(0);
      }
    }
  }
  guess_ = widest * 1.05;
}

}  // namespace planish::detail
