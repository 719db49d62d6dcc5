#include "penalized/bspline_reduction.hpp"

#include "neighbors/sites.hpp"
#include "support/givens.hpp"

namespace planish::detail {
namespace {

/// The rows of one interval, reduced by rotations in the powers of t.
template <int Terms>
struct IntervalRows {
  using Row = std::array<double, Terms + 1>;

  std::array<double, Terms> pivots{};
  std::array<Row, Terms> rows{};
  double residual = 0;

  PLANISH_INLINE void add(double weight, Row row) {
    PLANISH_UNROLL
    for (int r = 0; r < Terms; ++r)
      rotate(pivots[r], &rows[r][r + 1], weight, row[r], &row[r + 1], Terms - r);
    residual += weight * square(row[Terms]);
  }
  [[nodiscard]] Row reduced(int r) const {
    Row row = rows[r];
    row[r] = 1;
    return row;
  }
  /// Whether some pivot may be nothing but the rounding that a repeated x leaves.
  [[nodiscard]] bool is_suspect() const {
    return std::ranges::any_of(
        pivots, [&](double pivot) { return pivot > 0 && pivot < 1e-22 * pivots[0]; });
  }
};

template <int Terms>
struct Intervals {
  std::vector<IntervalRows<Terms>> all;

  void operator+=(const Intervals& other) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      for (int r = 0; r < Terms; ++r) all[i].add(other.all[i].pivots[r], other.all[i].reduced(r));
      all[i].residual += other.all[i].residual;
    }
  }
};

template <int Terms>
Intervals<Terms> collect(const BSplineBasis& basis, const Rows& rows, double weight_scale,
                         double y_origin, Workers& workers) {
  const Intervals<Terms> none{std::vector<IntervalRows<Terms>>(basis.intervals())};
  const Index grain = std::max({kRowGrain, 64 * basis.intervals(), rows.size() / 256});
  return workers.sum_ranges(rows.size(), grain, 10, none, [&](Index begin, Index end) {
    Intervals<Terms> part = none;
    for (Index i = begin; i < end; ++i) {
      const auto [interval, t] = basis.locate(rows.x(i, 0));
      typename IntervalRows<Terms>::Row row{1};
      PLANISH_UNROLL
      for (int k = 1; k < Terms; ++k) row[k] = row[k - 1] * t;
      row[Terms] = rows.y[i] - y_origin;
      part.all[interval].add(weight_at(rows.weights, i) * weight_scale, row);
    }
    return part;
  });
}

template <int Terms>
BandedQR reduce(const BSplineBasis& basis, const Rows& rows, const AxisSource& axis,
                const ResponseScale& scale, int width, Workers& workers) {
  const auto [weight_scale, y_origin] = scale;
  Intervals<Terms> intervals = collect<Terms>(basis, rows, weight_scale, y_origin, workers);
  double residual = 0;
  if (std::ranges::any_of(intervals.all, &IntervalRows<Terms>::is_suspect)) {
    // Under a tiny lam that rounding would pass for data. Only then is it worth sorting to pool
    // ties.
    const AxisResponse data(axis(workers), rows, workers);
    const Sites& sites = data.sites;
    intervals = collect<Terms>(basis, {{sites.x, sites.size, 1}, sites.y, sites.weight, nullptr},
                               weight_scale, y_origin, workers);
    residual = data.squares_within_sites(*data.axis) * weight_scale;
  }
  BandedQR problem(basis.size(), width);
  for (Index i = 0; i < basis.intervals(); ++i) {
    const IntervalRows<Terms>& interval = intervals.all[i];
    residual += interval.residual;
    for (int r = 0; r < Terms; ++r) {
      const auto powers = interval.reduced(r);
      BandRow row{.weight = interval.pivots[r], .y = powers[Terms]};
      for (int j = 0; j < Terms; ++j) {
        for (int k = r; k < Terms; ++k) row.entries[j] += basis.polynomial(i, j)[k] * powers[k];
      }
      problem.add(i, row);
    }
  }
  problem.add(basis.size(), {.weight = residual, .y = 1});
  return problem;
}

}  // namespace

BandedQR reduce_rows(const BSplineBasis& basis, const Rows& rows, const AxisSource& axis,
                     const ResponseScale& scale, int width, Workers& workers) {
  constexpr std::array kByDegree{reduce<2>, reduce<3>, reduce<4>, reduce<5>, reduce<6>};
  return kByDegree[basis.degree() - 1](basis, rows, axis, scale, width, workers);
}

}  // namespace planish::detail
