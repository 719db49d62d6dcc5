#include "neighbors/candidates.hpp"

#include <cmath>

#include "support/sort.hpp"

namespace planish::detail {

void Candidates::make_room(Index more) {
  distances_.resize(2 * (size_ + more + kLanes));
  sites_.resize(distances_.size());
}

void Candidates::sort() {
  constexpr Index kMostCounted = 96;
  const Index size = size_;
  is_sorted_ = true;
  if (size > kMostCounted) {
    const Sorted sorted = sort_values(distances_.data(), size);
    const std::vector<double> sites(sites_.begin(), sites_.begin() + size);
    std::copy_n(sorted.values.data(), size, distances_.begin());
    for (Index i = 0; i < size; ++i) sites_[i] = sites[sorted.order[i]];
    return;
  }
  // Counting each one's rank is quadratic, but has no branches to mispredict.
  std::array<double, kMostCounted + 2 * kLanes> keys;
  std::array<double, kMostCounted + 2 * kLanes> ranks;
  std::array<double, kMostCounted> sites;
  std::copy_n(distances_.begin(), size, keys.begin());
  std::copy_n(sites_.begin(), size, sites.begin());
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
    const Index place = rank + taken[rank]++;
    distances_[place] = keys[i];
    sites_[place] = sites[i];
  }
}

Index Candidates::count_within(double limit) const {
  Lanes count = 0.0;
  for (Index i = 0; i < size_; i += kLanes) count += (Lanes::load(&distances_[i]) <= limit) & 1.0;
  return static_cast<Index>(sum(count));
}

double Candidates::largest_within(double limit) const {
  Lanes most = 0.0;
  for (Index i = 0; i < size_; i += kLanes) {
    const Lanes distance = Lanes::load(&distances_[i]);
    most = max(most, (distance <= limit) & distance);
  }
  return largest(most);
}

std::optional<double> Candidates::quick_cut(Index count) {
  constexpr int kMostPasses = 16;
  // The spare lanes are then within no limit.
  std::fill_n(&distances_[size_], kLanes, std::nan(""));
  double low = 0;
  double high = largest_within(HUGE_VAL);
  if (size_ == count) return high;
  double below_low = 0;
  auto below_high = static_cast<double>(size_);
  const auto wanted = static_cast<double>(count);
  for (int pass = 0; pass < kMostPasses; ++pass) {
    const double limit = low + (high - low) * (wanted - below_low) / (below_high - below_low);
    const auto below = static_cast<double>(count_within(limit));
    if (below == wanted) return largest_within(limit);
    const bool is_short = below < wanted;
    low = is_short ? limit : low;
    below_low = is_short ? below : below_low;
    high = is_short ? high : limit;
    below_high = is_short ? below_high : below;
  }
  return std::nullopt;
}

void Candidates::keep_within(double limit) {
  double* distances = distances_.data();
  double* sites = sites_.data();
  Index kept = 0;
  for (Index i = 0, size = size_; i < size; i += kLanes) {
    const Lanes distance = Lanes::load(distances + i);
    const unsigned chosen = bits_of(distance <= limit);
    compress(Lanes::load(sites + i), chosen, sites + kept);
    kept += compress(distance, chosen, distances + kept);
  }
  size_ = kept;
}

}  // namespace planish::detail
