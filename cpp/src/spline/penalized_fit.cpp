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

/// The least weight of a row that is not silent.
double least_audible_weight(const Rows& rows) {
  double least = rows.weights ? kLargestValue : 1;
  for (Index i = 0; rows.weights && i < rows.size(); ++i) {
    if (rows.weights[i] > kSilentWeight) least = std::min(least, rows.weights[i]);
  }
  return least;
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

PenalizedProblem::PenalizedProblem(BSplineBasis splines, int order, const Rows& all_rows,
                                   AxisSource source, Workers& workers)
    : rows(all_rows),
      axis(std::move(source)),
      basis(std::move(splines)),
      penalty(basis.penalty(distinct_x(rows, order))),
      scale{rows.weights ? 1 / *std::max_element(rows.weights, rows.weights + rows.size()) : 1,
            typical_value(rows.y, rows.size())},
      total_weight(rows.total_weight()),
      least_weight(least_audible_weight(rows) * scale.weight_scale),
      solver(solver_for(rows, workers)) {}

BandedSolver PenalizedProblem::solver_for(const Rows& reweighted, Workers& workers) const {
  const int width = std::max(basis.degree(), penalty.order) + 1;
  return {reduce_rows(basis, reweighted, axis, scale, width, workers), penalty, least_weight};
}

PenalizedFit::PenalizedFit(std::shared_ptr<const PenalizedProblem> problem, double lam)
    : problem_(std::move(problem)),
      lam_(lam),
      solution_(problem_->solver.solve(lam)),
      polynomials_(problem_->basis.intervals()) {
  const BSplineBasis& basis = problem_->basis;
  for (Index i = 0; i < basis.intervals(); ++i) {
    for (int j = 0; j <= basis.degree(); ++j) {
      for (int k = 0; k <= basis.degree(); ++k)
        polynomials_[i][k] += solution_.coefficients[i + j] * basis.polynomial(i, j)[k];
    }
    polynomials_[i][0] += problem_->scale.y_origin;
  }
}

double PenalizedFit::value_at(BSplineBasis::Place place, int derivative) const {
  double value = extended_at(polynomials_[place.interval].data(), problem_->basis.degree() + 1,
                             place.t, derivative);
  for (int order = 0; order < derivative; ++order)
    value *= problem_->basis.per_unit(place.interval);
  return value;
}

double PenalizedFit::variance_at(BSplineBasis::Place place, int derivative) const {
  const int terms = problem_->basis.degree() + 1;
  Polynomial splines;
  for (int j = 0; j < terms; ++j)
    splines[j] =
        extended_at(problem_->basis.polynomial(place.interval, j), terms, place.t, derivative);
  double variance = variance_of(solution_.covariance_roots[place.interval], splines.data(), terms) *
                    problem_->scale.weight_scale;
  for (int order = 0; order < derivative; ++order)
    variance *= square(problem_->basis.per_unit(place.interval));
  return variance;
}

void PenalizedFit::evaluate(const Queries& queries, const Outputs& outputs,
                            Workers& workers) const {
  const double* x = queries.x.data();
  workers.for_ranges(
      queries.x.rows(), kRowGrain, outputs.variance ? 15 : 4, [&](Index begin, Index end) {
        for (Index i = begin; i < end; ++i) {
          const auto place = problem_->basis.locate(x[i]);
          outputs.value[i] =
              outputs.derivative == 0 ? value_at(place, 0) : value_at(place, outputs.derivative);
          if (!outputs.variance) continue;
          outputs.variance[i] =
              outputs.derivative == 0 ? variance_at(place) : variance_at(place, outputs.derivative);
        }
      });
}

/// A whole pass, but no more rows than there are B-splines can need one.
double PenalizedFit::refit_without(Index row, Workers& workers) const {
  const Rows& rows = problem_->rows;
  Eigen::VectorXd weights = Eigen::VectorXd::Ones(rows.size());
  if (rows.weights) weights = Eigen::Map<const Eigen::VectorXd>(rows.weights, rows.size());
  weights[row] = 0;
  const BandedSolver others =
      problem_->solver_for({rows.x, rows.y, weights.data(), nullptr}, workers);
  const std::vector<double> coefficients = others.solve(lam_).coefficients;
  const BSplineBasis& basis = problem_->basis;
  const auto place = basis.locate(rows.x(row, 0));
  double value = problem_->scale.y_origin;
  for (int j = 0; j <= basis.degree(); ++j) {
    value += coefficients[place.interval + j] *
             polynomial_at(basis.polynomial(place.interval, j), basis.degree() + 1, place.t, 0);
  }
  return value;
}

RowFit PenalizedFit::row_fit(Index row, bool leave_out, Workers& workers) const {
  const Rows& rows = problem_->rows;
  const auto place = problem_->basis.locate(rows.x(row, 0));
  RowFit fit{row,
             rows.y[row],
             weight_at(rows.score_weights, row),
             value_at(place, 0),
             weight_at(rows.weights, row) * variance_at(place),
             0,
             weight_at(rows.weights, row),
             0};
  fit.squared_row = fit.leverage;
  // The leverages are accurate to about 1e-15, so the shortcut holds until very near one.
  const bool refit = leave_out && 1 - fit.leverage < 1e-7;
  fit.loo_residual =
      refit ? fit.y - refit_without(row, workers) : (fit.y - fit.fitted) / (1 - fit.leverage);
  return fit;
}

ErrorSums PenalizedFit::visit_rows(const Visit& visit, Workers& workers) const {
  const auto task = [&](Index begin, Index end) {
    RowSink sink(visit);
    for (Index row = begin; row < end; ++row) sink.add(row_fit(row, visit.leave_out, workers));
    return sink.finish();
  };
  return workers.sum_ranges(problem_->rows.size(), kRowGrain, 15, ErrorSums{}, task);
}

ResidualSum PenalizedFit::residual_sum(Workers& /*workers*/) const {
  return {problem_->solver.residual_squares(solution_) / problem_->scale.weight_scale,
          static_cast<double>(problem_->rows.size() - problem_->rows.silent) - df()};
}

Trial PenalizedFit::quickest_score(const Scoring& scoring, Workers& workers) const {
  if (!problem_->visits_rows(scoring.criterion())) {
    const double squares =
        problem_->solver.residual_squares(solution_) / problem_->scale.weight_scale;
    return scoring({squares, problem_->total_weight, df(), scoring.rows()});
  }
  return score(scoring, false, workers);
}

void PenalizedFit::check_derivative(int order) const {
  require(order <= problem_->basis.degree(), "order", order, "at most the degree of the spline, ",
          problem_->basis.degree());
}

PiecewisePolynomial PenalizedFit::pieces() const {
  const BSplineBasis& basis = problem_->basis;
  const Index count = basis.knot(0) < basis.knot(basis.intervals()) ? basis.intervals() : 0;
  PiecewisePolynomial pieces{Eigen::VectorXd(count + 1),
                             Eigen::MatrixXd::Zero(count + 1, basis.degree() + 1)};
  for (Index i = 0; i < count; ++i) {
    pieces.breaks[i] = basis.knot(i);
    double scale = 1;
    for (int k = 0; k <= basis.degree(); ++k, scale *= basis.per_unit(i))
      pieces.coefficients(i, k) = polynomials_[i][k] * scale;
  }
  pieces.breaks[count] = basis.knot(basis.intervals());
  for (const int k : {0, 1})
    pieces.coefficients(count, k) = value_at(basis.locate(pieces.breaks[count]), k);
  return pieces;
}

}  // namespace planish::detail
