#pragma once

#include "neighbors/sites.hpp"
#include "support/lanes.hpp"

// Silverman's (1984) spline kernel is exp(-a) sin(a + pi / 4), with a = |u| / sqrt 2. For
// z(a) = exp((i - 1) a), that is Re z + Im z up to a constant factor. Since z multiplies along the
// axis, one recursion from each end gives its sums exactly:
//
//     left(k) = z(gap before k) left(k - 1) + w_k          right(k) likewise
//
//     o--->o--->o--->   x   <---o<---o<---o          the sum at x is z left + z right

namespace planish::detail {

/// z over some distance, and its modulus.
struct Decay {
  double real;
  double imaginary;
  double envelope;
};

/// Three complex sums, each of which decays at its own rate.
using SweepSums = std::array<double, 6>;

/// The sites on either side of a query, and the decay from each.
struct Flanks {
  Index left;
  Index right;
  Decay from_left;
  Decay from_right;
};

/// Both recursions over some sites. Like the filters of the smoothing spline, they keep their state
/// only between blocks, and run again within each.
///
/// The sums are those of w z, of w y z, and of w and w y under |z|. If `Squared`, they are those of
/// w z^2, w |z| z and w |z|^2, which make up a variance.
template <bool Squared>
class Sweeps {
 public:
  static constexpr Index kBlock = 128;
  class Cursor;

  /// `weights` has one value a site. It and `sites` must outlive this.
  Sweeps(const Sites& sites, const double* weights, double bandwidth, Workers& workers);

  /// What was taken off y.
  [[nodiscard]] double y_origin() const { return y_origin_; }

 private:
  void add_site(Index site, SweepSums& sums) const;

  const Sites* sites_;
  const double* weights_;
  double rate_;
  double y_origin_;
  /// For each block, at the site before it over all up to there, and likewise at the site after it.
  std::array<Buffer<SweepSums>, 2> edges_;
};

/// Reads the sums at one place after another. It is fastest when those ascend.
template <bool Squared>
class Sweeps<Squared>::Cursor {
 public:
  explicit Cursor(const Sweeps& sweeps) : sweeps_(sweeps) {}

  /// Brings the places from the site before `site` to the one after it within reach.
  void move_to(Index site) {
    if (site < begin_ || site >= end_) fill(site / kBlock, true);
  }

  [[nodiscard]] Flanks at_site(Index site) const {
    return {site - 1, site + 1, step(site - begin_), step(site + 1 - begin_)};
  }

  /// Scaled so that the envelope is one at the nearer site, which keeps it from underflowing.
  [[nodiscard]] Flanks between(Index left, Index right, double x) const;

  /// Over both neighbours and all sites beyond them.
  [[nodiscard]] PLANISH_INLINE SweepSums around(const Flanks& place) const {
    SweepSums sums = decayed(left_[place.left + 1 - begin_], place.from_left);
    const SweepSums right = decayed(right_[place.right - begin_], place.from_right);
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += right[k];
    return sums;
  }

 private:
  friend Sweeps;
  using Steps = std::array<double, kBlock + kLanes>;

  PLANISH_INLINE static SweepSums decayed(const SweepSums& sums, const Decay& by) {
    const auto [re, im, envelope] = by;
    SweepSums result;
    const auto turn = [&](int k, double real, double imaginary) {
      result[k] = sums[k] * real - sums[k + 1] * imaginary;
      result[k + 1] = sums[k] * imaginary + sums[k + 1] * real;
    };
    if constexpr (Squared) {
      turn(0, re * re - im * im, 2 * re * im);
      turn(2, envelope * re, envelope * im);
    } else {
      turn(0, re, im);
      turn(2, re, im);
    }
    for (const int k : {4, 5}) result[k] = sums[k] * (Squared ? envelope * envelope : envelope);
    return result;
  }

  /// To the block's k-th site from the one before; zero past the ends of the axis.
  [[nodiscard]] Decay step(Index k) const { return {real_[k], imaginary_[k], envelope_[k]}; }
  void fill(Index block, bool from_edges);

  const Sweeps& sweeps_;
  Index begin_ = 0;
  Index end_ = 0;
  Steps real_;
  Steps imaginary_;
  Steps envelope_;
  std::array<SweepSums, kBlock + 1> left_;   ///< The left sums, from the site before the block on
  std::array<SweepSums, kBlock + 1> right_;  ///< The right sums, from the block's first site on
};

}  // namespace planish::detail
