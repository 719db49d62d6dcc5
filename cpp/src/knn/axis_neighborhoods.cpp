#include "knn/axis_neighborhoods.hpp"

#include "knn/rank_sum.hpp"
#include "local/windows.hpp"
#include "neighbors/axis_queries.hpp"
#include "neighbors/ranks.hpp"
#include "neighbors/ties.hpp"
#include "support/scratch.hpp"

namespace planish::detail {

AxisNeighborhoods::AxisNeighborhoods(std::shared_ptr<const SortedAxis> axis, const Rows& rows,
                                     Workers& workers)
    : data_(std::move(axis), rows, workers),
      shell_of_(*data_.axis, data_),
      uniform_(data_, {Kernel::uniform, 0}, workers) {
  if (!data_.weights.empty()) uniform_.prepare({.squares = SquareSum::plain}, workers);
}

/// A neighbourhood that grows outward from its query, one site at a time.
struct AxisNeighborhoods::Walk {
  /// A step waits on the one before, so this many walks go on side by side.
  static constexpr Index kAbreast = 4;

  double x;
  double y_origin;
  Index lo;  ///< The sites from `lo` to `hi` are taken.
  Index hi;
  Shell* next;
  double shell_edge = -1;

  /// Returns false once the shells hold `rows` rows and all that tie with the last.
  PLANISH_INLINE bool step(const SortedAxis& axis, const SiteShells& shell_of, Index rows) {
    const double left = lo > 0 ? x - axis.site_x()[lo - 1] : HUGE_VAL;
    const double right = hi < axis.sites() ? axis.site_x()[hi] - x : HUGE_VAL;
    const double distance = std::min(left, right);
    const bool tied = distance <= shell_edge;
    if (!tied && axis.rows_in(lo, hi) >= rows) return false;
    // Arithmetic, because no branch could predict the side.
    const auto leftward = static_cast<Index>(left < right);
    lo -= leftward;
    const Index site = hi + leftward * (lo - hi);
    hi += 1 - leftward;
    if (tied) {
      next[-1] += shell_of(site, y_origin);
    } else {
      *next++ = shell_of(site, y_origin);
      shell_edge = distance + tie_tolerance(x, distance, axis.largest());
    }
    return true;
  }
};

const RankMeans* AxisNeighborhoods::rank_means(Workers& workers) const {
  const auto& means = rank_means_.get([&]() -> std::optional<RankMeans> {
    const SortedAxis& axis = *data_.axis;
    if (!data_.weights.empty() || axis.has_ties() || axis.is_even_grid(workers))
      return std::nullopt;
    return RankMeans(axis, data_.sites.y);
  });
  return means ? &*means : nullptr;
}

Index AxisNeighborhoods::grain(const Depth& depth) const {
  const double queries = std::clamp(2e5 / nanoseconds(depth), 1.0, double{kBatchSize});
  return RankMeans::kAbreast * ceil_div(static_cast<Index>(queries), RankMeans::kAbreast);
}

/// Starts from the query itself. Given the means of `flat` windows, those are the first shells.
PLANISH_INLINE auto AxisNeighborhoods::start(const WindowBatch& batch, Index j,
                                             const LocalFits* flat, Shell* shells) const -> Walk {
  const SortedAxis& axis = *data_.axis;
  const double x = batch.x[j];
  if (flat) {
    const bool weighted = !data_.weights.empty();
    const auto rows = static_cast<double>(axis.rows_in(batch.lo[j], batch.hi[j]));
    const double weight = weighted ? 1 / flat->unit_leverage[j] : rows;
    shells[0] = {rows, weight, 0, weighted ? flat->variance[j] * weight * weight : rows};
    return {x, flat->value[j], batch.lo[j], batch.hi[j], shells + 1};
  }
  const Index next = batch.mid[j];
  const bool left_is_nearer =
      next == axis.sites() || (next > 0 && x - axis.site_x()[next - 1] < axis.site_x()[next] - x);
  return {x, data_.sites.y[left_is_nearer ? next - 1 : next], next, next, shells};
}

template <class Visit>
void AxisNeighborhoods::visit_batch(WindowBatch& batch, const Depth& depth,
                                    const Visit& visit) const {
  const SortedAxis& axis = *data_.axis;
  const Scratch<LocalFits> window_means;
  const LocalFits* flat = depth.flat_ranks > 0 ? &*window_means : nullptr;
  if (flat) {
    Windows(axis, {.neighbors = depth.flat_ranks}).at_queries(batch);
    uniform_.fit(data_.weights.empty() ? FitRequest{} : FitRequest{.squares = SquareSum::plain},
                 batch, nullptr, *window_means);
  } else {
    merge_ranks(axis.site_x(), axis.sites(), batch.x.data(), batch.size, batch.mid.data());
  }
  const Index rows = std::min(depth.rows, axis.rows());
  Index in_first_shell = flat ? rows : 0;
  for (Index j = 0; flat && j < batch.size; ++j)
    in_first_shell = std::min(in_first_shell, axis.rows_in(batch.lo[j], batch.hi[j]));
  const Index room = std::min(rows - in_first_shell, axis.sites()) + 1;
  Buffer<Shell> shells(room * (flat ? 1 : std::min(Walk::kAbreast, batch.size)));
  const auto walk_from = [&]<Index... I>(Index j, std::integer_sequence<Index, I...>) {
    std::array walks{start(batch, j + I, flat, &shells[I * room])...};
    while ((static_cast<int>(walks[I].step(axis, shell_of_, rows)) + ...) > 0) continue;
    (visit(j + I, Neighborhood{{&shells[I * room], walks[I].next}, walks[I].y_origin}), ...);
  };
  Index j = 0;
  for (; !flat && j + Walk::kAbreast <= batch.size; j += Walk::kAbreast)
    walk_from(j, std::make_integer_sequence<Index, Walk::kAbreast>{});
  for (; j < batch.size; ++j) walk_from(j, std::make_integer_sequence<Index, 1>{});
}

void AxisNeighborhoods::at_sites(std::span<const Index> sites, const Depth& depth,
                                 const SiteVisit& visit) const {
  const Scratch<WindowBatch> scratch;
  WindowBatch& batch = *scratch;
  batch.size = std::ssize(sites);
  for (Index j = 0; j < batch.size; ++j) batch.x[j] = data_.sites.x[sites[j]];
  visit_batch(batch, depth, [&](Index j, const Neighborhood& found) { visit(sites[j], found); });
}

void AxisNeighborhoods::at_queries(const Queries& queries, const Depth& depth,
                                   const QueryVisit& visit, const Outputs& outputs,
                                   Workers& workers) const {
  const AxisQueries points(queries, *data_.axis, workers);
  const SortedAxis& axis = *data_.axis;
  const RankMeans* means = depth.weights == RankWeights::uniform ? nullptr : rank_means(workers);
  const auto k = static_cast<double>(std::min(depth.rows, axis.rows()));
  workers.for_ranges(points.size(), grain(depth), nanoseconds(depth), [&](Index begin, Index end) {
    const Scratch<WindowBatch> scratch;
    WindowBatch& batch = *scratch;
    batch.size = end - begin;
    std::copy_n(points.x() + begin, batch.size, batch.x.begin());
    std::vector<Index> left = consecutive(begin, end);
    if (means) {
      const Index padded = RankMeans::kAbreast * ceil_div(batch.size, RankMeans::kAbreast);
      std::fill(batch.x.begin() + batch.size, batch.x.begin() + padded, batch.x[batch.size - 1]);
      merge_ranks(axis.site_x(), axis.sites(), batch.x.data(), padded, batch.mid.data());
      BatchColumn<double> values;
      for (Index j = 0; j < padded; j += RankMeans::kAbreast)
        means->at_queries(depth.weights, k, &batch.x[j], &batch.mid[j], &values[j]);
      points.order().scatter(begin, end, values.data(), outputs.value);
      if (outputs.variance) {
        BatchColumn<double> variances;
        variances.fill(squared_weight_of_last(depth.weights, k) /
                       square(weight_of_last(depth.weights, k)));
        points.order().scatter(begin, end, variances.data(), outputs.variance);
      }
      std::erase_if(left, [&](Index point) { return !std::isnan(values[point - begin]); });
      if (left.empty()) return;
      batch.size = std::ssize(left);
      for (Index j = 0; j < batch.size; ++j) batch.x[j] = points.x()[left[j]];
    }
    visit_batch(batch, depth, [&](Index j, const Neighborhood& found) {
      store_output(points.order(), left[j], visit(found), outputs);
    });
  });
}

}  // namespace planish::detail
