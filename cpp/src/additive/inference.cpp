#include "additive/inference.hpp"

#include "additive/dispersion.hpp"
#include "penalized/sign_constraints.hpp"
#include "support/dense.hpp"
#include "support/distributions.hpp"

namespace planish::detail {
namespace {

class Inference {
 public:
  Inference(const AdditiveProblem& problem, const ReweightedFit& fit, Workers& workers)
      : problem_(problem),
        coordinates_(problem.coordinates),
        fit_(fit),
        workers_(workers),
        solution_(fit.solve(problem, workers)),
        inverse_(solution_.system, workers),
        expanded_(coordinates_.expand(fit.coefficients, workers)) {
    const Projection projection =
        project(solution_.system, solution_.coefficients, coordinates_.constraints(), workers);
    // A constraint that binds takes away its own share.
    df_ = inverse_.df;
    if (projection.lost_freedom.cols() == 0) return;
    const Eigen::MatrixXd lost = projection.lost_freedom.topRows(fit.equations.dense());
    df_.head(lost.rows()) -=
        lost.cwiseProduct(fit.equations.gram * lost +
                          fit.equations.by_level *
                              projection.lost_freedom.bottomRows(fit.equations.levels()))
            .rowwise()
            .sum()
            .array();
  }

  AdditiveFit run(const std::optional<AdditiveNoise>& noise, Errors errors) {
    summarize(errors);
    const bool is_automatic = errors == Errors::automatic;
    NoiseSizes sizes = noise ? noise->sizes(fit_, workers_) : fit_.sizes;
    summary_.correlation = noise                      ? noise->correlation()
                           : fit_.loss.is_quadratic() ? std::nan("")
                                                      : 0;
    summary_.size_varies = !sizes.profiles.empty();
    covariance_ = summary_.dispersion * inverse_.dense;
    const bool is_dense = problem_.layout.levels == 0;
    if (noise && is_automatic && (summary_.correlation > 0 || summary_.size_varies)) {
      allow_for_noise(*noise, sizes);
    } else if (fit_.loss.quantile && is_dense) {
      covariance_ =
          sandwich(quantile_score_covariance(), summary_.dispersion * solution_.system.penalty());
    }
    if (!is_automatic && noise) sizes = {};

    std::vector<TermSummary> terms(problem_.layout.terms.size());
    Eigen::VectorXd new_level_variances = Eigen::VectorXd::Zero(std::ssize(terms));
    for (Index term = 0; term < std::ssize(terms); ++term) {
      terms[term] = summarize_term(term);
      if (terms[term].term.kind == TermKind::random_effect && terms[term].lam > 0)
        new_level_variances[term] = summary_.dispersion / terms[term].lam;
    }
    if (is_automatic && is_dense && fit_.doubt.size() > 0)
      covariance_ += product(fit_.doubt, fit_.doubt.transpose(), workers_);
    Loss loss = fit_.loss;
    constexpr double kDigits = 7;
    const double resolution =
        loss.quantile ? std::pow(10, std::floor(std::log10(loss.softness)) - kDigits) : 0;
    Layout layout = problem_.layout;
    for (Index term = 0; term < std::ssize(terms); ++term)
      layout.terms[term].term = terms[term].term;
    return {problem_.rows.x.cols(),
            std::move(layout),
            loss,
            expanded_,
            coordinates_.expand(solution_.system, covariance_, summary_.dispersion, workers_),
            is_dense ? coordinates_.expand(solution_.system, inverse_.dense, 1, workers_).dense
                     : Eigen::MatrixXd(),
            std::move(sizes),
            std::move(new_level_variances),
            resolution,
            summary_,
            std::move(terms)};
  }

