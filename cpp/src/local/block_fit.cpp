#include "local/block_fit.hpp"

#include <numeric>
#include <optional>

#include "local/piece.hpp"
#include "neighbors/ranks.hpp"
#include "support/scratch.hpp"

namespace planish::detail {
namespace {

/// The first of the sites from `lo` to `hi` that is past their midpoint in x.
Index past_midpoint(const Sites& sites, Index lo, Index hi) {
  const double* x = sites.x;
  return std::lower_bound(x + lo + 1, x + hi - 1, std::midpoint(x[lo], x[hi - 1])) - x;
}

/// The site after a gap that takes up nearly all of a run, as between two clusters.
std::optional<Index> past_gap(const Sites& sites, Index lo, Index hi) {
  if (hi - lo < 3) return std::nullopt;
  const Index site = past_midpoint(sites, lo, hi);
  const double* x = sites.x;
  return x[site] - x[site - 1] > 0.8 * (x[hi - 1] - x[lo]) ? std::optional(site) : std::nullopt;
}

template <int Degree>
struct Workspace {
  template <class T>
  using PerGroup = std::array<T, kMostGroups>;

  std::array<PerGroup<Moments<Degree>>, 3> moments;
  PerGroup<Factor<Degree>> factors;
  PerGroup<Polynomial<Degree>> equivalent_kernels;
  PerGroup<Lanes> centres;  ///< Where t is zero, relative to the block's reference
  BatchColumn<double> doubtful;
  std::vector<Piece> pieces;
};

template <int Degree>
class BlockFit {
 public:
  BlockFit(const BatchProblem& problem, const WindowBatch& batch, Index begin, Index end,
           LocalFits& fits, Workspace<Degree>& space)
      : problem_(problem),
        tree_(*problem.data),
        sites_(tree_.sites()),
        batch_(batch),
        fits_(fits),
        space_(space),
        block_{batch, begin, end, batch.h[begin], 0, 0},
        last_(end - 1) {
    const Index nearest =
        problem.nearest_site(batch, problem.one_sided ? begin : std::midpoint(begin, last_));
    block_.reference = sites_.x[nearest];
    block_.y_origin = sites_.y[nearest];
    if (sites_.weight[nearest] == 0) {
      block_.y_origin = tree_.summarize(batch.lo[last_], batch.hi[begin]).y;
    }
    space_.pieces.clear();
  }

  /// Returns whether some query is left in doubt.
  bool fit_quickly() {
    if (wide_moments(problem_, block_, space_.moments[0].data())) return solve<1>({});
    plan_quick_pieces();
    const int count = static_cast<int>(space_.pieces.size());
    std::array<double, 3> offsets{};
    for (int p = 0; p < count; ++p) {
      moments_of(space_.pieces[p], space_.moments[p].data());
      offsets[p] = offset_of(space_.pieces[p]);
    }
    return solve<3>(offsets, count);
  }

  void fit_carefully() {
    for (Index group = 0; group < block_.groups(); ++group) {
      space_.factors[group] = Factor<Degree>::empty();
      set_doubt(group, 0.0);
    }
    if (problem_.remainders) {
      add_all_but_own_site();
    } else if (is_compact(problem_.kernel)) {
      add_compact_window();
    } else {
      add_fixed(Side::middle, batch_.lo[block_.begin], batch_.hi[last_]);
    }
    for (Index group = 0; group < block_.groups(); ++group) {
      space_.factors[group].finish();
      const PolynomialFit<Degree> fit(space_.factors[group], position(group), problem_.derivative);
      keep(group, fit, 0.0);
    }
    finish();
  }

