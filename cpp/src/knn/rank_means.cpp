#include "knn/rank_means.hpp"

#include <bit>

#include "knn/rank_sum.hpp"
#include "neighbors/ties.hpp"
#include "support/lanes.hpp"

namespace planish::detail {

RankMeans::RankMeans(const SortedAxis& axis, const double* y)
    : x_(axis.sites() + 2), y_(y), largest_(axis.largest()) {
  x_[0] = -HUGE_VAL;
  std::copy_n(axis.site_x(), axis.sites(), &x_[1]);
  x_[axis.sites() + 1] = HUGE_VAL;
  const auto x = Eigen::ArrayXd::Map(x_.data(), x_.size());
  least_gap_ = (x.tail(x.size() - 1) - x.head(x.size() - 1)).minCoeff();
}

/// The sites from `lo` to `lo + taken` are in, or are left out.
struct RankMeans::Walks {
  std::array<double, kAbreast> query;
  std::array<double, kAbreast> origin;
  std::array<Index, kAbreast> lo;
  Index taken = 0;
};

template <RankWeights Weights>
void RankMeans::merge(std::span<const double> ks, Walks walks, double* out) const {
  const double* x = &x_[1];
  const double* y = y_;
  auto& [query, origin, lo, left_out] = walks;
  std::array<RankSum<Weights>, kAbreast> sums;
  std::array<double, kAbreast> closest_call;
  closest_call.fill(least_gap_);
  Index taken = left_out;
  for (Index i = 0; i < std::ssize(ks); ++i) {
    for (const Index end = left_out + static_cast<Index>(ks[i]); taken < end; ++taken) {
      PLANISH_UNROLL
      for (Index j = 0; j < kAbreast; ++j) {
        const double lead = (query[j] - x[lo[j] - 1]) - (x[lo[j] + taken] - query[j]);
        closest_call[j] = std::min(std::abs(lead), closest_call[j]);
        // All ones if the left is nearer. No branch could predict the side.
        const Index leftward = std::bit_cast<std::int64_t>(lead) >> 63U;
        lo[j] += leftward;
        sums[j].advance(y[lo[j] + (taken & ~leftward)] - origin[j]);
      }
    }
    const double share = 1 / weight_of_last(Weights, ks[i]);
    for (Index j = 0; j < kAbreast; ++j) out[j * std::ssize(ks) + i] = sums[j].total() * share;
  }
  for (Index j = 0; j < kAbreast; ++j) {
    const double reach = std::max(query[j] - x[lo[j]], x[lo[j] + taken - 1] - query[j]);
    if (closest_call[j] <= 2 * tie_tolerance(query[j], reach, largest_))
      out[j * std::ssize(ks)] = std::nan("");
  }
}

void RankMeans::merge(RankWeights weights, std::span<const double> ks, const Walks& walks,
                      double* out) const {
  if (weights == RankWeights::uniform) return merge<RankWeights::uniform>(ks, walks, out);
  if (weights == RankWeights::linear) return merge<RankWeights::linear>(ks, walks, out);
  merge<RankWeights::quadratic>(ks, walks, out);
}

void RankMeans::at_queries(RankWeights weights, double k, const double* queries,
                           const Index* next_sites, double* out) const {
  const double* x = &x_[1];
  Walks walks;
  for (Index j = 0; j < kAbreast; ++j) {
    const Index next = walks.lo[j] = next_sites[j];
    walks.query[j] = queries[j];
    walks.origin[j] =
        y_[next - static_cast<Index>(queries[j] - x[next - 1] < x[next] - queries[j])];
  }
  merge(weights, {&k, 1}, walks, out);
  for (Index j = 0; j < kAbreast; ++j) out[j] += walks.origin[j];
}

void RankMeans::at_sites(RankWeights weights, std::span<const double> ks,
                         std::span<const Index> sites, bool leave_out, Table& out) const {
  Walks walks;
  walks.taken = leave_out ? 1 : 0;
  for (Index j = 0; j < kAbreast; ++j) {
    const Index site = walks.lo[j] = sites[std::min(j, std::ssize(sites) - 1)];
    walks.query[j] = x_[site + 1];
    walks.origin[j] = y_[site];
  }
  merge(weights, ks, walks, out.data());
}

}  // namespace planish::detail
