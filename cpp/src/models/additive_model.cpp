#include <numeric>

#include "additive/additive_fit.hpp"
#include "additive/term_choice.hpp"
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

/// The sum of the terms at some rows, on the scale of the link.
struct LinkValues {
  Index begin;
  Index count;
  Column value;
  Column variance;  ///< Empty unless it was asked for

  template <class Vector>
  [[nodiscard]] auto part_of(Vector& all) const {
    return all.segment(begin, count).array();
  }
};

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
  const auto evaluate = [&](const Chunk& chunk) {
    LinkValues links{chunk.begin, chunk.count, chunk.times(fit.coefficients), {}};
    if (offset.size() > 0) links.value += links.part_of(offset);
    if (fit.resolution > 0 && !query)
      links.value = (links.value * (1 / fit.resolution)).round() / (1 / fit.resolution);
    if (with_variance) links.variance = chunk.variances(fit.covariance);
    for (Index term = 0; with_variance && term < std::ssize(fit.terms); ++term) {
      const TermBasis& basis = fit.layout.terms[term];
      if (basis.term.kind != TermKind::random_effect || (query && query->term != term)) continue;
      for (Index i = 0; i < chunk.count; ++i) {
        if (basis.level_of(x(chunk.begin + i, basis.term.column)) < 0)
          links.variance[i] += fit.new_level_variances[term];
      }
    }
    visit(links);
  };
  ModelMatrix(fit.layout, x, query).for_chunks(evaluate, workers);
}

Column variance_of_rows(const AdditiveFit& fit, const MatrixView& x, const LinkValues& links) {
  return fit.summary.dispersion * fit.loss.variance(fit.loss.mean_of(links.value)) *
             fit.sizes.at(x, links.begin, links.count) +
         0 * links.value;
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
  AdditiveOptions applicable = options;
  if (options.time && usable.x.col(*options.time).hasNaN()) applicable.time.reset();
  return AdditiveModel(std::make_shared<const AdditiveFit>(
      fit_additive(std::move(terms), usable, applicable, workers)));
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
  require(level > 0 && level < 1, "level", level, "between 0 and 1, such as 0.95");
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
  const Observations all(x, y, rows);
  const bool is_dense = fit_->layout.levels == 0;
  const Covariance inverse{fit_->inverse};
  const auto visit = [&](const Chunk& chunk) {
    const LinkValues links{
        chunk.begin, chunk.count,
        chunk.times(fit_->coefficients) + all.offset_in(chunk.begin, chunk.count),
        chunk.variances(is_dense ? inverse : fit_->covariance) /
            (is_dense ? 1 : fit_->summary.dispersion)};
    const Column own_y = links.part_of(y);
    const Working working = fit_->loss.at(own_y, links.value);
    const Column pull = all.weights_in(chunk.begin, chunk.count) * links.variance;
    const Column leverage = (own_y + links.value).isNaN().select(0, pull * working.weight);
    links.part_of(result.leverage) = leverage;
    links.part_of(result.loo_residuals) =
        own_y - fit_->loss.mean_of(links.value - pull * working.score / (1 - leverage).max(1e-12));
  };
  Workers workers(execution);
  ModelMatrix(fit_->layout, x).for_chunks(visit, workers);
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

// Sorting keeps a slope's sign and a period. A curvature's sign survives only the maximum of convex
// curves, or the minimum of concave ones.
Eigen::MatrixXi uncrossed_columns(const MatrixView& predictions, Shape shape) {
  const auto count = static_cast<int>(predictions.cols());
  Eigen::MatrixXi columns(predictions.rows(), count);
  std::vector<int> order(count);
  for (Index i = 0; i < predictions.rows(); ++i) {
    const auto is_below = [&](int a, int b) { return predictions(i, a) < predictions(i, b); };
    std::iota(order.begin(), order.end(), 0);
    if (shape.curvature == 0 && !predictions.row(i).hasNaN()) std::ranges::sort(order, is_below);
    for (int k = 1; shape.curvature > 0 && k < count; ++k)
      order[k] = std::max(order[k], order[k - 1], is_below);
    for (int k = count - 2; shape.curvature < 0 && k >= 0; --k)
      order[k] = std::min(order[k], order[k + 1], is_below);
    columns.row(i) = Eigen::RowVectorXi::Map(order.data(), count);
  }
  return columns;
}

}  // namespace planish
