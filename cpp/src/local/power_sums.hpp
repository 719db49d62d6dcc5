#pragma once

#include "neighbors/sites.hpp"
#include "support/lanes.hpp"

namespace planish::detail {

inline constexpr int kMostSums = 32;

/// The coordinates of power sums: s = (x - anchor) / unit, and y less `y_origin`.
struct Frame {
  double anchor;
  double unit;
  double y_origin;
};

/// Turns the sums of s^k into those of (s + offset)^k.
template <int Count>
PLANISH_INLINE void shift_sums(Lanes* sums, Lanes offset) {
  PLANISH_UNROLL
  for (int first = 1; first < Count; ++first) {
    PLANISH_UNROLL
    for (int k = Count - 1; k >= first; --k) sums[k] += offset * sums[k - 1];
  }
}

/// Adds the shifted sums to `total`. With a known count they stay in registers.
template <int Count>
void add_shifted_sums(const Lanes* sums, Lanes offset, Lanes* total) {
  std::array<Lanes, Count> shifted;
  PLANISH_UNROLL
  for (int k = 0; k < Count; ++k) shifted[k] = sums[k];
  shift_sums<Count>(shifted.data(), offset);
  PLANISH_UNROLL
  for (int k = 0; k < Count; ++k) total[k] += shifted[k];
}

/// Accumulates the sums of w s^k and of w y s^k, for k below `count`, a multiple of `kLanes`.
class PowerSums {
 public:
  using Sums = std::array<Lanes, kMostSums>;

  PowerSums(const Frame& frame, int count)
      : frame_(frame), inverse_unit_(frame.unit > 0 ? 1 / frame.unit : 0), count_(count) {
    std::fill_n(x_.begin(), count, 0.0);
    std::fill_n(y_.begin(), count, 0.0);
  }

  /// Adds sites, each with the further weight kernel(x).
  template <class Kernel>
  void add_sites(const Sites& sites, Index begin, Index end, const Kernel& kernel) {
    // Several vectors at once hide the latency of the running product.
    constexpr Index kStrip = 4;
    for (; end - begin > (kStrip - 1) * kLanes; begin += kStrip * kLanes) {
      add_strip<kStrip>(sites, begin, end, kernel);
    }
    for (; begin < end; begin += Index{2} * kLanes) add_strip<2>(sites, begin, end, kernel);
  }

  /// Adds sums that are in this frame's unit but have their own anchor and y_origin in each lane.
  /// Overwrites `y`.
  void add_shifted(const Sums& x, Sums& y, Lanes anchor, Lanes y_origin) {
    const Lanes rise = y_origin - frame_.y_origin;
    const Lanes offset = (anchor - frame_.anchor) * inverse_unit_;
    for (int k = 0; k < count_; ++k) y[k] += rise * x[k];
    static constexpr auto kByCount = []<int... Vectors>(std::integer_sequence<int, Vectors...>) {
      return std::array{&add_shifted_sums<(Vectors + 1) * kLanes>...};
    }(std::make_integer_sequence<int, kMostSums / kLanes>{});
    const auto add = kByCount[count_ / kLanes - 1];
    add(x.data(), offset, x_.data());
    add(y.data(), offset, y_.data());
  }

  /// Writes `count` totals each.
  void store(double* x, double* y) {
    for (int k = 0; k < count_; k += kLanes) {
      totals(&x_[k]).store(x + k);
      totals(&y_[k]).store(y + k);
    }
  }

  [[nodiscard]] double inverse_unit() const { return inverse_unit_; }

 private:
  template <int Vectors, class Kernel>
  PLANISH_INLINE void add_strip(const Sites& sites, Index begin, Index end, const Kernel& kernel) {
    std::array<Lanes, Vectors> s;
    std::array<Lanes, Vectors> term;
    std::array<Lanes, Vectors> y;
    PLANISH_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      const Index first = std::min(end, begin + Index{v} * kLanes);
      const Lanes x = Lanes::load(sites.x + first, end - first, sites.x[begin]);
      s[v] = (x - frame_.anchor) * inverse_unit_;
      term[v] = Lanes::load(sites.weight + first, end - first, 0) * kernel(x);
      y[v] = Lanes::load(sites.y + first, end - first, 0) - frame_.y_origin;
    }
    for (int k = 0; k < count_; ++k) {
      Lanes x_sum = x_[k];
      Lanes y_sum = y_[k];
      PLANISH_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        x_sum += term[v];
        y_sum += term[v] * y[v];
        term[v] *= s[v];
      }
      x_[k] = x_sum;
      y_[k] = y_sum;
    }
  }

  PLANISH_INLINE static Lanes totals(const Lanes* sums) {
    std::array<Lanes, kLanes> block;
    std::copy_n(sums, kLanes, block.begin());
    transpose(block.data());
    PLANISH_UNROLL
    for (int lane = 1; lane < kLanes; ++lane) block[0] += block[lane];
    return block[0];
  }

  Frame frame_;
  double inverse_unit_;
  int count_;
  Sums x_;
  Sums y_;
};

}  // namespace planish::detail
