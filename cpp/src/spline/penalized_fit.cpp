#include "spline/penalized_fit.hpp"

#include "support/lanes.hpp"
#include "support/median.hpp"

namespace planish::detail {
namespace {

int distinct_x(const Rows& rows, int at_most) {
  std::vector<double> seen;
  for (Index i = 0; i < rows.size() && std::ssize(seen) < at_most; ++i) {
    if (std::ranges::find(seen, rows.x(i, 0)) == seen.end()) seen.push_back(rows.x(i, 0));
  }
  return static_cast<int>(seen.size());
}

/// A polynomial in t that goes on as a straight line outside [0, 1].
double extended_at(const double* coefficients, int count, double t, int derivative) {
  const double inside = std::clamp(t, 0.0, 1.0);
  if (t == inside) return polynomial_at(coefficients, count, t, derivative);
  const std::array line{polynomial_at(coefficients, count, inside, 0),
                        polynomial_at(coefficients, count, inside, 1)};
  return polynomial_at(line.data(), 2, t - inside, derivative);
}

}  // namespace

PenalizedDesign::PenalizedDesign(const Rows& all_rows, Index size, int degree, int wanted_order,
                                 Workers& workers)
    : rows(all_rows),
      basis(rows, size, degree),
      order(distinct_x(rows, wanted_order)),
      weight_scale(rows.weights ? 1 / *std::max_element(rows.weights, rows.weights + rows.size())
                                : 1),
      total_weight(rows.total_weight()),
      least_weight(rows.weights
                       ? weight_scale * *std::min_element(rows.weights, rows.weights + rows.size())
                       : 1),
      level(typical_level(rows.y, rows.size())),
      data(reduce(rows, workers)) {}

BandedQR PenalizedDesign::reduce(const Rows& some_rows, Workers& workers) const {
  return basis.reduce(some_rows, std::max(basis.degree(), order) + 1, weight_scale, level, workers);
}

double PenalizedDesign::bounded(const BandedQR& equations, double lam) const {
  // Where the penalty alone fixes some coefficient, rounding costs 1e-16 / sqrt(lam) and the bound
  // costs lam, so the two are balanced.
  const bool full_rank = std::ranges::all_of(
      equations.rows(), [&](const BandRow& row) { return row.weight > 1e-24 * least_weight; });
  return std::clamp(lam, (full_rank ? 1e-60 : 1e-14) * least_weight, 1e60);
}

BandedQR PenalizedDesign::penalized(const BandedQR& equations, double lam) const {
  BandRow difference{.weight = bounded(equations, lam), .entries = {1}};
  for (int pass = 1; pass <= order; ++pass) {
    for (int k = pass; k > 0; --k) difference.entries[k] -= difference.entries[k - 1];
  }
  BandedQR problem(basis.size(), equations.width());
  for (Index i = 0; i < basis.size(); ++i) {
    problem.add(i, equations.rows()[i]);
    if (i + order < basis.size()) problem.add(i, difference);
  }
  return problem;
}

PenalizedFit::PenalizedFit(std::shared_ptr<const PenalizedDesign> design, double lam)
    : design_(std::move(design)), lam_(lam), polynomials_(design_->basis.intervals()) {
  const BandedQR problem = design_->penalized(design_->data, lam);
  coefficients_ = problem.solve();
  roots_ = problem.covariance_roots();
  const BSplineBasis& basis = design_->basis;
  for (Index i = 0; i < basis.intervals(); ++i) {
    for (int j = 0; j <= basis.degree(); ++j) {
      for (int k = 0; k <= basis.degree(); ++k)
        polynomials_[i][k] += coefficients_[i + j] * basis.polynomial(j)[k];
    }
    polynomials_[i][0] += design_->level;
  }
}

double PenalizedFit::value_at(BSplineBasis::Place place, int derivative) const {
  double value = extended_at(polynomials_[place.interval].data(), design_->basis.degree() + 1,
                             place.t, derivative);
  for (int order = 0; order < derivative; ++order) value *= design_->basis.per_unit();
  return value;
}

double PenalizedFit::variance_at(BSplineBasis::Place place) const {
  const int terms = design_->basis.degree() + 1;
  Polynomial splines;
  for (int j = 0; j < terms; ++j)
    splines[j] = extended_at(design_->basis.polynomial(j), terms, place.t, 0);
  return variance_of(roots_[place.interval], splines.data(), terms) * design_->weight_scale;
}

void PenalizedFit::evaluate(const Queries& queries, const Answers& answers,
                            Workers& workers) const {
  const double* x = queries.x.data();
  workers.for_ranges(
      queries.x.rows(), kRowGrain, answers.variance ? 15 : 4, [&](Index begin, Index end) {
        for (Index i = begin; i < end; ++i) {
          const auto place = design_->basis.locate(x[i]);
          answers.value[i] =
              answers.derivative == 0 ? value_at(place, 0) : value_at(place, answers.derivative);
          if (answers.variance) answers.variance[i] = variance_at(place);
        }
      });
}

/// A whole pass, but no more rows than there are B-splines can need one.
double PenalizedFit::refit_without(Index row, Workers& workers) const {
  const Rows& rows = design_->rows;
  Eigen::VectorXd weights = Eigen::VectorXd::Ones(rows.size());
  if (rows.weights) weights = Eigen::Map<const Eigen::VectorXd>(rows.weights, rows.size());
  weights[row] = 0;
  const BandedQR others = design_->reduce({rows.x, rows.y, weights.data(), nullptr}, workers);
  const std::vector<double> coefficients = design_->penalized(others, lam_).solve();
  const BSplineBasis& basis = design_->basis;
  const auto place = basis.locate(rows.x(row, 0));
  double value = design_->level;
  for (int j = 0; j <= basis.degree(); ++j) {
    value += coefficients[place.interval + j] *
             polynomial_at(basis.polynomial(j), basis.degree() + 1, place.t, 0);
  }
  return value;
}

RowFit PenalizedFit::row_fit(Index row, bool leave_out, Workers& workers) const {
  const Rows& rows = design_->rows;
  const auto place = design_->basis.locate(rows.x(row, 0));
  RowFit fit{row,
             rows.y[row],
             weight_at(rows.score_weights, row),
             value_at(place, 0),
             weight_at(rows.weights, row) * variance_at(place),
             0};
  // The leverages are accurate to about 1e-15, so the shortcut holds until very near one.
  const bool refit = leave_out && 1 - fit.leverage < 1e-7;
  fit.loo_residual =
      refit ? fit.y - refit_without(row, workers) : (fit.y - fit.fitted) / (1 - fit.leverage);
  return fit;
}

void PenalizedFit::diagnose(Diagnostics& rows, Workers& workers) const {
  workers.for_ranges(design_->rows.size(), kRowGrain, 15, [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) row_fit(row, true, workers).store_in(rows);
  });
}

