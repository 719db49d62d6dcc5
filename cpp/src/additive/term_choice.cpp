#include "additive/term_choice.hpp"

#include "penalized/knots.hpp"
#include "spline/basis_choice.hpp"
#include "support/check.hpp"

namespace planish::detail {
namespace {

constexpr Index kMostLevels = 1'000'000;

bool has_splines(const Term& term) {
  return term.kind == TermKind::smooth || term.kind == TermKind::surface;
}

void check_term(const Term& term, Index columns) {
  for (const Index column : columns_of(term))
    require_between("a term's column", column, 0, columns - 1);
  require_between("degree", term.degree, 1, 3);
  require_between("penalty_order", term.penalty_order, 1, 4);
  if (term.n_basis)
    require_between("n_basis", *term.n_basis, std::max(term.degree, term.penalty_order) + 1,
                    kMostCoefficients);
  if (term.lam) require(*term.lam >= 0, "lam", *term.lam, "zero or more");
  if (term.period)
    require(*term.period > 1e-100 && *term.period < kLargestValue, "period", *term.period,
            "above zero, and finite");
  require_between("a shape's slope", term.shape.slope, -1, 1);
  require_between("a shape's curvature", term.shape.curvature, -1, 1);
  const bool has_shape = term.shape.is_set();
  if ((has_shape || term.period || term.by) && term.kind != TermKind::smooth)
    fail("only a smooth can have a shape, a period or `by`");
  if (has_shape && term.period)
    fail(
        "shape and period must not both be given: a curve that has a shape and repeats is "
        "constant");
}

}  // namespace

std::vector<Index> columns_of(const Term& term) {
  if (term.kind == TermKind::surface) return {term.column, term.second_column};
  if (term.by) return {term.column, *term.by};
  return {term.column};
}

std::vector<Term> checked_terms(const AdditiveOptions& options, Index columns) {
  require(options.criterion == Criterion::automatic || options.criterion == Criterion::predictive ||
              options.criterion == Criterion::reml,
          "criterion", "another",
          "'auto' or 'reml' for an additive model, a family, a shape, a period or a quantile");
  if (options.quantile) {
    require(*options.quantile > 0 && *options.quantile < 1, "quantile", *options.quantile,
            "between 0 and 1");
    if (options.family != Family::gaussian)
      fail("quantile and family must not both be given: a quantile assumes no distribution of y");
  }
  if (options.time) require_between("time", *options.time, 0, columns - 1);
  require(columns > 0, "X", "none", "at least one column");
  std::vector<Term> terms = options.terms;
  if (terms.empty()) {
    for (Index column = 0; column < columns; ++column) terms.push_back({.column = column});
  }
  require(std::ssize(terms) < kMostCoefficients, "the terms", terms.size(),
          "fewer than the limit of ", kMostCoefficients, " coefficients");
  for (const Term& term : terms) check_term(term, columns);
  return terms;
}

TermChoice::TermChoice(std::vector<Term> terms, const Observations& rows, Criterion criterion,
                       Workers& workers)
    : asked_(std::move(terms)),
      rows_(rows),
      axes_(rows.x.cols()),
      sampled_x_(rows.x.cols()),
      is_full_(asked_.size()) {
  resolve_kinds(criterion, workers);
  Index curves = 0;
  Index unpenalized = 1;
  for (TermBasis& basis : bases_) {
    count_levels(basis);
    if (has_splines(basis.term)) curves += basis.levels;
    if (basis.term.shrink == false && !has_splines(basis.term))
      unpenalized += std::max<Index>(basis.levels - 1, 1);
  }
  // Many curves start small, and those that need more then grow.
  constexpr Index kUsualTotal = 240;
  const Index usual_size = std::clamp<Index>(kUsualTotal / std::max<Index>(curves, 1), 6, 20);
  for (Index j = 0; j < std::ssize(bases_); ++j) {
    TermBasis& basis = bases_[j];
    const Term& term = basis.term;
    // Coefficients that would leave no rows to spare are shrunk, as they would otherwise
    // interpolate.
    if (unpenalized >= rows.size() && !has_splines(term)) basis.term.shrink = true;
    if (term.kind == TermKind::linear) {
      const auto x = rows.x.col(term.column).array();
      basis.centre = x[0] + (x - x[0]).mean();
      const double deviation = std::sqrt((x - basis.centre).square().mean());
      basis.scale = deviation > 1e-14 * std::abs(basis.centre)
                        ? deviation
                        : std::max(std::abs(basis.centre), 1.0);
    }
    if (!has_splines(term)) continue;
    place_knots(j,
                term.n_basis.value_or(term.kind == TermKind::surface ? 8
                                      : term.lam                     ? kUsualBasisSize
                                                                     : usual_size),
                workers);
  }
  eliminate_largest_factor();
  const Layout layout(bases_);
  constexpr Index kMostProducts = 100'000'000;
  if (layout.dense - 3 > kMostCoefficients || layout.dense * layout.levels > kMostProducts) {
    fail("a model must have at most ", kMostCoefficients,
         " coefficients besides the levels of its largest random effect, and at most ",
         kMostProducts, " pairs of the two; got ", layout.dense - 3, " and ", layout.levels,
         " levels. Use a smaller n_basis, fewer terms, or a random effect for a large factor");
  }
}

void TermChoice::resolve_kinds(Criterion criterion, Workers& workers) {
  constexpr Index kMostValuesOfLine = 5;
  for (Term term : asked_) {
    if (term.kind == TermKind::automatic) {
      const bool is_line = sampled_axis(term.column, workers).sites() <= kMostValuesOfLine;
      term.kind = is_line ? TermKind::linear : TermKind::smooth;
      if (!term.shrink) term.shrink = !is_line || criterion != Criterion::reml;
    }
    if (term.kind == TermKind::random_effect) term.shrink = true;
    if (!term.shrink) term.shrink = has_splines(term);
    // A curve that is known to bend should be drawn toward a parabola, and not toward a line.
    if (term.shape.curvature != 0 && !term.lam && !term.n_basis && term.penalty_order == 2 &&
        term.degree == 3)
      term.penalty_order = 3;
    const auto has_means = [&](const Term& other) {
      return (other.kind == TermKind::factor || other.kind == TermKind::random_effect) &&
             other.column == term.by;
    };
    const auto took_means = [&](const TermBasis& other) { return other.term.by == term.by; };
    const bool needs_means = term.by && std::ranges::none_of(asked_, has_means) &&
                             std::ranges::none_of(bases_, took_means);
    bases_.push_back({.term = term, .has_level_means = needs_means});
  }
}

void TermChoice::count_levels(TermBasis& basis) const {
  if (!basis.is_categorical() && !basis.term.by) return;
  const Index column = basis.term.by.value_or(basis.term.column);
  const auto codes = rows_.x.col(column).array();
  if (!(codes >= 0 && codes < kMostLevels && codes == codes.floor()).all())
    fail("column ", column, " of X must hold codes of levels: whole numbers from 0 to ",
         kMostLevels - 1);
  basis.levels = static_cast<Index>(codes.maxCoeff()) + 1;
}

void TermChoice::eliminate_largest_factor() {
  // Fewer levels cost little as dense coefficients, where the model of the noise can reach them.
  constexpr Index kManyLevels = 100;
  TermBasis* largest = nullptr;
  for (TermBasis& basis : bases_) {
    if (basis.is_categorical() && basis.term.shrink == true &&
        basis.levels > (largest ? largest->levels : kManyLevels))
      largest = &basis;
  }
  if (largest) largest->is_eliminated = true;
}

/// It always has the least and the greatest x.
const SortedAxis& TermChoice::sampled_axis(Index column, Workers& workers) {
  constexpr Index kRows = 8192;
  if (axes_[column]) return *axes_[column];
  const auto all = rows_.x.col(column);
  const Observations sample = Observations(all, rows_.y, {}).sample(kRows);
  Eigen::VectorXd& x = sampled_x_[column];
  x.resize(sample.size() + 2);
  x << sample.x, all.minCoeff(), all.maxCoeff();
  axes_[column] = std::make_unique<const SortedAxis>(x.data(), x.size(), workers);
  return *axes_[column];
}

bool TermChoice::is_automatic(Index term) const {
  return has_splines(bases_[term].term) && !asked_[term].n_basis && !asked_[term].lam;
}

void TermChoice::place_knots(Index term, Index size, Workers& workers) {
  TermBasis& basis = bases_[term];
  Term& options = basis.term;
  options.n_basis = size;
  basis.margins.clear();
  if (options.period) {
    basis.margins.emplace_back(
        BSplineBasis(Eigen::Vector2d(0, *options.period), size + options.degree, options.degree),
        options.period);
    return;
  }
  std::vector<Index> columns = columns_of(options);
  if (options.by) columns.pop_back();
  is_full_[term] = is_automatic(term);
  for (const Index column : columns) {
    std::vector<double> knots;
    if (is_automatic(term)) {
      const SortedAxis& axis = sampled_axis(column, workers);
      knots = knots_for(axis, size - options.degree);
      is_full_[term] = is_full_[term] && size >= axis.sites();
    }
    const bool is_uneven = !knots.empty() && std::ssize(knots) - 1 + options.degree >
                                                 std::max(options.penalty_order, 3);
    basis.margins.emplace_back(is_uneven ? BSplineBasis(std::move(knots), options.degree)
                                         : BSplineBasis(rows_.x.col(column), size, options.degree),
                               std::nullopt);
  }
}

Index TermChoice::dense_size() const {
  Index total = 0;
  for (const TermBasis& basis : bases_) total += basis.is_eliminated ? 0 : basis.size();
  return total;
}

bool TermChoice::can_grow(Index term) const {
  constexpr Index kLargestAutomaticModel = 1000;
  const TermBasis& basis = bases_[term];
  if (!is_automatic(term) || is_full_[term]) return false;
  const bool has_shape = basis.term.shape.is_set();
  const Index most = basis.term.kind == TermKind::surface ? 18 : has_shape ? 80 : 320;
  return basis.term.n_basis < std::min(most, rows_.size()) &&
         dense_size() + basis.size() <= kLargestAutomaticModel;
}

void TermChoice::grow(Index term, Workers& workers) {
  const Term& options = bases_[term].term;
  const Index size = options.n_basis.value_or(0);
  place_knots(term, options.kind == TermKind::surface ? 3 * size / 2 : 2 * size, workers);
}

}  // namespace planish::detail