 private:
  /// Solves the normal equations of up to `Most` pieces. Returns whether some query is in doubt.
  template <int Most>
  bool solve(const std::array<double, 3>& offsets, int pieces = Most) {
    const int count = std::min(pieces, Most);
    Lanes doubtful = 0.0;
    for (Index group = 0; group < block_.groups(); ++group) {
      // One piece has its anchor near the queries already.
      const Lanes centre = Most == 1 ? 0.0 : weighted_mean(group, offsets, count);
      Moments<Degree> total = space_.moments[0][group];
      if constexpr (Most > 1) {
        total.clear();
        for (int p = 0; p < count; ++p)
          total.add_shifted(space_.moments[p][group], offsets[p] - centre);
      }
      const auto factor = Factor<Degree>::of(total);
      const PolynomialFit<Degree> fit(factor, position(group) - centre, problem_.derivative);
      const Lanes doubt = fit.is_doubtful(total.size);
      set_doubt(group, doubt);
      doubtful = doubtful | doubt;
      keep(group, fit, centre);
    }
    finish();
    return any(doubtful);
  }

  [[nodiscard]] double offset_of(const Piece& piece) const {
    return (piece.anchor - block_.reference) / block_.unit;
  }
  [[nodiscard]] PLANISH_INLINE Lanes position(Index group) const {
    return (block_.load(batch_.x, group) - block_.reference) * (1 / block_.unit);
  }
  PLANISH_INLINE void set_doubt(Index group, Lanes doubt) {
    const Index first = block_.first_of(group);
    (doubt & 1.0).store(&space_.doubtful[first], block_.end - first);
  }

  [[nodiscard]] Piece make_piece(Side side, Index lo, Index hi, bool reaches_edge) const {
    if (hi - lo > 1) return {side, lo, hi, reaches_edge, tree_.summarize(lo, hi).x};
    const bool only_moving_sites_on_left = lo == hi && side == Side::left;
    return {side, lo, hi, reaches_edge, sites_.x[only_moving_sites_on_left ? lo - 1 : lo]};
  }

  void moments_of(const Piece& piece, Moments<Degree>* out, bool squared = false) const {
    const MomentTree& tree = squared ? *problem_.squared_weights : tree_;
    if (is_compact(problem_.kernel)) {
      compact_moments(problem_.kernel, squared, tree, block_, piece, out);
    } else {
      gaussian_moments(squared, tree, block_, piece, out);
    }
  }

  /// The inner half of the window, and the rest on either side.
  void plan_quick_pieces() {
    const Index first = block_.begin;
    std::vector<Piece>& pieces = space_.pieces;
    if (!is_compact(problem_.kernel)) {
      pieces.push_back({Side::middle, batch_.lo[first], batch_.hi[last_], false, block_.reference});
      return;
    }
    const double centre = std::midpoint(batch_.x[first], batch_.x[last_]);
    const double half = 0.5 * std::min(batch_.h[first], batch_.h[last_]);
    const double* x = sites_.x;
    if (problem_.one_sided) {
      const Index end = batch_.hi[first];
      const Index split = std::lower_bound(x + batch_.lo[last_], x + end - 1, centre - half) - x;
      if (batch_.lo[first] < split)
        pieces.push_back(make_piece(Side::left, batch_.lo[last_], split, true));
      pieces.push_back(make_piece(Side::newest, split, end, true));
      return;
    }
    const Index lo =
        std::lower_bound(x + batch_.lo[last_], x + batch_.mid[first], centre - half) - x;
    const Index hi =
        std::lower_bound(x + batch_.mid[last_], x + batch_.hi[first], centre + half) - x;
    if (batch_.lo[first] < lo) pieces.push_back(make_piece(Side::left, batch_.lo[last_], lo, true));
    if (lo < hi) pieces.push_back(make_piece(Side::middle, lo, hi, false));
    if (hi < batch_.hi[last_])
      pieces.push_back(make_piece(Side::right, hi, batch_.hi[first], true));
  }

  [[nodiscard]] PLANISH_INLINE Lanes weighted_mean(Index group,
                                                   const std::array<double, 3>& offsets,
                                                   int count) const {
    if constexpr (Degree == 0) {
      return 0.0;
    } else {
      Lanes weight = 0.0;
      Lanes moment = 0.0;
      for (int p = 0; p < count; ++p) {
        const Moments<Degree>& part = space_.moments[p][group];
        weight += part.x[0];
        moment += part.x[1] + offsets[p] * part.x[0];
      }
      return (weight > 0.0) & (moment / weight);
    }
  }

