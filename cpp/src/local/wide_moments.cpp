#include <optional>

#include "local/kernel_polynomial.hpp"
#include "local/running_sums.hpp"
#include "support/scratch.hpp"

// The moments of `block_fit.hpp` where a tricube window holds tens of thousands of sites.
//
// The tricube's polynomials meet each other at the query, and zero at the edges, with two
// derivatives in common. A site at a distance d from such a joint therefore changes its weight by
// about (d / h)^3 if it is put on the wrong side. In a wide window that is rounding for the nearest
// few sites, so a run of neighbouring queries can share one set of power sums:
//
//     sites     . . . . : : | | | | | | | | : : | | | | | | | | : : . . . .
//                        ^                   ^                   ^
//                where the sums of a run begin, change sign, and end
//
// Each query still has its own kernel. What the sites marked : can do to a value is bounded
// beforehand, and a block where that could show is left to the three pieces.

namespace planish::detail {
namespace {

using Tricube = CompactShape<3, 3>;

/// Of the spread of y. It takes every site at its worst, so errors are a hundred times smaller.
constexpr double kLargestBound = 1e-10;
constexpr Index kFewestWideSites = 16'000;
constexpr Index kLongestRun = Index{4} * kLanes;
constexpr std::array kSides{Side::left, Side::middle, Side::right};

/// The largest weight and the largest weighted |y - origin| of some sites, and the sums of those.
struct Sizes {
  Lanes heaviest = 0.0;
  Lanes wildest = 0.0;
  Lanes weight = 0.0;
  Lanes deviation = 0.0;

  Sizes(const Sites& sites, Index begin, Index end, double y_origin) {
    for (Index i = begin; i < end; i += kLanes) {
      const Lanes w = Lanes::load(sites.weight + i, end - i, 0);
      const Lanes off = w * abs(Lanes::load(sites.y + i, end - i, 0) - y_origin);
      heaviest = max(heaviest, w);
      wildest = max(wildest, off);
      weight += w;
      deviation += off;
    }
  }
};

template <int Degree>
class WideBlock {
  static constexpr int kSums = whole_lanes(Tricube::kTerms + 2 * Degree);
  using Row = std::array<double, size_t{2} * kSums>;  ///< The sums of x, and then those of y

 public:
  struct Workspace {
    Seeds seeds;
    /// For each side and run. The middle's rows hold only the sites that have crossed it.
    alignas(Lanes) std::array<std::array<Row, kMostGroups>, kSides.size()> rows;
  };

  WideBlock(const BatchProblem& problem, const Block& block, Workspace& space)
      : problem_(problem),
        sites_(problem.data->sites()),
        block_(block),
        batch_(block.batch),
        frame_{block.reference, block.unit, block.y_origin},
        space_(space) {}

  bool compute(Moments<Degree>* out) {
    const Index middle = batch_.mid[block_.begin];
    const std::array fixed{sums_over(batch_.lo[block_.end - 1], middle), Row{},
                           sums_over(middle, batch_.hi[block_.begin])};
    const auto exposures = find_exposures(fixed[0], fixed[2]);
    if (!exposures) return false;
    while (!is_within_bound(*exposures)) {
      if (run_length_ == kLanes) return false;
      run_length_ /= 2;
    }
    for (size_t side = 0; side < kSides.size(); ++side)
      fill_rows(kSides[side], fixed[side], space_.rows[side].data());
    const auto& [left, crossed, right] = space_.rows;
    const Index groups_a_run = run_length_ / kLanes;
    for (Index run = 0; run < runs(); ++run) {
      const Index first = run * groups_a_run;
      weigh_groups(left[run], crossed[run], right[run], first,
                   std::min(first + groups_a_run, block_.groups()), out);
    }
    return true;
  }

 private:
  /// For each side, what one misplaced site can do to a value, over the cube of its distance in h.
  using Exposures = std::array<double, kSides.size()>;

  [[nodiscard]] Index runs() const { return ceil_div(block_.end - block_.begin, run_length_); }

