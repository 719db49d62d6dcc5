#include "series/cycle_smoother.hpp"

#include "local/direct_fit.hpp"
#include "local/window_polynomial.hpp"
#include "support/scratch.hpp"

namespace planish::detail {

CycleSmoother::CycleSmoother(Index size, Index period, Index window, bool extends,
                             const std::vector<char>& known)
    : size_(size), period_(period), window_(window), margin_(extends ? 1 : 0), known_(known) {}

void CycleSmoother::smooth(const double* y, const double* weights, double* out, Workers& workers) {
  // Up to here, a fixed convolution is faster than the engine's power sums.
  constexpr Index kMostTaps = 180;
  const bool is_short = std::min(window_, column_length(0)) <= kMostTaps;
  const bool convolves = !weights && is_short && (known_.empty() || window_ < column_length(0));
  if (convolves) {
    if (groups_.empty()) plan_shares();
    apply_shares(y, out, workers);
    if (known_.empty()) return;
  }
  if (!stacked_.axis || stacked_.skips_full_windows != convolves) stack_columns(convolves, workers);
  use_engine(y, weights, out, workers);
}

auto CycleSmoother::window_at(const double* x, Index count, double query, Index lo) const
    -> Window {
  while (lo + window_ < count && x[lo + window_] - query < query - x[lo]) ++lo;
  const Index hi = std::min(count, lo + window_);
  const Index half_of_excess = std::max<Index>(window_ - count, 0) / 2;
  return {lo, hi,
          std::max({query - x[lo], x[hi - 1] - query, 1.0}) + static_cast<double>(half_of_excess)};
}

void CycleSmoother::plan_shares() {
  const Index longer = size_ % period_;
  const Index taps = std::min(window_, column_length(0));
  const Eigen::ArrayXd x = Eigen::ArrayXd::LinSpaced(taps, 0, static_cast<double>(taps - 1));
  WindowPolynomial polynomial;
  const auto shares_at = [&](Index count, Index row) {
    const auto query = static_cast<double>(row);
    polynomial.set_window(x.data(), nullptr, count, query, Kernel::tricube,
                          window_at(x.data(), count, query, 0).h);
    polynomial.factorise(1);
    return polynomial.shares();
  };
  if (window_ <= column_length(0)) inner_shares_ = shares_at(window_, window_ / 2);
  for (const auto& [first, width] :
       {std::pair<Index, Index>(0, longer), {longer, period_ - longer}}) {
    if (width == 0) continue;
    const Index length = column_length(first);
    const Index count = std::min(window_, length);
    ColumnGroup group{first, width, {}};
    // The fits at the far end mirror those at the near one.
    for (Index row = -margin_; row < (window_ <= length ? window_ / 2 : (length + 1) / 2); ++row) {
      const Eigen::ArrayXd shares = shares_at(count, row);
      group.ends.push_back({row, 0, shares});
      group.ends.push_back({length - 1 - row, length - count, shares.reverse()});
    }
    groups_.push_back(std::move(group));
  }
}

void CycleSmoother::apply_shares(const double* y, double* out, Workers& workers) const {
  out += margin_ * period_;
  const Index reach = window_ / 2 * period_;
  if (inner_shares_.size() > 0) {
    workers.for_ranges(size_ - 2 * reach, kRowGrain / 4, 0.1 * static_cast<double>(window_),
                       [&](Index begin, Index end) {
                         convolve(inner_shares_, y + begin, period_, end - begin,
                                  out + reach + begin);
                       });
  }
  for (const ColumnGroup& group : groups_) {
    for (const auto& [row, first, shares] : group.ends)
      convolve(shares, y + first * period_ + group.first, period_, group.width,
               out + row * period_ + group.first);
  }
}

void CycleSmoother::stack_columns(bool skip_full_windows, Workers& workers) {
  stacked_ = {.skips_full_windows = skip_full_windows};
  const Index pitch = column_length(0) + 2;
  std::vector<double> stacked_x;
  // Pages that are reserved and not used cost nothing.
  stacked_x.reserve(size_);
  stacked_.sources.reserve(size_);
  stacked_.targets.reserve(size_ + 2 * margin_ * period_);
  std::vector<double> x;  // That of one column's values
  for (Index column = 0; column < period_; ++column) {
    const auto position = [&](Index row) { return static_cast<double>(column * pitch + row); };
    x.clear();
    for (Index row = 0; row < column_length(column); ++row) {
      if (known_.empty() || known_[row * period_ + column] != 0) x.push_back(position(row));
    }
    const Index count = std::ssize(x);
    Index mid = 0;
    Index passed = 0;  // The values that are stacked, or that no window needed
    Window window{};
    for (Index row = -margin_; row < column_length(column) + margin_; ++row) {
      const Index target = (row + margin_) * period_ + column;
      if (row % kRowGrain == 0) workers.checkpoint();
      if (count == 0) {
        stacked_.without_values.push_back(target);
        continue;
      }
      const double query = position(row);
      window = window_at(x.data(), count, query, window.lo);
      const Index reach = window_ / 2;
      if (skip_full_windows && window.hi - window.lo == window_ &&
          x[window.lo] == position(row - reach) && x[window.hi - 1] == position(row + reach))
        continue;
      for (passed = std::max(passed, window.lo); passed < window.hi; ++passed) {
        stacked_x.push_back(x[passed]);
        stacked_.sources.push_back(static_cast<Index>(x[passed] - position(0)) * period_ + column);
      }
      while (mid < count && x[mid] < query) ++mid;
      // Sites on the edge have no weight, and must not seem to.
      Index lo = window.lo;
      Index hi = window.hi;
      if (hi - lo > 1 && query - x[lo] >= window.h) ++lo;
      if (hi - lo > 1 && x[hi - 1] - query >= window.h) --hi;
      if (stacked_.targets.size() % kBatchSize == 0) stacked_.batches.emplace_back();
      WindowBatch& batch = stacked_.batches.back();
      const Index j = batch.size++;
      const Index shift = std::ssize(stacked_x) - passed;
      batch.x[j] = query;
      batch.h[j] = window.h;
      batch.lo[j] = shift + lo;
      batch.mid[j] = shift + std::clamp(mid, window.lo, window.hi);
      batch.hi[j] = shift + hi;
      stacked_.targets.push_back(target);
    }
  }
  stacked_.axis =
      std::make_shared<const SortedAxis>(stacked_x.data(), std::ssize(stacked_x), workers);
}

void CycleSmoother::use_engine(const double* y, const double* weights, double* out,
                               Workers& workers) const {
  constexpr double kNoWeight = std::numeric_limits<double>::quiet_NaN();
  const Index count = std::ssize(stacked_.sources);
  const auto stacked = [&](const double* values) {
    Buffer<double> gathered(count);
    workers.for_ranges(count, kRowGrain, 2, [&](Index begin, Index end) {
      for (Index site = begin; site < end; ++site) gathered[site] = values[stacked_.sources[site]];
    });
    return gathered;
  };
  const AxisResponse data(stacked_.axis,
                          {{stacked_.axis->row_x(), count, 1}, stacked(y).data(), nullptr, nullptr},
                          workers);
  const LocalSpec spec{
      .kernel = Kernel::tricube, .degree = 1, .without_tree = window_ <= kMostDirectSites};
  const WeightedAxis sums = weights ? WeightedAxis(data, spec, stacked(weights), workers)
                                    : WeightedAxis(data, spec, workers);
  for (const Index target : stacked_.without_values) out[target] = kNoWeight;
  workers.for_each(std::ssize(stacked_.batches), 20.0 * kBatchSize, [&](Index number) {
    const WindowBatch& batch = stacked_.batches[number];
    const Scratch<LocalFits> fits;
    sums.fit({}, batch, nullptr, *fits);
    const Index* targets = &stacked_.targets[number * kBatchSize];
    for (Index j = 0; j < batch.size; ++j)
      out[targets[j]] = fits->degree[j] < 0 ? kNoWeight : fits->value[j];
  });
}

}  // namespace planish::detail
