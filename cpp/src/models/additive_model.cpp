#include "additive/additive_fit.hpp"
#include "additive/prediction.hpp"
#include "additive/stored_form.hpp"
#include "additive/term_choice.hpp"
#include "models/option_checks.hpp"
#include "support/check.hpp"
#include "support/rows.hpp"
#include "uncertainty/simultaneous.hpp"

namespace planish {

using namespace detail;

namespace {

void check_offset(const Eigen::VectorXd& offset, Index rows) {
  require(offset.size() == 0 || offset.size() == rows, "offset", offset.size(),
          "of the same length as X, ", rows);
}

/// Those with no missing value in any column that the model reads, and a weight above zero.
Observations usable_observations(const Observations& all, const AdditiveRows& rows,
                                 const std::vector<Term>& terms, Workers& workers) {
  std::vector<Index> columns;
  for (const Term& term : terms) std::ranges::copy(columns_of(term), std::back_inserter(columns));
  std::vector<char> has_gaps(all.x.cols());
  workers.for_each(all.x.cols(), 0.3 * static_cast<double>(all.size()), [&](Index j) {
    has_gaps[j] = static_cast<char>(check_values("X", all.x.col(j)));
  });
  std::erase_if(columns, [&](Index column) { return has_gaps[column] == 0; });
  const bool lacks_y = check_values("y", all.y);
  const bool lacks_offset = check_values("offset", rows.offset);
  if (!check_weights("sample_weight", rows.weights, all.size()) && !lacks_y && !lacks_offset &&
      columns.empty())
    return all;
  std::vector<Index> usable;
  for (Index i = 0; i < all.size(); ++i) {
    const bool has_x =
        std::ranges::none_of(columns, [&](Index column) { return std::isnan(all.x(i, column)); });
    if (has_x && all.weight(i) > 0 && !std::isnan(all.y[i] + all.offset_in(i, 1)[0]))
      usable.push_back(i);
  }
  return all.subset(usable);
}

void for_links(const AdditiveFit& fit, const MatrixView& x, const Eigen::VectorXd& offset,
               std::optional<TermQuery> query, bool with_variance, const Execution& execution,
               const std::function<void(const LinkValues&)>& visit) {
  require(x.cols() == fit.columns, "X", x.cols(), "as wide as in the fit, with ", fit.columns,
          " column(s)");
  check_offset(offset, x.rows());
  check_values("offset", offset);
  Workers workers(execution);
  workers.for_each(x.cols(), 0.3 * static_cast<double>(x.rows()),
                   [&](Index j) { check_values("X", x.col(j)); });
  evaluate_links(fit, x, offset, query, with_variance, workers, visit);
}

void require_distribution(const AdditiveFit& fit) {
  if (fit.loss.quantile)
    fail(
        "a quantile's model must not be asked about a new row, whose distribution it does not "
        "know; fit two quantiles for an interval");
}

}  // namespace

AdditiveModel AdditiveModel::fit(const MatrixView& x, const VectorView& y,
                                 const AdditiveOptions& options, const AdditiveRows& rows,
                                 const Execution& execution) {
  Workers workers(execution);
  std::vector<Term> terms = checked_terms(options, x.cols());
  require(y.size() == x.rows(), "y", y.size(), "of the same length as X, ", x.rows());
  check_offset(rows.offset, x.rows());
  const Observations usable = usable_observations({x, y, rows}, rows, terms, workers);
  Loss{options.family}.check(y);
  if (usable.size() < kFewestRows)
    fail<TooFewRows>(
        "X and y must have at least 2 usable rows, with no missing value and a weight above zero; "
        "got ",
        usable.size(), " sample(s)");
  return AdditiveModel(std::make_shared<const AdditiveFit>(
      fit_additive(std::move(terms), usable, options, workers)));
}

auto AdditiveModel::store() const -> Stored { return stored_form(*fit_); }

AdditiveModel AdditiveModel::restore(const Stored& stored) {
  return AdditiveModel(std::make_shared<const AdditiveFit>(from_stored_form(stored)));
}

Eigen::VectorXd AdditiveModel::predict(const MatrixView& x, const Eigen::VectorXd& offset,
                                       const Execution& execution) const {
  Eigen::VectorXd value = new_vector(x.rows());
  for_links(*fit_, x, offset, {}, false, execution, [&](const LinkValues& links) {
    links.part_of(value) = fit_->loss.mean_of(links.value);
  });
  return value;
}

Estimate AdditiveModel::estimate(const MatrixView& x, const Eigen::VectorXd& offset,
                                 const Execution& execution) const {
  Estimate both{new_vector(x.rows()), new_vector(x.rows())};
  for_links(*fit_, x, offset, {}, true, execution, [&](const LinkValues& links) {
    const Column mean = fit_->loss.mean_of(links.value);
    links.part_of(both.value) = mean;
    links.part_of(both.standard_error) = fit_->loss.mean_slope(mean) * links.variance.sqrt();
  });
  return both;
}

Interval AdditiveModel::interval(const MatrixView& x, double level, IntervalKind kind,
                                 const Eigen::VectorXd& offset, const Execution& execution) const {
  const double critical = critical_value(level, kind);
  if (kind == IntervalKind::prediction) {
    require_distribution(*fit_);
    require(fit_->loss.is_quadratic(), "kind", "'prediction'",
            "'confidence' or 'simultaneous' for this family");
  }
  Interval ends{new_vector(x.rows()), new_vector(x.rows())};
  for_links(*fit_, x, offset, {}, true, execution, [&](const LinkValues& links) {
    Column variance = links.variance;
    if (kind == IntervalKind::prediction) variance += variance_of_rows(*fit_, x, links);
    links.part_of(ends.lower) = fit_->loss.mean_of(links.value - critical * variance.sqrt());
    links.part_of(ends.upper) = fit_->loss.mean_of(links.value + critical * variance.sqrt());
  });
  return ends;
}

double AdditiveModel::critical_value(double level, IntervalKind kind, int derivative) const {
  check_level(level);
  const AdditiveSummary& found = fit_->summary;
  if (kind == IntervalKind::prediction)
    return student_t_critical_value(level, std::max(found.rows - found.df, 1.0));
  if (kind == IntervalKind::confidence) return student_t_critical_value(level, found.error_dof);
  // The errors of a sum of terms vary along each of them by itself, so their lengths multiply.
  double log_size = 0;
  for (const TermSummary& term : fit_->terms) log_size += std::log(term.df + 2);
  return simultaneous_critical_value(level, found.error_dof, std::exp(std::min(log_size, 500.0)),
                                     static_cast<double>(fit_->terms.size()), derivative);
}

Estimate AdditiveModel::estimate_term(const MatrixView& x, const TermQuery& query,
                                      const Execution& execution) const {
  require_between("term", query.term, 0, std::ssize(fit_->terms) - 1);
  const TermBasis& basis = fit_->layout.terms[query.term];
  if (query.derivative != 0 && basis.is_categorical())
    fail("term must have a slope, but term ", query.term, " is a factor or a random effect");
  require_between("order", query.derivative, 0, basis.term.degree);
  require(!query.along_second || basis.term.kind == TermKind::surface, "term", query.term,
          "a surface, to have a second column");
  Estimate both{new_vector(x.rows()), new_vector(x.rows())};
  for_links(*fit_, x, {}, query, true, execution, [&](const LinkValues& links) {
    links.part_of(both.value) = links.value;
    links.part_of(both.standard_error) = links.variance.sqrt();
  });
  return both;
}

Eigen::VectorXd AdditiveModel::row_variance(const MatrixView& x, const Eigen::VectorXd& offset,
                                            const Execution& execution) const {
  require_distribution(*fit_);
  Eigen::VectorXd variance = new_vector(x.rows());
  for_links(*fit_, x, offset, {}, false, execution, [&](const LinkValues& links) {
    links.part_of(variance) = variance_of_rows(*fit_, x, links);
  });
  return variance;
}

Diagnostics AdditiveModel::diagnostics(const MatrixView& x, const VectorView& y,
                                       const AdditiveRows& rows, const Execution& execution) const {
  require(y.size() == x.rows(), "y", y.size(), "of the same length as X, ", x.rows());
  check_weights("sample_weight", rows.weights, x.rows());
  Diagnostics result{predict(x, rows.offset, execution), new_vector(x.rows()),
                     new_vector(x.rows())};
  Workers workers(execution);
  leave_rows_out(*fit_, {x, y, rows}, result, workers);
  return result;
}

const AdditiveSummary& AdditiveModel::summary() const { return fit_->summary; }
const std::vector<TermSummary>& AdditiveModel::terms() const { return fit_->terms; }

std::vector<double> AdditiveModel::knots(Index term) const {
  require_between("term", term, 0, std::ssize(fit_->terms) - 1);
  require(fit_->terms[term].term.kind == TermKind::smooth, "term", term, "a smooth");
  const BSplineBasis& splines = fit_->layout.terms[term].margins[0].splines();
  std::vector<double> knots(splines.intervals() + 1);
  for (Index i = 0; i < std::ssize(knots); ++i) knots[i] = splines.knot(i);
  return knots;
}

}  // namespace planish
