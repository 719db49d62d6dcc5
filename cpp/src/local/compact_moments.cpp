#include "local/piece.hpp"
#include "support/scratch.hpp"

namespace planish::detail {
namespace {

/// Row i holds a piece's power sums once i sites have joined it or crossed its middle.
struct Table {
  alignas(Lanes) std::array<double, (kMostBlockSteps + 1) * 2 * 16> rows;
  // For each moving site: its first powers times its weight, s^kLanes, and y.
  std::array<Lanes, kMostBlockSteps + kLanes> seed;
  std::array<double, kMostBlockSteps + kLanes> stride;
  std::array<double, kMostBlockSteps + kLanes> y;
  /// The sums of a middle piece with no regard to side
  std::array<double, 2 * kMostSums> total;
};

/// Which sites move, and where each query finds its row of the table.
struct Motion {
  const Index* position;  ///< A column of the batch
  Index start;
  Index direction;  ///< Zero if nothing moves
  Index steps;

  [[nodiscard]] Index row(Index query) const { return direction * (position[query] - start); }
};

Motion motion_of(const Block& block, const Piece& piece, bool even) {
  const WindowBatch& batch = block.batch;
  const Index last = block.end - 1;
  if (piece.side == Side::middle && !even) {
    return {batch.mid.data(), batch.mid[block.begin], 1, batch.mid[last] - batch.mid[block.begin]};
  }
  if (!piece.reaches_edge) return {batch.mid.data(), 0, 0, 0};
  if (piece.side == Side::left) {
    return {batch.lo.data(), piece.lo, -1, piece.lo - batch.lo[block.begin]};
  }
  return {batch.hi.data(), piece.hi, 1, batch.hi[last] - piece.hi};
}

void seed_table(const Sites& sites, const Motion& motion, const Frame frame, double factor,
                Table& table) {
  const Index first = motion.direction < 0 ? motion.start - motion.steps : motion.start;
  const double inverse_unit = 1 / frame.unit;
  // Local copies, since a vector store may alias anything and would force a reload of each.
  const double* x = sites.x + first;
  const double* weight = sites.weight + first;
  const double* y = sites.y + first;
  for (Index i = 0, steps = motion.steps, available = sites.size - first; i < steps;
       i += kLanes, available -= kLanes) {
    // The next block goes on from here, too much later for the processor to see a stream.
    const Index ahead = i + std::min(available - 1, steps);
    for (const double* column : {x, weight, y}) prefetch(column + ahead);
    const Lanes s = (Lanes::load(x + i, available, 0) - frame.anchor) * inverse_unit;
    std::array<Lanes, kLanes> powers;
    powers[0] = Lanes::load(weight + i, available, 0) * factor;
    Lanes stride = s;
    PLANISH_UNROLL
    for (int k = 1; k < kLanes; ++k) powers[k] = powers[k - 1] * s;
    PLANISH_UNROLL
    for (int k = 1; k < kLanes; k *= 2) stride *= stride;
    transpose(powers.data());
    PLANISH_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) table.seed[i + lane] = powers[lane];
    stride.store(&table.stride[i]);
    (Lanes::load(y + i, available, 0) - frame.y_origin).store(&table.y[i]);
  }
}

/// Fills the rows after the first, with the lanes running over the powers.
template <int XSums, int YSums>
void extend_table(const Motion& motion, Table& table) {
  constexpr int kX = XSums / kLanes;
  constexpr int kVectors = (XSums + YSums) / kLanes;
  std::array<Lanes, kVectors> sums;
  double* row = table.rows.data();
  PLANISH_UNROLL
  for (int v = 0; v < kVectors; ++v) sums[v] = Lanes::load(row + v * kLanes);
  const Index direction = motion.direction;
  Index site = direction < 0 ? motion.steps - 1 : 0;
  for (Index steps = motion.steps; steps > 0; --steps, site += direction) {
    Lanes term = table.seed[site];
    const Lanes stride = table.stride[site];
    const Lanes y = table.y[site];
    PLANISH_UNROLL
    for (int v = 0; v < kX; ++v, term *= stride) {
      sums[v] += term;
      if (kX + v < kVectors) sums[kX + v] += term * y;
    }
    row += XSums + YSums;
    PLANISH_UNROLL
    for (int v = 0; v < kVectors; ++v) sums[v].store(row + v * kLanes);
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
  seed_table(tree.sites(), motion, frame, signed_sums ? -2 : 1, table);
}

template <size_t A, size_t B>
PLANISH_INLINE std::array<Lanes, A + B - 1> product(const std::array<Lanes, A>& a,
                                                    const std::array<Lanes, B>& b) {
  std::array<Lanes, A + B - 1> c;
  PLANISH_UNROLL
  for (size_t i = 0; i < A; ++i) {
    PLANISH_UNROLL
    for (size_t j = 0; j < B; ++j)
      c[i + j] = i == 0 || j == B - 1 ? a[i] * b[j] : c[i + j] + a[i] * b[j];
  }
  return c;
}

template <size_t A>
PLANISH_INLINE std::array<Lanes, 2 * A - 1> squared(const std::array<Lanes, A>& a) {
  std::array<Lanes, 2 * A - 1> c;
  PLANISH_UNROLL
  for (size_t i = 0; i < A; ++i) {
    c[2 * i] = i == 0 || i == A - 1 ? a[i] * a[i] : c[2 * i] + a[i] * a[i];
    const Lanes twice = a[i] + a[i];
    PLANISH_UNROLL
    for (size_t j = i + 1; j < A; ++j) {
      c[i + j] = i == 0 || j == A - 1 ? twice * a[j] : c[i + j] + twice * a[j];
    }
  }
  return c;
}

template <int Exponent, size_t A>
PLANISH_INLINE auto power(const std::array<Lanes, A>& a) {
  if constexpr (Exponent == 0)
    return std::array<Lanes, 1>{1.0};
  else if constexpr (Exponent == 1)
    return a;
  else if constexpr (Exponent % 2 == 0)
    return squared(power<Exponent / 2>(a));
  else
    return product(power<Exponent - 1>(a), a);
}

constexpr double binomial(int n, int k) { return k == 0 ? 1 : binomial(n - 1, k - 1) * n / k; }

template <int N>
constexpr auto kBinomials = [] {
  std::array<std::array<double, N + 1>, N + 1> table{};
  for (int n = 0; n <= N; ++n) {
    for (int k = 0; k <= n; ++k) table[n][k] = binomial(n, k);
  }
  return table;
}();

/// The kernel as a polynomial in s, where u = u0 + slope * s. Building it from its factors keeps
/// the tiny weights near the window's edge accurate.
template <class Shape>
PLANISH_INLINE auto side_polynomial(Lanes u0, Lanes margin, Lanes slope) {
  std::array<Lanes, Shape::kInner + 1> base = power<Shape::kInner>(std::array{u0, slope});
  PLANISH_UNROLL
  for (Lanes& coefficient : base) coefficient = -coefficient;
  base[0] = Shape::base(u0, margin);
  return power<Shape::kOuter>(base);
}

/// The kernel is even(s) + sign(u) * odd(s), where u = u0 + slope * s takes both signs.
template <class Shape>
PLANISH_INLINE void middle_polynomials(Lanes u0, Lanes slope,
                                       std::array<Lanes, Shape::kTerms>& even,
                                       std::array<Lanes, Shape::kTerms>& odd) {
  constexpr auto& kChoose = kBinomials<Shape::kTerms>;
  std::array<Lanes, Shape::kTerms> u_power;
  u_power[0] = 1.0;
  PLANISH_UNROLL
  for (int k = 1; k < Shape::kTerms; ++k)
    u_power[k] = k == 1 ? u0 : u_power[k / 2] * u_power[k - k / 2];
  Lanes scale = 1.0;
  PLANISH_UNROLL
  for (int k = 0; k < Shape::kTerms; ++k, scale *= slope) {
    // Negative zero is the start that the compiler may drop from a sum.
    std::array<Lanes, 2> by_parity{-0.0, -0.0};
    PLANISH_UNROLL
    for (int j = 0; j <= Shape::kOuter; ++j) {
      const int exponent = Shape::kInner * j;
      if (exponent < k) continue;
      const double factor =
          (j % 2 == 0 ? 1 : -1) * kChoose[Shape::kOuter][j] * kChoose[exponent][k];
      by_parity[j % 2] += factor * u_power[exponent - k];
    }
    even[k] = by_parity[0] * scale;
    odd[k] = by_parity[1] * scale;
  }
}

/// out[r] += the sum over k of kernel[k] * sums[k + r].
template <int Terms, int Count, class Sum>
PLANISH_INLINE void weigh(const Lanes* kernel, const Sum* sums, Lanes* out) {
  PLANISH_UNROLL
  for (int k = 0; k < Terms; ++k) {
    PLANISH_UNROLL
    for (int r = 0; r < Count; ++r) out[r] += kernel[k] * Lanes(sums[k + r]);
  }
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
        rows[lane] = &table.rows[motion.row(query) * (kX + kY)];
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
        constexpr int kEvenTerms = Shape::kOuter / 2 * 2 * Shape::kInner + 1;
        constexpr int kOddTerms = ((Shape::kOuter - 1) / 2 * 2 + 1) * Shape::kInner + 1;
        std::array<Lanes, kTerms> even;
        std::array<Lanes, kTerms> odd;
        middle_polynomials<Shape>(distance * inverse_h, slope, even, odd);
        load_records(rows, kX + kY, sums.data());
        add<kEvenTerms>(even.data(), table.total.data(), moments);
        add<kOddTerms>(odd.data(), sums.data(), moments);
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
