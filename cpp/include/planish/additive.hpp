#pragma once

#include <map>
#include <string>

#include "planish/model.hpp"
#include "planish/terms.hpp"

namespace planish {

namespace detail {
struct AdditiveFit;
}  // namespace detail

/// The distribution of y. The link is the logit for the binomial, and the logarithm for the last
/// three.
enum class Family : std::uint8_t { gaussian, binomial, poisson, negative_binomial, gamma };

struct AdditiveOptions {
  std::vector<Term> terms{};  ///< If empty, an automatic term for each column
  Family family = Family::gaussian;
  std::optional<double> quantile{};  ///< Fits this quantile of y in place of its mean
  /// `reml`, or `automatic`, which is REML that allows for correlation and overdispersion
  Criterion criterion = Criterion::automatic;
  std::optional<Index> time{};  ///< The column along which Gaussian noise may be correlated
  Errors errors = Errors::automatic;
};

/// Optional values, one a row. An empty vector means none.
struct AdditiveRows {
  Eigen::VectorXd weights{};  ///< Precisions, or a proportion's trials. Zero leaves a row out.
  Eigen::VectorXd offset{};   ///< Added to the sum of the terms
};

struct TermSummary {
  Term term;  ///< With the kind and the `n_basis` that are in use
  double df = 0;
  double lam = 0;      ///< The first, if it has several; NaN if it has no penalty
  double p_value = 1;  ///< For the hypothesis that the term is zero
};

struct AdditiveSummary {
  std::optional<double> quantile{};
  double rows = 0;  ///< Those that were used
  double df = 0;    ///< That of all terms and the intercept
  double intercept = 0;
  double dispersion = 1;  ///< The factor on the family's variance; for the Gaussian, sigma squared
  double theta = 0;       ///< The negative binomial's variance is mean + mean^2 / theta.
  double deviance = 0;    ///< For a quantile, the check loss
  double null_deviance = 0;
  double aic = 0;        ///< NaN for a quantile
  double error_dof = 0;  ///< For Student's t
  /// That of Gaussian noise at neighbouring times, or else at one time. NaN beside a random effect
  /// of over 100 levels, where the noise is not examined.
  double correlation = 0;
  bool size_varies = false;
  bool converged = true;
};

/// A part of a model, on the scale of its link.
struct TermQuery {
  Index term = 0;
  int derivative = 0;         ///< An order above zero needs a smooth, a surface or a line.
  bool along_second = false;  ///< Takes a surface's derivative along its second column
};

/// y's mean, through a link, is an intercept plus a sum of terms. All lams are chosen together by
/// REML. The model keeps no rows, never changes, and is cheap to copy. A query with a NaN gets NaN.
class PLANISH_API AdditiveModel {
 public:
  /// Named arrays that hold a whole fit.
  using Stored = std::map<std::string, Eigen::MatrixXd>;

  /// A row with a missing value in y or in a column that is used is left out.
  static AdditiveModel fit(const MatrixView& x, const VectorView& y,
                           const AdditiveOptions& options = {}, const AdditiveRows& rows = {},
                           const Execution& execution = {});

  [[nodiscard]] Stored store() const;
  static AdditiveModel restore(const Stored& stored);

  /// On the scale of y, as are the next two.
  [[nodiscard]] Eigen::VectorXd predict(const MatrixView& x, const Eigen::VectorXd& offset = {},
                                        const Execution& execution = {}) const;
  [[nodiscard]] Estimate estimate(const MatrixView& x, const Eigen::VectorXd& offset = {},
                                  const Execution& execution = {}) const;
  /// A prediction interval needs the Gaussian family; see `row_variance` for the others.
  [[nodiscard]] Interval interval(const MatrixView& x, double level = 0.95,
                                  IntervalKind kind = IntervalKind::confidence,
                                  const Eigen::VectorXd& offset = {},
                                  const Execution& execution = {}) const;

  /// One term, or a derivative of it. Smooths and factors average zero over the rows.
  [[nodiscard]] Estimate estimate_term(const MatrixView& x, const TermQuery& query,
                                       const Execution& execution = {}) const;
  /// The multiple of a standard error that covers with the chance `level`.
  [[nodiscard]] double critical_value(double level, IntervalKind kind, int derivative = 0) const;

  /// The variance of a new y of weight one about its mean.
  [[nodiscard]] Eigen::VectorXd row_variance(const MatrixView& x,
                                             const Eigen::VectorXd& offset = {},
                                             const Execution& execution = {}) const;
  /// For rows of the fit, their fitted values and leverages, and their residuals when left out, by
  /// one step of Newton's method. Rows that were not used have leverage zero.
  [[nodiscard]] Diagnostics diagnostics(const MatrixView& x, const VectorView& y,
                                        const AdditiveRows& rows = {},
                                        const Execution& execution = {}) const;

  [[nodiscard]] const AdditiveSummary& summary() const;
  [[nodiscard]] const std::vector<TermSummary>& terms() const;
  /// A smooth's knots, from its least x to its greatest, or over one period.
  [[nodiscard]] std::vector<double> knots(Index term) const;

 private:
  explicit AdditiveModel(std::shared_ptr<const detail::AdditiveFit> fit) : fit_(std::move(fit)) {}

  std::shared_ptr<const detail::AdditiveFit> fit_;
};

/// Keeps quantile curves from crossing. `predictions` has a column for each ascending level, and
/// the result says which column each value should be taken from. The curves keep their `shape`.
PLANISH_API Eigen::MatrixXi uncrossed_columns(const MatrixView& predictions, Shape shape = {});

}  // namespace planish
