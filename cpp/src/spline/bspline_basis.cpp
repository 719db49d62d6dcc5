#include "spline/bspline_basis.hpp"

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
                         double level, Workers& workers) {
  const Intervals<Terms> none{std::vector<IntervalRows<Terms>>(basis.intervals())};
  const Index grain = std::max({kRowGrain, 64 * basis.intervals(), rows.size() / 256});
  return workers.sum_ranges(rows.size(), grain, 10, none, [&](Index begin, Index end) {
    Intervals<Terms> part = none;
    for (Index i = begin; i < end; ++i) {
      const auto [interval, t] = basis.locate(rows.x(i, 0));
      typename IntervalRows<Terms>::Row row{1};
      PLANISH_UNROLL
      for (int k = 1; k < Terms; ++k) row[k] = row[k - 1] * t;
      row[Terms] = rows.y[i] - level;
      part.all[interval].add(weight_at(rows.weights, i) * weight_scale, row);
    }
    return part;
  });
}

template <int Terms>
BandedQR reduce_rows(const BSplineBasis& basis, const Rows& rows, int width, double weight_scale,
                     double level, Workers& workers) {
  Intervals<Terms> intervals = collect<Terms>(basis, rows, weight_scale, level, workers);
  double residual = 0;
  if (std::ranges::any_of(intervals.all, &IntervalRows<Terms>::is_suspect)) {
    // Under a tiny lam that rounding would pass for data. Only then is it worth sorting to pool
    // ties.
    const AxisData data(rows, workers);
    const Sites& sites = data.sites;
    intervals = collect<Terms>(basis, {{sites.x, sites.size, 1}, sites.y, sites.weight, nullptr},
                               weight_scale, level, workers);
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
        for (int k = r; k < Terms; ++k) row.entries[j] += basis.polynomial(j)[k] * powers[k];
      }
      problem.add(i, row);
    }
  }
  problem.add(basis.size(), {.weight = residual, .y = 1});
  return problem;
}

}  // namespace

BSplineBasis::BSplineBasis(const Rows& rows, Index size, int degree)
    : degree_(degree),
      intervals_(size - degree),
      low_(rows.x.minCoeff()),
      high_(rows.x.maxCoeff()),
      per_unit_(static_cast<double>(intervals_) / (low_ < high_ ? high_ - low_ : 1)) {
  // De Boor's recursion, on polynomials in t.
  polynomials_[0][0] = 1;
  for (int d = 1; d <= degree; ++d) {
    const auto lower = polynomials_;
    for (int j = 0; j <= d; ++j) {
      const auto term = [&](int spline, int power) {
        return spline < 0 || power < 0 ? 0 : lower[spline][power];
      };
      for (int k = 0; k <= d; ++k) {
        polynomials_[j][k] = ((d - j) * term(j - 1, k) + term(j - 1, k - 1) + (j + 1) * term(j, k) -
                              term(j, k - 1)) /
                             d;
      }
    }
  }
}

BandedQR BSplineBasis::reduce(const Rows& rows, int width, double weight_scale, double level,
                              Workers& workers) const {
  constexpr std::array kByDegree{reduce_rows<2>, reduce_rows<3>, reduce_rows<4>, reduce_rows<5>,
                                 reduce_rows<6>};
  return kByDegree[degree_ - 1](*this, rows, width, weight_scale, level, workers);
}

}  // namespace planish::detail
