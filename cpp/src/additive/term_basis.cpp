#include "additive/term_basis.hpp"

#include "neighbors/ranks.hpp"
#include "support/check.hpp"
#include "support/lanes.hpp"

namespace planish::detail {
namespace {

/// A derivative of 1, t, t^2 and t^3.
Eigen::Vector4d powers_of(double t, int derivative) {
  Eigen::Vector4d powers(1, t, t * t, t * t * t);
  for (int order = 0; order < derivative; ++order)
    powers = Eigen::Vector4d(0, powers[0], 2 * powers[1], 3 * powers[2]);
  return powers;
}

/// Each row of `p` holds the ascending coefficients of one.
PLANISH_INLINE Eigen::Vector4d cubics_at(const Eigen::Matrix4d& p, double t) {
  return p.col(0) + t * (p.col(1) + t * (p.col(2) + t * p.col(3)));
}

void fill_levels(const TermBasis& basis, const double* codes, Index count, Index first,
                 double value, Segment& segment) {
  segment.width = 1;
  for (Index i = 0; i < count; ++i) {
    const int level = basis.level_of(codes[i]);
    segment.first[i] = static_cast<int>(first) + std::max(level, 0);
    segment.values.col(i) =
        Eigen::Vector4d(level < 0 ? zero_unless_missing(codes[i]) : value, 0, 0, 0);
  }
}

}  // namespace

Margin::Margin(BSplineBasis basis, std::optional<double> period)
    : splines_(std::move(basis)),
      period_(period),
      polynomials_(splines_.is_even() ? 1 : splines_.intervals(), Eigen::Matrix4d::Zero()) {
  for (Index interval = 0; interval < std::ssize(polynomials_); ++interval) {
    for (int j = 0; j <= splines_.degree(); ++j)
      polynomials_[interval].row(j) = Eigen::RowVector4d::Map(splines_.polynomial(interval, j));
  }
}

bool Margin::fill_even(const double* x, Index count, Segment& segment) const {
  const Lanes low = splines_.knot(0);
  const Lanes per_unit = splines_.per_unit(0);
  const auto intervals = static_cast<double>(splines_.intervals());
  std::array<double, kChunkRows> places;
  Lanes is_inside = all_true();
  for (Index i = 0; i < count; i += kLanes) {
    Lanes place = (Lanes::load(x + i, count - i, x[0]) - low) * per_unit;
    if (period_) place -= intervals * floor(place * (1 / intervals));
    is_inside = is_inside & (place >= 0) & (place <= intervals);
    place.store(&places[i]);
  }
  if (any(!is_inside)) return false;
  const Eigen::Matrix4d p = polynomials_[0];
  const int last = static_cast<int>(intervals) - 1;
  double* values = segment.values.data();
  for (Index i = 0; i < count; ++i) {
    const int interval = std::min(static_cast<int>(places[i]), last);
    const double t = places[i] - interval;
    segment.first[i] = interval;
    Eigen::Vector4d::Map(values + 4 * i) = cubics_at(p, t);
  }
  return true;
}

bool Margin::fill_uneven(const double* x, Index count, Segment& segment) const {
  const std::vector<double>& knots = splines_.uneven_knots();
  const auto points = Eigen::ArrayXd::Map(x, count);
  if (!(points >= knots.front() && points <= knots.back()).all()) return false;
  last_not_above(knots.data(), splines_.intervals(), x, count, segment.first.data());
  double* values = segment.values.data();
  for (Index i = 0; i < count; ++i) {
    const double* ends = &knots[segment.first[i]];
    Eigen::Vector4d::Map(values + 4 * i) =
        cubics_at(polynomials_[segment.first[i]], (x[i] - ends[0]) / (ends[1] - ends[0]));
  }
  return true;
}

void Margin::fill(const double* x, Index count, int derivative, Segment& segment) const {
  segment.width = splines_.degree() + 1;
  const bool is_even = splines_.is_even();
  if (derivative == 0 && (is_even ? fill_even(x, count, segment) : fill_uneven(x, count, segment)))
    return;
  for (Index i = 0; i < count; ++i) {
    const auto [interval, t] =
        std::isnan(x[i]) ? BSplineBasis::Place{0, x[i]} : splines_.locate(folded(x[i]));
    const Eigen::Matrix4d& p = polynomials_[is_even ? 0 : interval];
    segment.first[i] = static_cast<int>(interval);
    const double inside = std::clamp(t, 0.0, 1.0);
    Eigen::Vector4d powers = powers_of(inside, derivative).array() + zero_unless_missing(t);
    if (derivative == 0 && t != inside) powers += (t - inside) * powers_of(inside, 1);
    if (derivative > 1 && !period_ && t != inside) powers *= 0;
    for (int order = 0; order < derivative; ++order) powers *= splines_.per_unit(interval);
    segment.values.col(i) = p * powers;
  }
}

Index TermBasis::splines() const {
  Index count = 1;
  for (const Margin& margin : margins) count *= margin.splines().size();
  return count;
}

Index TermBasis::size() const { return levels * (splines() + (has_level_means ? 1 : 0)); }

Index TermBasis::segments() const {
  if (term.kind == TermKind::surface) return term.degree + 1;
  return (is_eliminated ? 0 : 1) + (has_level_means ? 1 : 0);
}

int TermBasis::level_of(double code) const {
  if (code >= 0 && code < static_cast<double>(levels) && code == std::floor(code))
    return static_cast<int>(code);
  if (!std::isnan(code) && term.kind != TermKind::random_effect) {
    fail("column ", term.by.value_or(term.column),
         " of X must hold the codes of levels that the fit saw, 0 to ", levels - 1, "; got ", code);
  }
  return -1;
}

void TermBasis::fill(const MatrixView& x, Index begin, Index count, const TermQuery& query,
                     std::span<Segment> into) const {
  const auto column = [&](Index j) { return x.col(j).data() + begin; };
  const double* own = column(term.column);
  Segment& segment = into[0];
  if (is_categorical()) return fill_levels(*this, own, count, first, 1, segment);
  if (term.kind == TermKind::linear) {
    segment.width = 1;
    std::fill_n(segment.first.begin(), count, static_cast<int>(first));
    const double slope = query.derivative == 1 ? 1 / scale : 0;
    for (Index i = 0; i < count; ++i)
      segment.values.col(i) = Eigen::Vector4d(
          query.derivative == 0 ? (own[i] - centre) / scale : slope + zero_unless_missing(own[i]),
          0, 0, 0);
    return;
  }
  margins[0].fill(own, count, query.along_second ? 0 : query.derivative, segment);
  for (Index i = 0; i < count; ++i) segment.first[i] += static_cast<int>(first);
  if (term.by) {
    const double* codes = column(*term.by);
    for (Index i = 0; i < count; ++i) {
      const int level = level_of(codes[i]);
      segment.first[i] += std::max(level, 0) * static_cast<int>(splines());
      if (level < 0) segment.values.col(i).setConstant(codes[i]);
    }
    if (has_level_means)
      fill_levels(*this, codes, count, first + levels * splines(), query.derivative == 0 ? 1 : 0,
                  into[1]);
  }
  if (term.kind != TermKind::surface) return;
  // Segment k is the first column's B-splines, times the k-th of the second column.
  Segment& second = into.back();
  margins[1].fill(column(term.second_column), count, query.along_second ? query.derivative : 0,
                  second);
  const auto stride = static_cast<int>(margins[0].splines().size());
  for (Index i = 0; i < count; ++i) {
    const Eigen::Vector4d along = segment.values.col(i);
    const Eigen::Vector4d across = second.values.col(i);
    const int corner = segment.first[i] + stride * second.first[i];
    for (int k = 0; k <= term.degree; ++k) {
      into[k].width = term.degree + 1;
      into[k].first[i] = corner + k * stride;
      into[k].values.col(i) = across[k] * along;
    }
  }
}

Layout::Layout(std::vector<TermBasis> bases) : terms(std::move(bases)) {
  for (TermBasis& basis : terms) {
    if (!basis.is_eliminated) basis.first = std::exchange(dense, dense + basis.size());
  }
  dense += 3;
  for (TermBasis& basis : terms) {
    if (!basis.is_eliminated) continue;
    basis.first = dense;
    levels = basis.levels;
  }
}

}  // namespace planish::detail
