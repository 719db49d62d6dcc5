#include "local/windows.hpp"

#include <numeric>

#include "local/kernel_shape.hpp"
#include "neighbors/ranks.hpp"
#include "neighbors/ties.hpp"
#include "support/scratch.hpp"

namespace planish::detail {
namespace {

/// The distance from which a row counts as on the window's edge, and so outside.
void inner_radii(const WindowBatch& batch, double largest, double* radius) {
  for (Index j = 0; j < batch.size; ++j) {
    radius[j] = batch.h[j] - tie_tolerance(batch.x[j], batch.h[j], largest);
  }
}

/// For each query, the sites that are less than its `radius` away.
void sites_within(const SortedAxis& axis, const double* x, const double* radius, Index count,
                  Index* lo, Index* hi) {
  BatchColumn<double> bound;
  for (Index j = 0; j < count; ++j) bound[j] = x[j] - radius[j];
  merge_ranks(axis.site_x(), axis.sites(), bound.data(), count, lo);
  for (Index j = 0; j < count; ++j) bound[j] = x[j] + radius[j];
  merge_ranks(axis.site_x(), axis.sites(), bound.data(), count, hi);
}

}  // namespace

void Windows::remember(Workers& workers) {
  const Index sites = axis_->sites();
  // Edges are stored in half the space, so a longer axis finds its windows anew each time.
  if (stored_ || sites > std::numeric_limits<std::uint32_t>::max()) return;
  Stored stored{Buffer<double>(sites), Buffer<std::uint32_t>(sites), Buffer<std::uint32_t>(sites)};
  workers.for_ranges(sites, kBatchSize, 4, [&](Index begin, Index end) {
    const Scratch<WindowBatch> scratch;
    WindowBatch& batch = *scratch;
    at_sites(begin, end, batch);
    std::copy_n(batch.h.begin(), batch.size, &stored.h[begin]);
    std::copy_n(batch.lo.begin(), batch.size, &stored.lo[begin]);
    std::copy_n(batch.hi.begin(), batch.size, &stored.hi[begin]);
  });
  stored_ = std::make_shared<Stored>(std::move(stored));
}

void Windows::at_sites(Index begin, Index end, WindowBatch& batch) const {
  batch.size = end - begin;
  std::copy_n(axis_->site_x() + begin, batch.size, batch.x.begin());
  std::iota(batch.mid.begin(), batch.mid.begin() + batch.size, begin);
  if (!stored_) return set_edges(batch, false);
  std::copy_n(&stored_->h[begin], batch.size, batch.h.begin());
  std::copy_n(&stored_->lo[begin], batch.size, batch.lo.begin());
  std::copy_n(&stored_->hi[begin], batch.size, batch.hi.begin());
}

void Windows::at_queries(WindowBatch& batch, bool leave_out) const {
  merge_ranks(axis_->site_x(), axis_->sites(), batch.x.data(), batch.size, batch.mid.data());
  set_edges(batch, leave_out);
}

std::pair<double, Eigen::VectorXd> Windows::describe(double x, Kernel kernel,
                                                     const VectorView& points) const {
  const Scratch<WindowBatch> batch;
  batch->size = 1;
  batch->x[0] = x;
  at_queries(*batch);
  const double h = batch->h[0];
  const double first = axis_->site_x()[batch->lo[0]];
  const double last = axis_->site_x()[batch->hi[0] - 1];
  // Only `use_nearest` gives a window another width than that of its size.
  const bool is_flat = h != width_at(x);
  const double radius =
      is_flat ? std::max(x - first, last - x) : h - tie_tolerance(x, h, axis_->largest());
  const auto weight = [&](double point) {
    const double distance = std::abs(point - x);
    if (!(distance < radius || (point >= first && point <= last))) return 0.0;
    return visit_compact(kernel, [&](auto shape) { return shape.weight(distance, h, 1 / h)[0]; });
  };
  return {is_flat ? radius : h, points.unaryExpr(weight)};
}

double Windows::width_at(double x) const {
  const Scratch<WindowBatch> batch;
  batch->size = 1;
  batch->x[0] = x;
  set_widths(*batch);
  return batch->h[0];
}

void Windows::set_widths(WindowBatch& batch) const {
  if (size_.neighbors > 0) {
    nearest_runs(axis_->row_x(), axis_->rows(), size_.neighbors, batch.x.data(), batch.size,
                 batch.lo.data(), batch.h.data());
    for (Index j = 0; j < batch.size; ++j) batch.h[j] *= size_.stretch;
  } else {
    std::fill_n(batch.h.begin(), batch.size, size_.bandwidth);
  }
}

void Windows::set_edges(WindowBatch& batch, bool leave_out) const {
  set_widths(batch);
  if (needed_sites_ > 0) return set_gaussian_edges(batch, leave_out);
  if (size_.neighbors > 0 && !axis_->has_ties()) {
    trim_runs(batch);
  } else {
    BatchColumn<double> radius;
    inner_radii(batch, axis_->largest(), radius.data());
    sites_within(*axis_, batch.x.data(), radius.data(), batch.size, batch.lo.data(),
                 batch.hi.data());
  }
  for (Index j = 0; j < batch.size; ++j) {
    const Index size = batch.hi[j] - batch.lo[j];
    if (size > 1) continue;
    const Index site = batch.mid[j];
    const bool loses_site = leave_out && axis_->rows_in(site, site + 1) == 1;
    if (size <= 0 || loses_site) use_nearest(batch, j, loses_site);
  }
}

void Windows::set_gaussian_edges(WindowBatch& batch, bool leave_out) const {
  const Index needed = std::min<Index>(needed_sites_ + (leave_out ? 1 : 0), axis_->sites());
  if (batch.size <= 2 || batch.x[batch.size - 1] - batch.x[0] > size_.bandwidth) {
    return find_gaussian_edges(batch.x.data(), batch.size, needed, batch.lo.data(),
                               batch.hi.data());
  }
  // Extra sites do no harm, so queries that lie close together share one window.
  const std::array ends{batch.x[0], batch.x[batch.size - 1]};
  std::array<Index, 2> lo;
  std::array<Index, 2> hi;
  find_gaussian_edges(ends.data(), 2, needed, lo.data(), hi.data());
  std::fill_n(batch.lo.begin(), batch.size, std::min(lo[0], lo[1]));
  std::fill_n(batch.hi.begin(), batch.size, std::max(hi[0], hi[1]));
}

void Windows::find_gaussian_edges(const double* queries, Index count, Index needed, Index* lo,
                                  Index* hi) const {
  const double* x = axis_->site_x();
  const double h = size_.bandwidth;
  BatchColumn<double> radius;
  nearest_runs(x, axis_->sites(), needed, queries, count, lo, radius.data());
  for (Index j = 0; j < count; ++j) {
    // The margin keeps rounding from shutting out the very sites that the radius came from.
    radius[j] = std::sqrt(square(radius[j]) + 2 * cutoff_ * h * h) * (1 + 1e-15) +
                1e-15 * std::abs(queries[j]);
  }
  sites_within(*axis_, queries, radius.data(), count, lo, hi);
  // Against sites that span far less than h, even a row of tiny weight can decide the slope.
  for (Index j = 0; needed_sites_ > 1 && j < count; ++j) {
    const double extent = x[hi[j] - 1] - x[lo[j]];
    if (extent > 0.1 * h || hi[j] - lo[j] == axis_->sites()) continue;
    const double cutoff = std::min(kLargestCutoff, 2 * (needed_sites_ - 1) * std::log(h / extent));
    const double wider = std::sqrt(square(radius[j]) + 2 * cutoff * h * h);
    lo[j] = std::lower_bound(x, x + lo[j], queries[j] - wider) - x;
    hi[j] = first_not_below(x, hi[j], axis_->sites(), queries[j] + wider);
  }
}

/// Without ties, a window is its run of neighbours less those on the edge.
void Windows::trim_runs(WindowBatch& batch) const {
  const double* x = axis_->site_x();
  BatchColumn<double> radius;
  inner_radii(batch, axis_->largest(), radius.data());
  for (Index j = 0; j < batch.size; ++j) {
    const double low = batch.x[j] - radius[j];
    const double high = batch.x[j] + radius[j];
    Index lo = batch.lo[j];
    Index hi = lo + size_.neighbors;
    // One of the two ends always goes, and no branch could predict which.
    lo += static_cast<Index>(x[lo] < low);
    hi -= static_cast<Index>(x[hi - 1] >= high);
    if (lo < hi && x[lo] < low) lo = first_not_below(x, lo, hi, low);
    if (lo < hi && x[hi - 1] >= high) hi = first_not_below(x, lo, hi, high);
    batch.lo[j] = lo;
    batch.hi[j] = hi;
  }
}

/// The nearest sites, weighted equally.
void Windows::use_nearest(WindowBatch& batch, Index j, bool without_own) const {
  const double* x = axis_->site_x();
  const double query = batch.x[j];
  const Index left = batch.mid[j];
  const Index right = left + (without_own ? 1 : 0);
  const double nearest = std::min(left > 0 ? query - x[left - 1] : HUGE_VAL,
                                  right < axis_->sites() ? x[right] - query : HUGE_VAL);
  const double farthest = nearest + tie_tolerance(query, nearest, axis_->largest());
  // Seen from far enough away, any number of sites can tie.
  const auto leftward = [&](Index i) { return query - x[left - 1 - i] - farthest; };
  const auto rightward = [&](Index i) { return x[i] - query - farthest; };
  constexpr double kAboveZero = std::numeric_limits<double>::denorm_min();
  batch.lo[j] = left - first_not_below(leftward, 0, left, kAboveZero);
  batch.hi[j] = first_not_below(rightward, right, axis_->sites(), kAboveZero);
  batch.h[j] = farthest > 0 ? kFlatWidth * farthest : 1;
}

}  // namespace planish::detail