  void add_all_but_own_site() {
    const Index j = block_.begin;
    add_fixed(Side::left, batch_.lo[j], batch_.mid[j]);
    add_fixed(Side::right, batch_.mid[j] + 1, batch_.hi[j]);
    // If anything remains of the site, it is the reference: t is zero and the kernel one.
    DesignRow<Degree> row;
    row.fill(0.0);
    row[0] = 1.0;
    row[Degree + 1] = problem_.remainders->y[j] - block_.y_origin;
    space_.factors[0].rotate_in(problem_.remainders->weight[j], row);
  }

  /// Where a run from `lo` to `hi` ends if it grows toward `limit` without crossing a gap.
  [[nodiscard]] Index pad_right(Index lo, Index hi, Index limit) const {
    return std::max(hi, past_gap(sites_, lo, limit).value_or(limit));
  }
  [[nodiscard]] Index pad_left(Index limit, Index lo, Index hi) const {
    return std::min(lo, past_gap(sites_, limit, hi).value_or(limit));
  }

  /// Moving pieces cannot be split, so they get just enough fixed sites to be well conditioned.
  void add_compact_window() {
    constexpr Index kPadding = 12;
    const Index first = block_.begin;
    Index lo = batch_.lo[last_];
    Index hi = batch_.hi[first];
    Index left_end = batch_.mid[first];
    Index right_begin = batch_.mid[last_];
    if (const Index steps = lo - batch_.lo[first]; steps > 0) {
      const Index end =
          pad_right(lo - steps, lo, std::min(left_end, lo + std::max(steps, kPadding)));
      add_moving(make_piece(Side::left, std::exchange(lo, end), end, true));
    }
    if (const Index steps = batch_.hi[last_] - hi; steps > 0) {
      const Index begin =
          pad_left(std::max(right_begin, hi - std::max(steps, kPadding)), hi, hi + steps);
      add_moving(make_piece(Side::right, begin, std::exchange(hi, begin), true));
    }
    if (left_end < right_begin) {
      if (right_begin - left_end < kPadding) {
        left_end = pad_left(std::max(lo, left_end - kPadding), left_end, right_begin);
        right_begin = pad_right(left_end, right_begin, std::min(hi, right_begin + kPadding));
      }
      add_moving(make_piece(Side::middle, left_end, right_begin, false));
    }
    add_fixed(Side::left, lo, left_end);
    add_fixed(Side::right, right_begin, hi);
  }

  /// Where the normal equations of the latest piece magnify rounding too much.
  [[nodiscard]] PLANISH_INLINE Lanes is_ill_conditioned(Index group) const {
    // A piece then keeps eleven digits, so that many of them together still keep the eight
    // promised.
    constexpr double kMostCancellation = 3e4;
    const Moments<Degree>& moments = space_.moments[0][group];
    const auto factor = Factor<Degree>::of(moments);
    const Polynomial<Degree> size = factor.pivot_sizes(moments.size);
    Lanes sound = all_true();
    PLANISH_UNROLL
    for (int r = 0; r <= Degree; ++r)
      sound = sound & (size[r] <= kMostCancellation * factor.pivot[r]);
    return !(sound | (moments.size[0] <= kLeastPivot));
  }

  void add_moving(const Piece& piece) {
    moments_of(piece, space_.moments[0].data());
    for (Index group = 0; group < block_.groups(); ++group) {
      const Lanes before = Lanes::load(&space_.doubtful[block_.first_of(group)]) > 0.0;
      set_doubt(group, before | is_ill_conditioned(group));
    }
    merge(piece, Degree + 1);
  }

  void add_fixed(Side side, Index lo, Index hi) {
    if (lo == hi) return;
    const int rank = hi - lo == 1 ? 1 : Degree + 1;
    if (hi - lo >= rank) {
      const Piece piece = make_piece(side, lo, hi, false);
      moments_of(piece, space_.moments[0].data());
      bool sound = true;
      for (Index group = 0; hi - lo > 1 && sound && group < block_.groups(); ++group) {
        sound = !any(is_ill_conditioned(group));
      }
      if (sound) return merge(piece, rank);
    }
    // The midpoint in x falls between clusters, and soon between heavy rows.
    const Index split = past_midpoint(sites_, lo, hi);
    add_fixed(side, lo, split);
    add_fixed(side, split, hi);
  }