  /// The first and the last query of a run.
  [[nodiscard]] std::pair<Index, Index> ends_of(Index run) const {
    const Index first = block_.begin + run * run_length_;
    return {first, std::min(first + run_length_, block_.end) - 1};
  }

  [[nodiscard]] Row sums_over(Index lo, Index hi) const {
    std::array<double, kMostSums> x;
    std::array<double, kMostSums> y;
    problem_.data->sums(lo, hi, frame_, x.data(), y.data());
    Row row;
    std::copy_n(x.begin(), kSums, row.begin());
    std::copy_n(y.begin(), kSums, row.begin() + kSums);
    return row;
  }

  /// The scale of y: how far it lies from its origin near the queries, and on either side.
  [[nodiscard]] double spread(const Row& left, const Row& right) const {
    constexpr Index kNearby = 64;
    const Index middle = batch_.mid[block_.begin];
    const Sizes nearby(sites_, std::max(batch_.lo[block_.end - 1], middle - kNearby),
                       std::min(batch_.hi[block_.begin], middle + kNearby), frame_.y_origin);
    return sum(nearby.deviation) / sum(nearby.weight) +
           (std::abs(left[kSums]) + std::abs(right[kSums])) / (left[0] + right[0]);
  }

  /// From a trial fit of the first queries. Nothing if sums about one anchor lose too many digits.
  [[nodiscard]] std::optional<Exposures> find_exposures(const Row& left, const Row& right) const {
    // How fast the polynomials on the two sides of each joint part, with room for higher powers.
    constexpr Exposures kCubicTerms{30, 7, 30};
    Moments<Degree> moments;
    weigh_groups(left, Row{}, right, 0, 1, &moments);
    const auto factor = Factor<Degree>::of(moments);
    const PolynomialFit<Degree> fit(factor, 0.0, problem_.derivative);
    if (any(fit.is_doubtful(moments.size) | (fit.degree < Degree))) return std::nullopt;
    const double scale = spread(left, right);
    Exposures exposures{};
    for (size_t side = 0; side < kSides.size(); ++side) {
      const Polynomial<Degree> share = fit.equivalent_kernel();
      const Lanes joint = static_cast<double>(side) - 1;
      // Each term counts by its size, since a zero of their sum would not hold for all queries.
      Lanes largest_share = 0.0;
      for (int k = Degree; k >= 0; --k) largest_share = largest_share * abs(joint) + abs(share[k]);
      const Index* position = Motion::of(block_, kSides[side]).position;
      const Sizes moving(sites_, position[block_.begin], position[block_.end - 1], frame_.y_origin);
      const double wildest = largest(moving.wildest);
      exposures[side] = kCubicTerms[side] * largest_share[0] *
                        (largest(moving.heaviest) + (wildest > 0 ? wildest / scale : 0));
    }
    return exposures;
  }

  [[nodiscard]] bool is_within_bound(const Exposures& exposures) const {
    const double* x = sites_.x;
    const double inverse_h = 1 / std::min(batch_.h[block_.begin], batch_.h[block_.end - 1]);
    for (size_t side = 0; side < kSides.size(); ++side) {
      const Motion motion = Motion::of(block_, kSides[side]);
      const double outward = static_cast<double>(side) - 1;
      const auto joint = [&](Index j) { return batch_.x[j] + outward * batch_.h[j]; };
      double worst = 0;
      for (Index run = 0; motion.steps > 0 && run < runs(); ++run) {
        const auto [first, last] = ends_of(run);
        const Index lo = motion.position[first];
        const Index hi = motion.position[last];
        const Index cut = std::min((lo + hi) / 2, sites_.size - 1);
        const double distance = inverse_h * std::max(x[std::max<Index>(cut - 1, 0)] - joint(first),
                                                     joint(last) - x[cut]);
        const Index misplaced = (hi - lo + 1) / 2;
        worst = std::max(worst, static_cast<double>(misplaced) * distance * square(distance));
      }
      if (!(exposures[side] * worst <= kLargestBound)) return false;
    }
    return true;
  }

