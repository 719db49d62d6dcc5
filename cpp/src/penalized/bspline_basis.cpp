#include "penalized/bspline_basis.hpp"

#include "support/median.hpp"

namespace planish::detail {
namespace {

double median_width(const std::vector<double>& knots) {
  std::vector<double> widths(knots.size() - 1);
  for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = knots[i + 1] - knots[i];
  return order_statistic(widths.data(), std::ssize(widths), std::ssize(widths) / 2);
}

}  // namespace

BSplineBasis::BSplineBasis(const MatrixView& x, Index size, int degree)
    : degree_(degree),
      intervals_(size - degree),
      low_(x.minCoeff()),
      high_(x.maxCoeff()),
      per_unit_(static_cast<double>(intervals_) / (low_ < high_ ? high_ - low_ : 1)) {
  polynomials_.push_back(polynomials_on(0));
}

BSplineBasis::BSplineBasis(std::vector<double> knots, int degree)
    : degree_(degree),
      intervals_(std::ssize(knots) - 1),
      low_(knots.front()),
      high_(knots.back()),
      per_unit_(1 / median_width(knots)),
      uneven_knots_(std::move(knots)) {
  for (Index i = 0; i < intervals_; ++i) polynomials_.push_back(polynomials_on(i));
}

auto BSplineBasis::search(double x) const -> Place {
  // Bisection without a branch, since the rows come in any order.
  const double* start = uneven_knots_.data();
  for (Index count = intervals_; count > 1; count -= count / 2)
    start += start[count / 2] <= x ? count / 2 : 0;
  return {start - uneven_knots_.data(), (x - start[0]) / (start[1] - start[0])};
}

/// In the penalty's unit of length.
double BSplineBasis::distance(Index from, Index to) const {
  if (is_even()) return static_cast<double>(to - from);
  const Index inner_from = std::clamp<Index>(from, 0, intervals_);
  const Index inner_to = std::clamp<Index>(to, 0, intervals_);
  const auto beyond = [&](Index steps) {
    return static_cast<double>(steps) / per_unit(steps < 0 ? 0 : intervals_ - 1);
  };
  return (knot(inner_to) - knot(inner_from) + beyond(to - inner_to) - beyond(from - inner_from)) *
         per_unit_;
}

/// De Boor's recursion, on polynomials in t.
auto BSplineBasis::polynomials_on(Index interval) const -> Polynomials {
  const auto t_of = [&](Index offset) {
    return distance(interval, interval + offset) / distance(interval, interval + 1);
  };
  Polynomials splines{};
  splines[0][0] = 1;
  for (int d = 1; d <= degree_; ++d) {
    const Polynomials lower = std::exchange(splines, {});
    // Each B-spline of the degree below falls into one of this degree, and rises into the next.
    for (int j = 0; j < d; ++j) {
      const double first = t_of(j + 1 - d);
      const double last = t_of(j + 1);
      for (int k = 0; k < d; ++k) {
        const double term = lower[j][k] / (last - first);
        splines[j][k] += last * term;
        splines[j][k + 1] -= term;
        splines[j + 1][k] -= first * term;
        splines[j + 1][k + 1] += term;
      }
    }
  }
  return splines;
}

Penalty BSplineBasis::penalty(int order) const {
  Penalty penalty{.order = order};
  if (is_even()) return penalty;
  // Row i starts as coefficient i, and each level makes it a coefficient of the next derivative.
  std::vector<std::vector<double>> rows(size(), {1.0});
  for (int level = 1; level <= order; ++level) {
    for (Index i = 0; i + level < size(); ++i) {
      // The B-splines of a derivative span these knots. Past the degree there are none to span.
      const Index steps = std::max(degree_ + 1 - level, 1);
      const double width = distance(i + 1 - steps, i + 1) / static_cast<double>(steps);
      const double divisor = level == order ? std::sqrt(width) : width;
      rows[i].push_back(0);
      for (int k = 0; k <= level; ++k)
        rows[i][k] = (rows[i][k] - (k > 0 ? rows[i + 1][k - 1] : 0)) / divisor;
    }
  }
  rows.resize(size() - order);
  penalty.uneven_rows = std::move(rows);
  return penalty;
}

}  // namespace planish::detail
