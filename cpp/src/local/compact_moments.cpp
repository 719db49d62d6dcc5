#include "local/kernel_polynomial.hpp"
#include "local/running_sums.hpp"
#include "support/scratch.hpp"

namespace planish::detail {
namespace {

/// Row i holds a piece's power sums once i sites have joined it or crossed its middle.
struct Table {
  alignas(Lanes) std::array<double, (kMostBlockSteps + 1) * 2 * 16> rows;
  Seeds seeds;
  /// The sums of a middle piece with no regard to side
  std::array<double, 2 * kMostSums> total;
};

Motion motion_of(const Block& block, const Piece& piece, bool even) {
  const bool moves = piece.side == Side::middle ? !even : piece.reaches_edge;
  return moves ? Motion::of(block, piece.side) : Motion{block.batch.mid.data(), 0, 0, 0};
}

/// Fills the rows after the first.
template <int XSums, int YSums>
void extend_table(const Motion& motion, Table& table) {
  double* row = table.rows.data();
  RunningSums<XSums, YSums> sums(row, table.seeds, motion);
  for (Index steps = motion.steps; steps > 0; --steps) {
    sums.add_next_site();
    sums.store(row += XSums + YSums);
  }
}

/// Sets the first row and seeds the others. A middle piece's rows hold right less left.
void start_table(const MomentTree& tree, const Block& block, const Piece& piece,
                 const Motion& motion, int x_sums, Table& table) {
  const Frame frame{piece.anchor, block.unit, block.y_origin};
  const bool signed_sums = piece.side == Side::middle && motion.direction != 0;
  std::array<double, kMostSums> x;
  std::array<double, kMostSums> y;
  double* row = table.rows.data();
  tree.sums(signed_sums ? motion.start : piece.lo, piece.hi, frame, x.data(), y.data());
  std::copy_n(x.begin(), x_sums, row);
  std::copy_n(y.begin(), x_sums, row + x_sums);
  if (signed_sums) {
    tree.sums(piece.lo, motion.start, frame, x.data(), y.data());
    for (int k = 0; k < 2 * x_sums; ++k) {
      const double left = k < x_sums ? x[k] : y[k - x_sums];
      table.total[k] = row[k] + left;
      row[k] -= left;
    }
  }
  table.seeds.set(tree.sites(), motion, frame, signed_sums ? -2 : 1);
}

template <class Shape, int Degree, bool WithY>
class PieceMoments {
 public:
  static void compute(const MomentTree& tree, const Block& block, const Piece& piece,
                      Moments<Degree>* out) {
    const Scratch<Table> scratch;
    Table& table = *scratch;
    const Motion motion = motion_of(block, piece, Shape::kEven);
    start_table(tree, block, piece, motion, kX, table);
    extend_table<kX, kY>(motion, table);
    if constexpr (!Shape::kEven) {
      if (piece.side == Side::middle) return evaluate<true>(block, piece, motion, table, out);
    }
    evaluate<false>(block, piece, motion, table, out);
  }

 private:
  static constexpr int kTerms = Shape::kTerms;
  static constexpr int kSizeTerms = std::min(kTerms, 4);
  static constexpr int kX = whole_lanes(kTerms + 2 * Degree);
  static constexpr int kY = WithY ? whole_lanes(kTerms + Degree) : 0;
  static_assert((kX + kY) * (kMostBlockSteps + 1) <= std::tuple_size_v<decltype(Table::rows)>);

  template <int Terms, class Sum>
  PLANISH_INLINE static void add(const Lanes* kernel, const Sum* sums, Moments<Degree>& moments) {
    weigh<Terms, 2 * Degree + 1>(kernel, sums, moments.x.data());
    if constexpr (WithY) weigh<Terms, Degree + 1>(kernel, sums + kX, moments.y.data());
  }

  template <bool Signed>
  static void evaluate(const Block block, const Piece piece, const Motion motion,
                       const Table& table, Moments<Degree>* out) {
    const double sign = piece.side == Side::left || piece.side == Side::newest ? -1 : 1;
    for (Index group = 0; group < block.groups(); ++group) {
      std::array<const double*, kLanes> rows;
      PLANISH_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) {
        const Index query = std::min(block.first_of(group) + lane, block.end - 1);
        rows[lane] = &table.rows[motion.steps_to(motion.position[query]) * (kX + kY)];
      }
      const Lanes h = block.load(block.batch.h, group);
      const Lanes inverse_h = 1.0 / h;
      const Lanes distance = (piece.anchor - block.load(block.batch.x, group)) * sign;
      const Lanes slope = inverse_h * (sign * block.unit);
      std::array<Lanes, kX + kY> sums;
      Moments<Degree> moments;
      moments.x.fill(-0.0);
      moments.y.fill(-0.0);
      moments.size.fill(-0.0);
      if constexpr (Signed) {
        std::array<Lanes, kTerms> even;
        std::array<Lanes, kTerms> odd;
        middle_polynomials<Shape>(distance * inverse_h, slope, even, odd);
        load_records(rows, kX + kY, sums.data());
        add<kEvenTerms<Shape>>(even.data(), table.total.data(), moments);
        add<kOddTerms<Shape>>(odd.data(), sums.data(), moments);
        PLANISH_UNROLL
        for (int r = 0; r <= Degree; ++r) moments.size[r] = table.total[2 * r];
      } else {
        const auto kernel =
            side_polynomial<Shape>(distance * inverse_h, (h - distance) * inverse_h, slope);
        load_records(rows, kX + kY, sums.data());
        add<kTerms>(kernel.data(), sums.data(), moments);
        // The kernel's zero at the edge is at most triple, so later terms are no larger.
        PLANISH_UNROLL
        for (int k = 0; k < kSizeTerms; ++k) {
          PLANISH_UNROLL
          for (int r = 0; r <= Degree; ++r) moments.size[r] += abs(kernel[k] * sums[k + 2 * r]);
        }
      }
      out[group] = moments;
    }
  }
};

}  // namespace

template <int Degree>
void compact_moments(Kernel kernel, bool squared, const MomentTree& tree, const Block& block,
                     const Piece& piece, Moments<Degree>* out) {
  visit_compact(kernel, [&]<class Shape>(Shape /*shape*/) {
    if (squared) {
      PieceMoments<typename Shape::Squared, Degree, false>::compute(tree, block, piece, out);
    } else {
      PieceMoments<Shape, Degree, true>::compute(tree, block, piece, out);
    }
  });
}

template void compact_moments(Kernel, bool, const MomentTree&, const Block&, const Piece&,
                              Moments<0>*);
template void compact_moments(Kernel, bool, const MomentTree&, const Block&, const Piece&,
                              Moments<1>*);
template void compact_moments(Kernel, bool, const MomentTree&, const Block&, const Piece&,
                              Moments<2>*);
template void compact_moments(Kernel, bool, const MomentTree&, const Block&, const Piece&,
                              Moments<3>*);

}  // namespace planish::detail