 private:
  void summarize(Errors errors) {
    const Observations& rows = problem_.rows;
    Loss loss = fit_.loss;
    loss.softness = 0;
    Eigen::Array3Xd sums(3, ceil_div(rows.size(), kChunkRows));
    const auto visit = [&](const Chunk& chunk) {
      const Column y = rows.y_in(chunk.begin, chunk.count);
      const Column weights = rows.weights_in(chunk.begin, chunk.count);
      const Column links = chunk.times(expanded_) + rows.offset_in(chunk.begin, chunk.count);
      // A Gaussian's dispersion is not known yet, and is put in below.
      double saturated = loss.is_quadratic() && !weights.isOnes(0) ? weights.log().sum() / 2 : 0;
      for (Index i = 0; loss.family != Family::gaussian && i < chunk.count; ++i)
        saturated += loss.saturated_log_likelihood(
            y[i], weights[i], loss.family == Family::gamma ? fit_.dispersion : 1);
      sums.col(chunk.begin / kChunkRows) << (weights * loss.at(y, links).deviance).sum(),
          loss.pearson_sum(y, links, weights), saturated;
    };
    problem_.matrix.for_chunks(visit, workers_);
    const auto count = static_cast<double>(rows.size());
    const double df = df_.sum();
    const double deviance = std::max(sums.row(0).sum(), 0.0);
    const double spare = std::max(count - df, 1.0);
    const double pearson = sums.row(1).sum() / spare;
    const bool is_overdispersed =
        errors == Errors::automatic && pearson > 1 && can_be_overdispersed(rows, loss);
    const bool has_scale =
        loss.family == Family::gaussian || loss.family == Family::gamma || is_overdispersed;
    double likelihood = sums.row(2).sum();
    if (loss.family == Family::gaussian) {
      likelihood += count * (loss.saturated_log_likelihood(0, 1, deviance / count) - 0.5);
    } else {
      likelihood -= deviance / (loss.family == Family::gamma ? fit_.dispersion : 1) / 2;
    }
    const bool has_parameter = loss.family != Family::binomial && loss.family != Family::poisson;
    summary_ = {
        .quantile = loss.quantile,
        .rows = count,
        .df = df,
        .intercept = fit_.coefficients[0],
        .dispersion = loss.quantile ? fit_.dispersion
                      : has_scale   ? pearson
                                    : 1,
        .theta = loss.family == Family::negative_binomial ? loss.theta : 0,
        .deviance = deviance,
        .aic = loss.quantile ? std::nan("") : 2 * (df + (has_parameter ? 1 : 0) - likelihood),
        .error_dof = has_scale ? spare : HUGE_VAL,
        .converged = fit_.converged};
    // A density is estimated from the few rows that are near each part of the curve.
    if (loss.quantile)
      summary_.error_dof =
          std::clamp(4 * count * std::min(*loss.quantile, 1 - *loss.quantile) / df, 4.0, 1e9);
  }

  [[nodiscard]] Eigen::MatrixXd sandwich(Eigen::MatrixXd middle, const Eigen::ArrayXd& bias) const {
    middle.diagonal() += bias.matrix();
    return product(product(inverse_.dense, middle, workers_), inverse_.dense, workers_);
  }

  void allow_for_noise(const AdditiveNoise& noise, const NoiseSizes& sizes) {
    const Eigen::MatrixXd score_covariance = noise.score_covariance(sizes, workers_);
    const Eigen::MatrixXd influence = product(inverse_.dense, score_covariance, workers_);
    const Eigen::ArrayXd noisy_df = influence.diagonal();
    if (summary_.correlation > 0) {
      summary_.dispersion =
          summary_.deviance / std::max(summary_.rows - noisy_df.sum(), summary_.rows / 4);
      constexpr double kLeastDof = 8;
      summary_.error_dof = std::max(noise.independent_stretches(), kLeastDof);
    }
    // A term that meets more noise is smoothed more, and so has more bias.
    Eigen::ArrayXd bias = solution_.system.penalty();
    const Eigen::ArrayXd& plain_df = inverse_.df;
    for (Index term = 0; term < std::ssize(problem_.layout.terms); ++term) {
      const auto own = coordinates_.of_term(term);
      const double inflation = noisy_df(own).sum() / plain_df(own).sum();
      if (plain_df(own).sum() > 1e-6 && inflation > 0) bias(own) *= inflation;
    }
    covariance_ = summary_.dispersion * sandwich(score_covariance, bias);
  }

  [[nodiscard]] Eigen::MatrixXd quantile_score_covariance() const {
    const auto work = [&](const Chunk& chunk) {
      return RowSums{Column::Zero(chunk.count),
                     problem_.rows.weights_in(chunk.begin, chunk.count).square()};
    };
    return fit_.loss.score_variance() *
           coordinates_.reduce_both_sides(problem_.matrix.normal_equations(work, workers_).gram,
                                          workers_);
  }

