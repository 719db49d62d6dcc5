#include "local/sweeps.hpp"

#include "support/elementary.hpp"
#include "support/median.hpp"

namespace planish::detail {
namespace {

struct Decays {
  Lanes real;
  Lanes imaginary;
  Lanes envelope;

  /// The envelope is one at the distance `nearest`.
  PLANISH_INLINE Decays(Lanes distance, Lanes nearest, double rate)
      : envelope(exp((nearest - distance) * rate)) {
    const auto [cosine, sine] = cos_and_sin(min(distance * rate, 1e15));
    real = envelope * cosine;
    imaginary = envelope * sine;
  }

  Decay operator[](int lane) const { return {real[lane], imaginary[lane], envelope[lane]}; }
};

}  // namespace

template <bool Squared>
Sweeps<Squared>::Sweeps(const Sites& sites, const double* weights, double bandwidth,
                        Workers& workers)
    : sites_(&sites),
      weights_(weights),
      rate_(1 / (std::numbers::sqrt2 * bandwidth)),
      y_origin_(typical_value(sites.y, sites.size)) {
  const Index blocks = ceil_div(sites.size, kBlock);
  for (Buffer<SweepSums>& side : edges_) side = Buffer<SweepSums>(blocks);
  auto& before = edges_[0];
  auto& after = edges_[1];
  before[0] = after[blocks - 1] = {};
  if (blocks == 1) return;
  // Each block hands its own sums to its neighbours, and those are then carried along the axis.
  workers.for_ranges(blocks, 16, 5 * kBlock, [&](Index first, Index last) {
    Cursor cursor(*this);
    for (Index block = first; block < last; ++block) {
      cursor.fill(block, false);
      if (block + 1 < blocks) before[block + 1] = cursor.left_[kBlock];
      if (block > 0) after[block - 1] = cursor.right_[0];
    }
  });
  const auto carry = [&](const SweepSums& from, Index site, SweepSums& to) {
    const Decays across(sites.x[site + kBlock] - sites.x[site], 0.0, rate_);
    const SweepSums carried = Cursor::decayed(from, across[0]);
    for (std::size_t k = 0; k < to.size(); ++k) to[k] += carried[k];
  };
  for (Index up = 1, down = blocks - 2; down > 0; ++up, --down) {
    carry(before[up], up * kBlock - 1, before[up + 1]);
    carry(after[down], down * kBlock, after[down - 1]);
  }
}

template <bool Squared>
PLANISH_INLINE void Sweeps<Squared>::add_site(Index site, SweepSums& sums) const {
  const double weight = weights_[site];
  const double moment = Squared ? weight : weight * (sites_->y[site] - y_origin_);
  sums[0] += weight;
  sums[2] += moment;
  sums[4] += weight;
  sums[5] += moment;
}

template <bool Squared>
void Sweeps<Squared>::Cursor::fill(Index block, bool from_edges) {
  const Sites& sites = *sweeps_.sites_;
  const Index begin = begin_ = block * kBlock;
  const Index size = (end_ = std::min(sites.size, begin + kBlock)) - begin;
  Steps gaps;
  gaps.fill(HUGE_VAL);
  for (Index site = std::max<Index>(begin, 1); site < std::min(end_ + 1, sites.size); ++site)
    gaps[site - begin] = sites.x[site] - sites.x[site - 1];
  for (Index k = 0; k <= size; k += kLanes) {
    const Decays steps(Lanes::load(&gaps[k]), 0.0, sweeps_.rate_);
    steps.real.store(&real_[k]);
    steps.imaginary.store(&imaginary_[k]);
    steps.envelope.store(&envelope_[k]);
  }
  SweepSums left = left_[0] = from_edges ? sweeps_.edges_[0][block] : SweepSums{};
  SweepSums right = right_[size] = from_edges ? sweeps_.edges_[1][block] : SweepSums{};
  // Each recursion waits on its own products, so the two together cost little more than one.
  for (Index up = 0, down = size - 1; up < size; ++up, --down) {
    left = decayed(left, step(up));
    right = decayed(right, step(down + 1));
    sweeps_.add_site(begin + up, left);
    sweeps_.add_site(begin + down, right);
    left_[up + 1] = left;
    right_[down] = right;
  }
}

template <bool Squared>
Flanks Sweeps<Squared>::Cursor::between(Index left, Index right, double x) const {
  static_assert(kLanes >= 2);
  const Sites& sites = *sweeps_.sites_;
  const double to_left = left >= 0 ? x - sites.x[left] : HUGE_VAL;
  const double to_right = right < sites.size ? sites.x[right] - x : HUGE_VAL;
  const Decays both(select(Lanes::ramp(0) < 1.0, to_left, to_right), std::min(to_left, to_right),
                    sweeps_.rate_);
  return {left, right, both[0], both[1]};
}

template class Sweeps<false>;
template class Sweeps<true>;

}  // namespace planish::detail