  void merge(const Piece& piece, int rank) {
    space_.pieces.push_back(piece);
    const Lanes offset = offset_of(piece);
    for (Index group = 0; group < block_.groups(); ++group) {
      auto part = Factor<Degree>::of(space_.moments[0][group]);
      for (int r = 0; r < rank; ++r) {
        shift_sums<Degree + 1>(part.rows[r].data(), offset);
        space_.factors[group].rotate_in(max(part.pivot[r], 0.0), part.rows[r]);
      }
    }
  }

  PLANISH_INLINE void keep(Index group, const PolynomialFit<Degree>& fit, Lanes centre) {
    const Index first = block_.first_of(group);
    problem_.store(fit, 1 / block_.unit, block_.y_origin, fits_, first, block_.end - first);
    if (!problem_.squared_weights) return;
    space_.equivalent_kernels[group] = fit.equivalent_kernel();
    for (Lanes& term : space_.equivalent_kernels[group])
      term = problem_.in_unit_of_x(term, 1 / block_.unit);
    space_.centres[group] = centre;
  }

  void finish() {
    if (problem_.squared_weights) store_variances();
    if (is_compact(problem_.kernel) || !problem_.unit_leverage) return;
    for (Index group = 0; group < block_.groups(); ++group) {
      const Index first = block_.first_of(group);
      const Lanes own_weight = exp(0.5 * square(position(group)));
      (Lanes::load(&fits_.unit_leverage[first]) * own_weight)
          .store(&fits_.unit_leverage[first], block_.end - first);
    }
  }

  void store_variances() {
    std::fill(&fits_.variance[block_.begin], &fits_.variance[block_.end], 0.0);
    for (const Piece& piece : space_.pieces) {
      moments_of(piece, space_.moments[0].data(), true);
      for (Index group = 0; group < block_.groups(); ++group) {
        Polynomial<Degree> p = space_.equivalent_kernels[group];
        recentre(p.data(), Degree, offset_of(piece) - space_.centres[group]);
        const Index first = block_.first_of(group);
        Lanes total = Lanes::load(&fits_.variance[first]);
        for (int r = 0; r <= Degree; ++r) {
          for (int k = 0; k <= Degree; ++k)
            total += p[r] * space_.moments[0][group].x[r + k] * p[k];
        }
        total.store(&fits_.variance[first], block_.end - first);
      }
    }
  }