  /// b' C^-1 b, for a term's coefficients b and their covariance C.
  [[nodiscard]] double wald_statistic(Index term) const {
    const auto own = coordinates_.of_term(term);
    const NormalEquations& equations = fit_.equations;
    const Eigen::VectorXd values = fit_.coefficients(own);
    if (problem_.layout.terms[term].is_eliminated) {
      // The levels' precision is their block of H, less what the dense coefficients explain.
      const Eigen::VectorXd shared = equations.by_level * values;
      const PenalizedSystem dense({equations.gram, Eigen::MatrixXd(equations.dense(), 0), {}, {}},
                                  solution_.system.penalty().head(equations.dense()), workers_);
      return ((solution_.system.level_pivots() * values.array().square()).sum() -
              shared.dot(dense.solve(shared, workers_).col(0))) /
             summary_.dispersion;
    }
    Eigen::MatrixXd lower = covariance_(own, own);
    lower.diagonal() *= 1 + 1e-10;
    if (!cholesky_in_place(lower, workers_)) return values.isZero(0) ? 0 : HUGE_VAL;
    Eigen::MatrixXd whitened = values;
    solve_lower(lower, whitened, workers_);
    return whitened.squaredNorm();
  }

  // If the term is zero, the statistic is a sum of squared normals, weighted by the eigenvalues of
  // the term's block F of V X'WX.
  [[nodiscard]] TermSummary summarize_term(Index term) const {
    const TermBasis& basis = problem_.layout.terms[term];
    const auto own = coordinates_.of_term(term);
    TermSummary result{basis.term, std::max(df_(own).sum(), 0.0), std::nan("")};
    // Ties among the quantiles of x can leave fewer B-splines than were asked for.
    if (basis.term.kind == TermKind::smooth)
      result.term.n_basis = basis.margins[0].distinct_splines();
    double searched = 0;
    for (Index j = fit_.lams.size() - 1; j >= 0; --j) {
      const DiagonalPenalty& part = coordinates_.penalties().parts[j];
      if (part.term != term) continue;
      result.lam = part.given.value_or(fit_.lams[j]);
      searched += part.given ? 0 : 1;
    }
    const Eigen::ArrayXd penalty = solution_.system.penalty()(own);
    if (penalty.size() == 0) return result;
    const double trace = inverse_.df(own).sum();
    const double overlap =
        basis.is_eliminated
            ? penalty.square().mean() * inverse_.squares_among_levels
            : penalty.matrix().dot(inverse_.dense(own, own).cwiseAbs2() * penalty.matrix());
    const double squared_trace = 2 * trace - static_cast<double>(penalty.size()) + overlap;
    constexpr double kNothing = 1e-2;
    if (trace < kNothing) return result;
    const double statistic = wald_statistic(term);
    // With one lam, two moments describe that sum well. Several lams each seek out their own part
    // of the noise, for which tr(2F - F^2) allows (Wood 2013), with a little more for each.
    constexpr double kDfOfLam = 0.2;
    const bool has_one_lam = searched <= 1 && basis.term.kind != TermKind::smooth;
    const double mean =
        has_one_lam ? trace : std::max(2 * trace - squared_trace + kDfOfLam * searched, 1.0);
    const double dof = has_one_lam ? std::clamp(trace * trace / std::max(squared_trace, 1e-300),
                                                1.0, static_cast<double>(penalty.size()))
                                   : mean;
    result.p_value = f_upper_tail(statistic / mean, dof, summary_.error_dof);
    return result;
  }

  const AdditiveProblem& problem_;
  const Coordinates& coordinates_;
  const ReweightedFit& fit_;
  Workers& workers_;
  PenalizedSolution solution_;
  InverseParts inverse_;
  Eigen::VectorXd expanded_;
  Eigen::ArrayXd df_;  ///< For each coefficient
  AdditiveSummary summary_;
  Eigen::MatrixXd covariance_;  ///< That of the dense coefficients
};

}  // namespace

AdditiveFit infer(const AdditiveProblem& problem, const ReweightedFit& fit,
                  const std::optional<AdditiveNoise>& noise, Errors errors, Workers& workers) {
  return Inference(problem, fit, workers).run(noise, errors);
}

}  // namespace planish::detail
