#include "knn/axis_neighborhoods.hpp"

#include "local/windows.hpp"
#include "neighbors/axis_queries.hpp"
#include "neighbors/ranks.hpp"
#include "neighbors/ties.hpp"

namespace planish::detail {

AxisNeighborhoods::AxisNeighborhoods(const Rows& rows, Workers& workers)
    : data_(rows, workers),
      shell_of_(*data_.axis, data_),
      uniform_(data_, {Kernel::uniform, 0}, workers) {
  if (!data_.weights.empty()) uniform_.prepare({.squares = SquareSum::plain}, workers);
}

/// Adds shells outside the sites from `lo` to `hi` until they hold `rows` rows. Returns their
/// count.
Index AxisNeighborhoods::walk(double x, Index lo, Index hi, double level, Index rows,
                              Shell* shells) const {
  constexpr double kNone = std::numeric_limits<double>::infinity();
  const SortedAxis& axis = *data_.axis;
  const double* site_x = axis.site_x();
  const Index sites = axis.sites();
  const double largest = axis.largest();
  Index count = 0;
  double shell_edge = -1;
  while (lo > 0 || hi < sites) {
    const double left = lo > 0 ? x - site_x[lo - 1] : kNone;
    const double right = hi < sites ? site_x[hi] - x : kNone;
    const double distance = std::min(left, right);
    const bool tied = distance <= shell_edge;
    if (!tied && axis.rows_in(lo, hi) >= rows) break;
    // Arithmetic, because no branch could predict the side.
    const auto leftward = static_cast<Index>(left < right);
    lo -= leftward;
    const Shell shell = shell_of_(hi + leftward * (lo - hi), level);
    hi += 1 - leftward;
    if (tied) {
      shells[count - 1] += shell;
    } else {
      shells[count++] = shell;
      shell_edge = distance + tie_tolerance(x, distance, largest);
    }
  }
  return count;
}

template <class Visit>
void AxisNeighborhoods::visit_batch(const double* x, Index count, const Depth& depth,
                                    const Visit& visit) const {
  const SortedAxis& axis = *data_.axis;
  Batch& batch = scratch<Batch>();
  batch.size = count;
  std::copy_n(x, count, batch.x.begin());
  const bool weighted = !data_.weights.empty();
  if (depth.flat_ranks > 0) {
    Windows(axis, {.neighbors = depth.flat_ranks}).at_queries(batch);
    uniform_.fit({.squares = weighted ? std::optional(SquareSum::plain) : std::nullopt}, batch);
  } else {
    merge_ranks(axis.site_x(), axis.sites(), x, count, batch.mid.data());
  }
  Buffer<Shell> shells(std::min(depth.rows, axis.sites()) + 1);
  for (Index j = 0; j < count; ++j) {
    Index size = 0;
    double level = 0;
    if (depth.flat_ranks > 0) {
      const auto rows = static_cast<double>(axis.rows_in(batch.lo[j], batch.hi[j]));
      const double weight = weighted ? 1 / batch.influence[j] : rows;
      level = batch.value[j];
      shells[0] = {rows, weight, 0, weighted ? batch.variance[j] * weight * weight : rows};
      size = 1 + walk(x[j], batch.lo[j], batch.hi[j], level, depth.rows, shells.data() + 1);
    } else {
      const Index next = batch.mid[j];
      const bool left_is_nearer =
          next == axis.sites() ||
          (next > 0 && x[j] - axis.site_x()[next - 1] < axis.site_x()[next] - x[j]);
      level = data_.sites.y[left_is_nearer ? next - 1 : next];
      size = walk(x[j], next, next, level, depth.rows, shells.data());
    }
    visit(j, Neighborhood{{shells.data(), static_cast<std::size_t>(size)}, level});
  }
}

void AxisNeighborhoods::at_sites(Index begin, Index end, const Depth& depth,
                                 const SiteVisit& visit) const {
  visit_batch(data_.sites.x + begin, end - begin, depth,
              [&](Index j, const Neighborhood& found) { visit(begin + j, found); });
}

void AxisNeighborhoods::at_queries(const Queries& queries, const Depth& depth,
                                   const QueryVisit& visit, const Answers& answers,
                                   Workers& workers) const {
  const AxisQueries points(queries, *data_.axis, workers);
  workers.for_ranges(points.size(), grain(depth), nanoseconds(depth), [&](Index begin, Index end) {
    visit_batch(points.x() + begin, end - begin, depth, [&](Index j, const Neighborhood& found) {
      store_answer(points.order(), begin + j, visit(found), answers);
    });
  });
}

}  // namespace planish::detail