  const BatchProblem& problem_;
  const MomentTree& tree_;
  const Sites& sites_;
  const WindowBatch& batch_;
  LocalFits& fits_;
  Workspace<Degree>& space_;
  Block block_;
  Index last_;
};

/// The query at which an edge or the middle of the window crosses a gap. No moving piece across
/// that could be well conditioned.
std::optional<Index> query_past_gap(const Sites& sites, const WindowBatch& batch, Index begin,
                                    Index end) {
  for (const auto* column : {&batch.lo, &batch.mid, &batch.hi}) {
    const Index past = column == &batch.hi ? 1 : 0;
    const Index* site = column->data();
    const auto gap =
        past_gap(sites, site[begin] - past, std::min(sites.size, site[end - 1] + 1 - past));
    if (gap) return std::lower_bound(site + begin + 1, site + end - 1, *gap + past) - site;
  }
  return std::nullopt;
}

/// Refits the stretch from the first to the last doubtful query of a range.
template <int Degree>
void resolve_doubts(const BatchProblem& problem, const WindowBatch& batch, Index begin, Index end,
                    LocalFits& fits, Workspace<Degree>& space) {
  const BatchColumn<double>& doubtful = space.doubtful;
  while (begin < end && doubtful[begin] == 0) ++begin;
  while (begin < end && doubtful[end - 1] == 0) --end;
  if (begin == end) return;
  if (problem.one_sided) {
    // The careful pieces are for windows with two sides, unless nothing moves.
    for (Index j = begin; j < end; ++j) {
      if (doubtful[j] != 0) BlockFit<Degree>(problem, batch, j, j + 1, fits, space).fit_carefully();
    }
    return;
  }
  std::optional<Index> split = query_past_gap(problem.data->sites(), batch, begin, end);
  if (!split) {
    BlockFit<Degree>(problem, batch, begin, end, fits, space).fit_carefully();
    if (end - begin == 1) return;
    split = std::midpoint(begin, end);
  }
  resolve_doubts<Degree>(problem, batch, begin, *split, fits, space);
  resolve_doubts<Degree>(problem, batch, *split, end, fits, space);
}

Index compact_block_end(const WindowBatch& batch, Index first, Index limit, bool one_sided) {
  const Index last_lo =
      std::min(batch.mid[first] - (one_sided ? 1 : 0), batch.lo[first] + kMostBlockSteps);
  const Index last_mid = std::min(batch.hi[first] + (one_sided ? kMostBlockSteps : 0),
                                  batch.mid[first] + kMostBlockSteps);
  const Index last_hi = batch.hi[first] + kMostBlockSteps;
  // In a wider block, the polynomials would be expanded too far from their anchors.
  constexpr double kWidestBlock = 0.6;  // Of h
  const double last_x = batch.x[first] + (one_sided ? 0.75 : 1) * kWidestBlock * batch.h[first];
  // Each says by its sign whether a query ends the block, so that a strip needs only one branch.
  const auto room_at = [&](Index j) {
    return (last_lo - batch.lo[j]) | (last_mid - batch.mid[j]) | (last_hi - batch.hi[j]) |
           (batch.lo[j] - batch.lo[j - 1]) | (batch.mid[j] - batch.mid[j - 1]) |
           (batch.hi[j] - batch.hi[j - 1]);
  };
  constexpr Index kStrip = 32;
  Index j = first + 1;
  for (; j + kStrip <= limit && batch.x[j + kStrip - 1] <= last_x; j += kStrip) {
    Index room = 0;
    for (Index k = 0; k < kStrip; ++k) room |= room_at(j + k);
    if (room < 0) break;
  }
  while (j < limit && batch.x[j] <= last_x && room_at(j) >= 0) ++j;
  return j;
}

/// The series in the block's width converges by the product of that and the window's, in units of
/// h.
Index gaussian_block_end(const Sites& sites, const WindowBatch& batch, Index first, Index limit) {
  const double x = batch.x[first];
  const double h = batch.h[first];
  const double radius = std::max(x - sites.x[batch.lo[first]], sites.x[batch.hi[first] - 1] - x);
  return first_not_below(batch.x.data(), first + 1, limit, x + h * std::min(1.0, 9 * h / radius));
}

}  // namespace

template <int Degree>
Index fit_block(const BatchProblem& problem, const WindowBatch& batch, Index first,
                LocalFits& fits) {
  const Scratch<Workspace<Degree>> space;
  if (problem.remainders) {
    BlockFit<Degree>(problem, batch, first, first + 1, fits, *space).fit_carefully();
    return first + 1;
  }
  const Index limit = std::min(batch.size, first + kMostBlockQueries);
  const Index end = is_compact(problem.kernel)
                        ? compact_block_end(batch, first, limit, problem.one_sided)
                        : gaussian_block_end(problem.data->sites(), batch, first, limit);
  if (BlockFit<Degree>(problem, batch, first, end, fits, *space).fit_quickly()) {
    resolve_doubts<Degree>(problem, batch, first, end, fits, *space);
  }
  return end;
}

template Index fit_block<0>(const BatchProblem&, const WindowBatch&, Index, LocalFits&);
template Index fit_block<1>(const BatchProblem&, const WindowBatch&, Index, LocalFits&);
template Index fit_block<2>(const BatchProblem&, const WindowBatch&, Index, LocalFits&);
template Index fit_block<3>(const BatchProblem&, const WindowBatch&, Index, LocalFits&);

}  // namespace planish::detail
