#include "local/windows.hpp"

#include <numeric>

#include "neighbors/ranks.hpp"

namespace planish::detail {
namespace {

/// The distance from which a row counts as on the window's edge, and so outside.
void inner_radii(const Batch& batch, double largest, double* radius) {
  for (Index j = 0; j < batch.size; ++j) {
    radius[j] = batch.h[j] - tie_tolerance(batch.x[j], batch.h[j], largest);
  }
}

}  // namespace

void Windows::remember(Workers& workers) {
  const Index sites = axis_->sites();
  // Edges are stored in half the space, so a longer axis finds its windows anew each time.
  if (stored_ || sites > std::numeric_limits<std::uint32_t>::max()) return;
  Stored stored{Buffer<double>(sites), Buffer<std::uint32_t>(sites), Buffer<std::uint32_t>(sites)};
  workers.for_ranges(sites, Batch::kCapacity, 4, [&](Index begin, Index end) {
    Batch& batch = scratch<Batch>();
    at_sites(begin, end, batch);
    std::copy_n(batch.h.begin(), batch.size, &stored.h[begin]);
    std::copy_n(batch.lo.begin(), batch.size, &stored.lo[begin]);
    std::copy_n(batch.hi.begin(), batch.size, &stored.hi[begin]);
  });
  stored_ = std::make_shared<Stored>(std::move(stored));
}

void Windows::at_sites(Index begin, Index end, Batch& batch) const {
  batch.size = end - begin;
  std::copy_n(axis_->site_x() + begin, batch.size, batch.x.begin());
  std::iota(batch.mid.begin(), batch.mid.begin() + batch.size, begin);
  if (!stored_) return set_edges(batch, false);
  std::copy_n(&stored_->h[begin], batch.size, batch.h.begin());
  std::copy_n(&stored_->lo[begin], batch.size, batch.lo.begin());
  std::copy_n(&stored_->hi[begin], batch.size, batch.hi.begin());
}

void Windows::at_queries(Batch& batch, bool leave_out) const {
  merge_ranks(axis_->site_x(), axis_->sites(), batch.x.data(), batch.size, batch.mid.data());
  set_edges(batch, leave_out);
}

void Windows::set_edges(Batch& batch, bool leave_out) const {
  Batch::Column<double> radius;
  if (reach_.neighbors > 0) {
    nearest_runs(axis_->row_x(), axis_->rows(), reach_.neighbors, batch.x.data(), batch.size,
                 batch.lo.data(), batch.h.data());
    for (Index j = 0; j < batch.size; ++j) batch.h[j] *= reach_.stretch;
  } else {
    std::fill_n(batch.h.begin(), batch.size, reach_.bandwidth);
  }
  if (needed_sites_ > 0) {
    const Index needed = std::min<Index>(needed_sites_ + (leave_out ? 1 : 0), axis_->sites());
    nearest_runs(axis_->site_x(), axis_->sites(), needed, batch.x.data(), batch.size,
                 batch.lo.data(), radius.data());
    const double squared_depth = 2 * depth_ * square(reach_.bandwidth);
    Eigen::Map<Eigen::ArrayXd> radii(radius.data(), batch.size);
    const Eigen::Map<const Eigen::ArrayXd> x(batch.x.data(), batch.size);
    // The margin keeps rounding from shutting out the very sites that the radius came from.
    radii = (radii.square() + squared_depth).sqrt() * (1 + 1e-15) + 1e-15 * x.abs();
    set_edges_at(radius.data(), batch);
  } else if (reach_.neighbors > 0 && !axis_->has_ties()) {
    trim_runs(batch);
  } else {
    inner_radii(batch, axis_->largest(), radius.data());
    set_edges_at(radius.data(), batch);
  }
  for (Index j = 0; j < batch.size; ++j) {
    const Index size = batch.hi[j] - batch.lo[j];
    if (size > 1) continue;
    const Index site = batch.mid[j];
    const bool loses_site = leave_out && axis_->first_row(site + 1) - axis_->first_row(site) == 1;
    if (size <= 0 || loses_site) use_nearest(batch, j, loses_site);
  }
}

/// The sites that are less than `radius` away.
void Windows::set_edges_at(const double* radius, Batch& batch) const {
  const double* x = axis_->site_x();
  Batch::Column<double> bound;
  for (Index j = 0; j < batch.size; ++j) bound[j] = batch.x[j] - radius[j];
  merge_ranks(x, axis_->sites(), bound.data(), batch.size, batch.lo.data());
  for (Index j = 0; j < batch.size; ++j) bound[j] = batch.x[j] + radius[j];
  merge_ranks(x, axis_->sites(), bound.data(), batch.size, batch.hi.data());
}

/// Without ties, a window is its run of neighbours less those on the edge.
void Windows::trim_runs(Batch& batch) const {
  const double* x = axis_->site_x();
  Batch::Column<double> radius;
  inner_radii(batch, axis_->largest(), radius.data());
  for (Index j = 0; j < batch.size; ++j) {
    const double low = batch.x[j] - radius[j];
    const double high = batch.x[j] + radius[j];
    Index lo = batch.lo[j];
    Index hi = lo + reach_.neighbors;
    // One of the two ends always goes, and no branch could predict which.
    lo += static_cast<Index>(x[lo] < low);
    hi -= static_cast<Index>(x[hi - 1] >= high);
    if (x[lo] < low) lo = first_not_below(x, lo, hi, low);
    if (x[hi - 1] >= high) hi = first_not_below(x, lo, hi, high);
    batch.lo[j] = lo;
    batch.hi[j] = hi;
  }
}

/// The nearest sites, weighted equally.
void Windows::use_nearest(Batch& batch, Index j, bool without_own) const {
  constexpr double kNone = std::numeric_limits<double>::infinity();
  const double* x = axis_->site_x();
  const double query = batch.x[j];
  const Index left = batch.mid[j];
  const Index right = left + (without_own ? 1 : 0);
  const double nearest = std::min(left > 0 ? query - x[left - 1] : kNone,
                                  right < axis_->sites() ? x[right] - query : kNone);
  const double farthest = nearest + tie_tolerance(query, nearest, axis_->largest());
  // Seen from far enough away, any number of sites can tie.
  const auto leftward = [&](Index i) { return query - x[left - 1 - i] - farthest; };
  const auto rightward = [&](Index i) { return x[i] - query - farthest; };
  constexpr double kAboveZero = std::numeric_limits<double>::denorm_min();
  batch.lo[j] = left - first_not_below(leftward, 0, left, kAboveZero);
  batch.hi[j] = first_not_below(rightward, right, axis_->sites(), kAboveZero);
  if (needed_sites_ == 0) batch.h[j] = farthest > 0 ? kFlatWidth * farthest : 1;
}

}  // namespace planish::detail
