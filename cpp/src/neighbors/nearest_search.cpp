#include "neighbors/nearest_search.hpp"

#include <limits>

#include "support/sort.hpp"

namespace planish::detail {
namespace {

constexpr double kAnywhere = std::numeric_limits<double>::infinity();

}  // namespace

NearestSearch::NearestSearch(const PointTree& tree, const Scaling& scaling, Index rows_wanted)
    : tree_(tree),
      scaling_(scaling),
      wanted_(std::min(rows_wanted, tree.rows())),
      guess_(kAnywhere),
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
  std::array<int, kGroup> reaching;
  int count = 0;
  PLANISH_UNROLL
  for (int query = 0; query < kGroup; ++query) {
    reaching[count] = query;
    count += static_cast<int>(distances[query] <= limits_[query]);
  }
  if (count == 0) return;
  const auto [begin, end, left] = tree_.node(node);
  if (left == 0) return scan_leaf(begin, end, std::span(reaching).first(count));
  const std::array children{box_distances(left), box_distances(left + 1)};
  const int leader = reaching[count / 2];
  const int nearer = children[0][leader] <= children[1][leader] ? 0 : 1;
  visit(left + nearer, children[nearer]);
  visit(left + 1 - nearer, children[1 - nearer]);
}

void NearestSearch::scan_leaf(Index begin, Index end, std::span<const int> queries) {
  if (!filter_ || std::ssize(queries) < kGroup / 2) {
    for (const int query : queries) scan(begin, end, query);
    return;
  }
  for (Index first = begin; first < end; first += PointTree::kPadding) {
    const DistanceFilter::PerQuery bounds = filter_->bounds(first);
    if ((bounds > Eigen::Map<DistanceFilter::PerQuery>(limits_.data())).all()) continue;
    for (const int query : queries) {
      if (bounds[query] <= limits_[query])
        scan(first, std::min(end, first + PointTree::kPadding), query);
    }
  }
}

void NearestSearch::scan(Index begin, Index end, Index query) {
  std::array<double, PointTree::kLargestLeaf + PointTree::kPadding> distances;
  tree_.squared_distances(begin, end, point(query), distances.data());
  const double limit = limits_[query];
  Index size = sizes_[query];
  std::vector<Found>& list = lists_[query];
  if (std::ssize(list) <= size + end - begin) list.resize(2 * (size + end - begin));
  Found* found = list.data();
  for (Index first = 0; first < end - begin; first += PointTree::kPadding) {
    Lanes least = Lanes::load(&distances[first]);
    PLANISH_UNROLL
    for (Index k = kLanes; k < PointTree::kPadding; k += kLanes)
      least = min(least, Lanes::load(&distances[first + k]));
    if (!any(least <= limit)) continue;
    for (Index i = first, last = std::min(end - begin, first + PointTree::kPadding); i < last;
         ++i) {
      found[size] = {distances[i], begin + i};
      size += static_cast<Index>(distances[i] <= limit);
    }
  }
  sizes_[query] = size;
  if (size < crowded_at_[query]) return;
  tighten(query);
  crowded_at_[query] = std::max(crowded_at_[query], 2 * sizes_[query]);
}

void NearestSearch::sort(Index query) {
  constexpr Index kMostCounted = 96;
  const Index size = sizes_[query];
  Found* list = lists_[query].data();
  if (size > kMostCounted) {
    Buffer<double> keys(size);
    Buffer<Index> sites(size);
    for (Index i = 0; i < size; ++i) {
      keys[i] = list[i].squared_distance;
      sites[i] = list[i].site;
    }
    const Sorted sorted = sort_values(keys.data(), size);
    for (Index i = 0; i < size; ++i) list[i] = {sorted.values[i], sites[sorted.order[i]]};
    return;
  }
  // Counting each one's rank is quadratic, but has no branches to mispredict.
  std::array<double, kMostCounted + 2 * kLanes> keys;
  std::array<double, kMostCounted + 2 * kLanes> ranks;
  std::array<Found, kMostCounted> unsorted;
  for (Index i = 0; i < size; ++i) keys[i] = (unsorted[i] = list[i]).squared_distance;
  std::fill_n(&keys[size], 2 * kLanes, 0.0);
  for (Index i = 0; i < size; i += Index{2} * kLanes) {
    const std::array these{Lanes::load(&keys[i]), Lanes::load(&keys[i + kLanes])};
    std::array<Lanes, 2> below{0.0, 0.0};
    for (Index other = 0; other < size; ++other) {
      for (const int v : {0, 1}) below[v] += (Lanes(keys[other]) < these[v]) & 1.0;
    }
    for (const int v : {0, 1}) below[v].store(&ranks[i + v * kLanes]);
  }
  std::array<std::uint8_t, kMostCounted> taken{};
  for (Index i = 0; i < size; ++i) {
    const auto rank = static_cast<Index>(ranks[i]);
    list[rank + taken[rank]++] = unsorted[i];
  }
}

/// Drops all but the wanted rows and their ties. Returns false if those may not all be in the list.
bool NearestSearch::tighten(Index query) {
  sort(query);
  const Found* list = lists_[query].data();
  Index kept = 0;
  for (Index rows = 0; rows < wanted_; ++kept) {
    if (kept == sizes_[query]) return false;
    rows += tree_.rows_in(list[kept].site, list[kept].site + 1);
  }
  const double distance = std::sqrt(list[kept - 1].squared_distance);
  const double limit =
      square(distance + scaling_.tolerance(scaling_.size_of(point(query)), distance)) * (1 + 1e-13);
  while (kept < sizes_[query] && list[kept].squared_distance <= limit) ++kept;
  sizes_[query] = kept;
  if (limit > limits_[query]) return false;
  limits_[query] = limit;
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
    sizes_[query] = 0;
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
                             : kAnywhere;
        sizes_[query] = 0;
      }
    }
  }
  guess_ = widest * 1.05;
}

}  // namespace planish::detail
