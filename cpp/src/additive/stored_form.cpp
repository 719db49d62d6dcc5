// A fit as named arrays. The names and the order of the numbers are a format that pickles hold, so
// a new field needs a new array that older pickles may lack. NaN stands for an option that is
// unset.

#include "additive/stored_form.hpp"

#include "additive/term_choice.hpp"
#include "support/check.hpp"

namespace planish::detail {
namespace {

using Stored = AdditiveModel::Stored;

/// Writes fields into a list of numbers.
struct FieldWriter {
  std::vector<double> numbers;

  template <class... Fields>
  void operator()(const Fields&... fields) {
    (write(fields), ...);
  }
  template <class Field>
  void write(const Field& field) {
    numbers.push_back(static_cast<double>(field));
  }
  template <class Field>
  void write(const std::optional<Field>& field) {
    numbers.push_back(field ? static_cast<double>(*field) : std::nan(""));
  }
};

/// Reads them back in the same order.
struct FieldReader {
  const Eigen::MatrixXd& numbers;
  Index next = 0;

  template <class... Fields>
  void operator()(Fields&... fields) {
    require(next + static_cast<Index>(sizeof...(fields)) <= numbers.size(), "a stored list",
            numbers.size(), "longer");
    (read(fields, numbers(next++)), ...);
  }
  template <class Field>
  static void read(Field& field, double number) {
    if constexpr (std::is_same_v<Field, double>) {
      field = number;
    } else {
      require(std::abs(number) < 1e9, "a stored count", number, "finite");
      field = static_cast<Field>(static_cast<Index>(number));
    }
  }
  template <class Field>
  static void read(std::optional<Field>& field, double number) {
    if (!std::isnan(number)) read(field.emplace(), number);
  }
};

void model_fields(auto& visit, auto& columns, auto& loss, auto& resolution, auto& summary) {
  visit(columns, loss.family, loss.quantile, loss.theta, loss.softness, resolution, summary.rows,
        summary.df, summary.intercept, summary.dispersion, summary.theta, summary.deviance,
        summary.null_deviance, summary.aic, summary.error_dof, summary.correlation,
        summary.size_varies, summary.converged);
}

void term_fields(auto& visit, auto& basis, auto& summary) {
  auto& term = basis.term;
  visit(term.kind, term.column, term.second_column, term.by, term.period, term.shape.slope,
        term.shape.curvature, term.n_basis, term.lam, term.degree, term.penalty_order, term.shrink,
        basis.levels, basis.has_level_means, basis.is_eliminated, basis.centre, basis.scale,
        summary.df, summary.lam, summary.p_value);
}

Eigen::MatrixXd as_column(const std::vector<double>& numbers) {
  return Eigen::VectorXd::Map(numbers.data(), std::ssize(numbers));
}

const Eigen::MatrixXd& array_of(const Stored& stored, const std::string& name, Index rows = -1,
                                Index columns = 1) {
  const auto found = stored.find(name);
  const bool fits = found != stored.end() && (rows < 0 || found->second.rows() == rows) &&
                    found->second.cols() == columns;
  if (!fits) fail("the stored array '", name, "' must be there, and fit the others");
  return found->second;
}

/// Even knots are stored as their number of B-splines and their ends, and others as 0 and all of
/// them.
Margin stored_margin(const Eigen::VectorXd& numbers, const Term& term) {
  const bool is_even =
      numbers.size() == 3 && numbers[0] > term.degree && numbers[0] <= 2 * kMostCoefficients;
  require(numbers.size() >= 3 && numbers.allFinite() && (is_even || numbers[0] == 0),
          "stored knots", numbers.size(), "complete");
  if (is_even)
    return {BSplineBasis(numbers.tail(2), static_cast<Index>(numbers[0]), term.degree),
            term.period};
  return {BSplineBasis(std::vector<double>(numbers.begin() + 1, numbers.end()), term.degree),
          term.period};
}

}  // namespace

Stored stored_form(const AdditiveFit& fit) {
  FieldWriter model;
  model_fields(model, fit.columns, fit.loss, fit.resolution, fit.summary);
  Stored stored{{"model", as_column(model.numbers)},
                {"coefficients", fit.coefficients},
                {"covariance", fit.covariance.dense},
                {"covariance with levels", fit.covariance.with_levels},
                {"variance of levels", fit.covariance.of_levels},
                {"inverse", fit.inverse},
                {"variance of new levels", fit.new_level_variances}};
  for (Index j = 0; j < std::ssize(fit.terms); ++j) {
    const TermBasis& basis = fit.layout.terms[j];
    FieldWriter term;
    term_fields(term, basis, fit.terms[j]);
    stored[text("term ", j)] = as_column(term.numbers);
    for (Index m = 0; m < std::ssize(basis.margins); ++m) {
      const BSplineBasis& splines = basis.margins[m].splines();
      std::vector<double> knots =
          splines.is_even() ? std::vector{splines.knot(0), splines.knot(splines.intervals())}
                            : splines.uneven_knots();
      knots.insert(knots.begin(), splines.is_even() ? static_cast<double>(splines.size()) : 0);
      stored[text("term ", j, " knots ", m)] = as_column(knots);
    }
  }
  for (const auto& [column, profile] : fit.sizes.profiles) {
    Eigen::MatrixXd& points = stored[text("noise along ", column)];
    points.resize(profile.x.size(), 2);
    points << profile.x, profile.y;
  }
  return stored;
}

AdditiveFit from_stored_form(const Stored& stored) {
  Index columns = 0;
  Loss loss;
  double resolution = 0;
  AdditiveSummary summary;
  FieldReader model{array_of(stored, "model")};
  model_fields(model, columns, loss, resolution, summary);
  summary.quantile = loss.quantile;
  const Eigen::VectorXd new_level_variances = array_of(stored, "variance of new levels");
  std::vector<TermBasis> bases(new_level_variances.size());
  std::vector<TermSummary> terms(bases.size());
  for (Index j = 0; j < std::ssize(bases); ++j) {
    FieldReader reader{array_of(stored, text("term ", j))};
    term_fields(reader, bases[j], terms[j]);
    const Term& term = terms[j].term = bases[j].term;
    checked_terms({.terms = {term}}, columns);
    require(term.kind >= TermKind::smooth && term.kind <= TermKind::random_effect &&
                (bases[j].is_categorical() || !bases[j].is_eliminated),
            "a stored term's kind", static_cast<int>(term.kind), "one that a fit can have");
    require(bases[j].levels >= 1, "stored levels", bases[j].levels, "at least 1");
    const int margins = term.kind == TermKind::surface ? 2 : term.kind == TermKind::smooth ? 1 : 0;
    for (int m = 0; m < margins; ++m)
      bases[j].margins.push_back(
          stored_margin(array_of(stored, text("term ", j, " knots ", m)), term));
  }
  NoiseSizes sizes;
  for (Index column = 0; summary.size_varies && column < columns; ++column) {
    const std::string name = text("noise along ", column);
    if (!stored.contains(name) || stored.at(name).rows() == 0) continue;
    const Eigen::MatrixXd& points = array_of(stored, name, -1, 2);
    sizes.profiles.emplace_back(column, Polyline{points.col(0), points.col(1)});
  }
  const Layout layout(std::move(bases));
  const Index inverse_size = layout.levels == 0 ? layout.dense : 0;
  return {columns,
          layout,
          loss,
          array_of(stored, "coefficients", layout.size()),
          {array_of(stored, "covariance", layout.dense, layout.dense),
           array_of(stored, "covariance with levels", layout.dense, layout.levels),
           array_of(stored, "variance of levels", layout.levels)},
          array_of(stored, "inverse", inverse_size, inverse_size),
          std::move(sizes),
          new_level_variances,
          resolution,
          summary,
          std::move(terms)};
}

}  // namespace planish::detail
