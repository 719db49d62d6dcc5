#include <cmath>
#include <numbers>
#include <numeric>

#include "local/piece.hpp"

// The moments of `block_fit.hpp` for the Gaussian kernel. In units of h about the block's centre, a
// site at t has this weight from a query at d:
//
//     exp(-(t - d)^2 / 2)  =  exp(-d^2 / 2)  exp(-t^2 / 2)  sum_k (t d)^k / k!
//
//     sites    . . . . . . . . . . . . . . . . . . . . .      one set of power sums in t
//     queries                  d d d 0 d d d                  one series in d for each
//
// The first factor cancels in a fit. So one set of power sums under the centre's weights gives
// every query's moments, accurate relative to their own size however far the data are. That is the
// expansion of the improved fast Gauss transform (Yang, Duraiswami, Gumerov and Davis 2003), taken
// about the queries and not the data.

namespace planish::detail {
namespace {

constexpr int kMostSeriesTerms = kMostSums - 2 * kMostDegree - 1;

struct Expansion {
  double centre;
  double reference;  ///< Where the weight is one
  double inverse_h;
  double reach;  ///< The largest |d|, in units of h

  [[nodiscard]] PLANISH_INLINE Lanes weight(Lanes x) const {
    return gaussian_ratio(x, reference, centre, inverse_h);
  }
};

int series_terms(double reach, int degree) {
  // Term k is at most reach^k / sqrt(k!), and each power of t adds a factor near sqrt(k).
  int terms = 1;
  for (double squared = 1; terms < kMostSeriesTerms; ++terms) {
    squared *= reach * reach / terms;
    double bound = squared;
    for (int r = 0; r < 2 * degree; ++r) bound *= terms;
    if (bound < 1e-29) break;
  }
  return terms;
}

/// Multiplies the power sums of narrow nodes by the Taylor series of the Gaussian over each.
void weigh_nodes(MomentTree::NodeGroup& group, int available, int wanted,
                 const Expansion& expansion) {
  const Lanes u = (group.centre - expansion.centre) * expansion.inverse_h;
  std::array<Lanes, kGaussianTerms> series;
  series[0] = expansion.weight(group.centre);
  series[1] = -u * series[0];
  PLANISH_UNROLL
  for (int k = 2; k < kGaussianTerms; ++k)
    series[k] = (u * series[k - 1] + series[k - 2]) * (-1.0 / k);
  for (int r = 0; r < wanted; ++r) {
    Lanes x = 0.0;
    Lanes y = 0.0;
    for (int k = 0; k < std::min(kGaussianTerms, available - r); ++k) {
      x += series[k] * group.x[r + k];
      y += series[k] * group.y[r + k];
    }
    group.x[r] = x;
    group.y[r] = y;
  }
}

void weighted_sums(const MomentTree& tree, const Piece& piece, const Frame& frame,
                   const Expansion& expansion, int count, double* x, double* y) {
  PowerSums sums(frame, count);
  MomentTree::NodeGroup group;
  const auto flush = [&] {
    group.unpack(tree.count(), expansion.inverse_h);
    weigh_nodes(group, tree.count(), count, expansion);
    sums.add_shifted(group.x, group.y, group.centre, group.y_origin);
  };
  tree.cover(
      piece.lo, piece.hi,
      [&](const double* node) {
        // Below this product the truncated series is good to about 1e-14 of the node's own weight.
        constexpr double kNarrow = 1.0;
        const double u =
            std::abs(node[MomentTree::kCentre] - expansion.centre) * expansion.inverse_h;
        return (u + expansion.reach + 2.5) * node[MomentTree::kRadius] * expansion.inverse_h <=
               kNarrow;
      },
      [&](const double* node) {
        if (group.add(node)) flush();
      },
      [&](Index begin, Index end) {
        sums.add_sites(tree.sites(), begin, end,
                       [&](Lanes site) { return expansion.weight(site); });
      });
  if (!group.empty()) flush();
  sums.store(x, y);
}

}  // namespace

template <int Degree>
void gaussian_moments(bool squared, const MomentTree& tree, const Block& block, const Piece& piece,
                      Moments<Degree>* out) {
  const WindowBatch& batch = block.batch;
  // The squared kernel is the same one with a narrower h.
  const double narrowing = squared ? std::numbers::sqrt2 : 1;
  const double h = block.unit / narrowing;
  const double centre = std::midpoint(batch.x[block.begin], batch.x[block.end - 1]);
  const Expansion expansion{
      centre, block.reference, 1 / h,
      std::max(centre - batch.x[block.begin], batch.x[block.end - 1] - centre) / h};
  const int terms = series_terms(expansion.reach, Degree);
  std::array<double, kMostSums> x;
  std::array<double, kMostSums> y;
  weighted_sums(tree, piece, {piece.anchor, h, block.y_origin}, expansion,
                whole_lanes(terms + 2 * Degree + 1), x.data(), y.data());

  // The first term that is left out counts as rounding, so a series that has not converged is
  // found doubtful like any other loss of digits.
  std::array<double, Degree + 1> size{};
  std::array<double, kMostSeriesTerms> inverse;
  double term = 1;
  for (int k = 0; k <= terms; ++k) {
    const double share = k == terms ? 1e14 : 1;
    for (int r = 0; r <= Degree; ++r) size[r] += share * term * std::abs(x[k + 2 * r]);
    if (k < terms) term *= expansion.reach * (inverse[k] = 1.0 / (k + 1));
  }

  for (Index group = 0; group < block.groups(); ++group) {
    const Lanes d = (block.load(batch.x, group) - centre) * expansion.inverse_h;
    Moments<Degree> moments;
    moments.clear();
    Lanes scale = 1.0;
    if (piece.anchor != block.reference) {
      scale = exp(d * ((piece.anchor - block.reference) * expansion.inverse_h));
    }
    Lanes coefficient = scale;
    for (int k = 0; k < terms; ++k) {
      PLANISH_UNROLL
      for (int r = 0; r <= 2 * Degree; ++r) moments.x[r] += coefficient * x[k + r];
      PLANISH_UNROLL
      for (int r = 0; r <= Degree; ++r) moments.y[r] += coefficient * y[k + r];
      coefficient *= d * inverse[k];
    }
    PLANISH_UNROLL
    for (int r = 0; r <= Degree; ++r) moments.size[r] = scale * size[r];
    if (squared) {
      double to_unit = 1;
      for (int r = 1; r <= 2 * Degree; ++r) moments.x[r] *= to_unit /= narrowing;
    }
    out[group] = moments;
  }
}

template void gaussian_moments(bool, const MomentTree&, const Block&, const Piece&, Moments<0>*);
template void gaussian_moments(bool, const MomentTree&, const Block&, const Piece&, Moments<1>*);
template void gaussian_moments(bool, const MomentTree&, const Block&, const Piece&, Moments<2>*);
template void gaussian_moments(bool, const MomentTree&, const Block&, const Piece&, Moments<3>*);

}  // namespace planish::detail
