#include "knn/rank_means.hpp"

#include <bit>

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

template <bool IsQuadratic>
void RankMeans::merge(Index k, const double* queries, const Index* next_sites, double* out) const {
  using Values = Eigen::Array<double, kAbreast, 1>;
  const double* x = &x_[1];
  const Values query = Values::Map(queries);
  std::array<Index, kAbreast> lo;  // After `taken` steps, the sites from lo to lo + taken are in.
  Values origin;
  for (Index j = 0; j < kAbreast; ++j) {
    lo[j] = next_sites[j];
    origin[j] = y_[lo[j] - static_cast<Index>(query[j] - x[lo[j] - 1] < x[lo[j]] - query[j])];
  }
  // Each prefix sum raises the degree of the weights by one.
  Values uniform = Values::Zero();
  Values linear = Values::Zero();
  Values triangular = Values::Zero();
  Values closest_call = Values::Constant(HUGE_VAL);
  for (Index taken = 0; taken < k; ++taken) {
    PLANISH_UNROLL
    for (Index j = 0; j < kAbreast; ++j) {
      const double lead = (query[j] - x[lo[j] - 1]) - (x[lo[j] + taken] - query[j]);
      closest_call[j] = std::min(std::abs(lead), closest_call[j]);
      // All ones if the left is nearer. No branch could predict the side.
      const Index leftward = std::bit_cast<std::int64_t>(lead) >> 63U;
      lo[j] += leftward;
      uniform[j] += y_[lo[j] + (taken & ~leftward)] - origin[j];
      linear[j] += uniform[j];
      if constexpr (IsQuadratic) triangular[j] += linear[j];
    }
  }
  const auto count = static_cast<double>(k);
  const double total = 0.5 * count * (count + 1) * (IsQuadratic ? (2 * count + 1) / 3 : 1);
  for (Index j = 0; j < kAbreast; ++j) {
    const double reach = std::max(query[j] - x[lo[j]], x[lo[j] + k - 1] - query[j]);
    const bool has_ties =
        std::min(closest_call[j], least_gap_) <= 2 * tie_tolerance(query[j], reach, largest_);
    out[j] = has_ties
                 ? std::nan("")
                 : origin[j] + (IsQuadratic ? 2 * triangular[j] - linear[j] : linear[j]) / total;
  }
}

void RankMeans::evaluate(RankWeights weights, Index k, const double* queries,
                         const Index* next_sites, double* out) const {
  if (weights == RankWeights::quadratic) return merge<true>(k, queries, next_sites, out);
  merge<false>(k, queries, next_sites, out);
}

}  // namespace planish::detail