double PenalizedFit::df() const {
  double total = 0;
  for (Index i = 0; i < design_->basis.size(); ++i) {
    const BandRow& row = design_->data.rows()[i];
    total += row.weight * variance_of(roots_[i], row.entries.data(), design_->data.width());
  }
  return total;
}

ResidualSum PenalizedFit::residual_sum(Workers& /*workers*/) const {
  double squares = design_->data.residual();
  for (Index i = 0; i < design_->basis.size(); ++i) {
    const BandRow& row = design_->data.rows()[i];
    double residual = row.y;
    for (int k = 0; k < kMostBand; ++k) residual -= row.entries[k] * coefficients_[i + k];
    squares += row.weight * residual * residual;
  }
  return {squares / design_->weight_scale, static_cast<double>(design_->rows.size()) - df()};
}

Trial PenalizedFit::score(const Scoring& scoring, Workers& workers) const {
  const Rows& rows = design_->rows;
  const bool leave_out = scoring.leaves_out();
  if (!leave_out && rows.score_weights == rows.weights) {
    const ResidualSum sum = residual_sum(workers);
    return scoring({sum.squares, design_->total_weight, scoring.rows() - sum.dof, scoring.rows()});
  }
  return scoring(
      workers.sum_ranges(rows.size(), kRowGrain, 15, ErrorSums{}, [&](Index begin, Index end) {
        ErrorSums sums;
        for (Index row = begin; row < end; ++row)
          row_fit(row, leave_out, workers).add_to(sums, leave_out);
        return sums;
      }));
}

void PenalizedFit::check_derivative(int order) const {
  require(order <= design_->basis.degree(), "order", order, "at most the degree of the spline, ",
          design_->basis.degree());
}

PiecewisePolynomial PenalizedFit::pieces() const {
  const BSplineBasis& basis = design_->basis;
  const Index count = basis.knot(0) < basis.knot(basis.intervals()) ? basis.intervals() : 0;
  PiecewisePolynomial pieces{Eigen::VectorXd(count + 1),
                             Eigen::MatrixXd::Zero(count + 1, basis.degree() + 1)};
  for (Index i = 0; i < count; ++i) {
    pieces.breaks[i] = basis.knot(i);
    double scale = 1;
    for (int k = 0; k <= basis.degree(); ++k, scale *= basis.per_unit())
      pieces.coefficients(i, k) = polynomials_[i][k] * scale;
  }
  pieces.breaks[count] = basis.knot(basis.intervals());
  for (const int k : {0, 1})
    pieces.coefficients(count, k) = value_at(basis.locate(pieces.breaks[count]), k);
  return pieces;
}

}  // namespace planish::detail