  /// Gives each run the sums out to the middle of the sites that its queries pass.
  void fill_rows(Side side, const Row& fixed, Row* rows) {
    const Motion motion = Motion::of(block_, side);
    space_.seeds.set(sites_, motion, frame_, 1);
    RunningSums<kSums, kSums> sums(fixed.data(), space_.seeds, motion);
    Index taken = 0;
    for (Index i = 0, count = runs(); i < count; ++i) {
      const Index run = side == Side::left ? count - 1 - i : i;
      const auto [first, last] = ends_of(run);
      const Index steps = motion.steps_to((motion.position[first] + motion.position[last]) / 2);
      for (; taken < steps; ++taken) sums.add_next_site();
      sums.store(rows[run].data());
    }
  }

  /// The moments of the groups from `begin` to `end`, which share their sums.
  void weigh_groups(const Row& left, const Row& crossed, const Row& right, Index begin, Index end,
                    Moments<Degree>* out) const {
    // The sizes of the tricube's coefficients add up to this.
    constexpr double kCoefficientSizes = 8;
    Row total;
    Row balance;  // Right of the queries less left of them
    for (int k = 0; k < 2 * kSums; k += kLanes) {
      const Lanes on_left = Lanes::load(&left[k]);
      const Lanes on_right = Lanes::load(&right[k]);
      (on_right + on_left).store(&total[k]);
      (on_right - on_left - 2.0 * Lanes::load(&crossed[k])).store(&balance[k]);
    }
    for (Index group = begin; group < end; ++group) {
      const Lanes inverse_h = 1.0 / block_.load(batch_.h, group);
      std::array<Lanes, Tricube::kTerms> even;
      std::array<Lanes, Tricube::kTerms> odd;
      middle_polynomials<Tricube>((frame_.anchor - block_.load(batch_.x, group)) * inverse_h,
                                  frame_.unit * inverse_h, even, odd);
      Moments<Degree> moments;
      moments.x.fill(-0.0);
      moments.y.fill(-0.0);
      weigh<kEvenTerms<Tricube>, 2 * Degree + 1>(even.data(), &total[0], moments.x.data());
      weigh<kEvenTerms<Tricube>, Degree + 1>(even.data(), &total[kSums], moments.y.data());
      weigh<kOddTerms<Tricube>, 2 * Degree + 1>(odd.data(), &balance[0], moments.x.data());
      weigh<kOddTerms<Tricube>, Degree + 1>(odd.data(), &balance[kSums], moments.y.data());
      PLANISH_UNROLL
      for (int r = 0; r <= Degree; ++r) moments.size[r] = kCoefficientSizes * total[2 * r];
      out[group] = moments;
    }
  }

  const BatchProblem& problem_;
  const Sites& sites_;
  const Block block_;
  const WindowBatch& batch_;
  const Frame frame_;
  Workspace& space_;
  Index run_length_ = kLongestRun;
};

}  // namespace

template <int Degree>
bool wide_moments(const BatchProblem& problem, const Block& block, Moments<Degree>* out) {
  // In a block this narrow, the trial fit of the first queries speaks for all.
  constexpr double kWidestBlock = 0.1;  // Of h
  const WindowBatch& batch = block.batch;
  const Index last = block.end - 1;
  if (problem.kernel != Kernel::tricube || problem.one_sided || problem.squared_weights ||
      batch.hi[block.begin] - batch.lo[last] < kFewestWideSites ||
      batch.x[last] - batch.x[block.begin] > kWidestBlock * block.unit ||
      std::abs(batch.x[last] - block.reference) > kWidestBlock * block.unit)
    return false;
  const Scratch<typename WideBlock<Degree>::Workspace> space;
  return WideBlock<Degree>(problem, block, *space).compute(out);
}

template bool wide_moments(const BatchProblem&, const Block&, Moments<0>*);
template bool wide_moments(const BatchProblem&, const Block&, Moments<1>*);
template bool wide_moments(const BatchProblem&, const Block&, Moments<2>*);
template bool wide_moments(const BatchProblem&, const Block&, Moments<3>*);

}  // namespace planish::detail
