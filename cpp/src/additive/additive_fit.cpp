#include "additive/additive_fit.hpp"

#include "additive/dispersion.hpp"
#include "additive/exact_quantile.hpp"
#include "additive/inference.hpp"
#include "additive/term_choice.hpp"
#include "selection/missed_signal.hpp"

namespace planish::detail {
namespace {

/// Whether the scores of some rows, summed in short stretches of one column, still hold a signal.
bool misses_signal(const Margin& margin, Index column, const Observations& rows,
                   const Eigen::ArrayXd& scores) {
  constexpr Index kBins = 4096;
  const auto intervals = static_cast<double>(margin.splines().intervals());
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(kBins);
  for (Index i = 0; i < rows.size(); ++i) {
    const auto [interval, t] = margin.splines().locate(margin.folded(rows.x(i, column)));
    sums[std::clamp<Index>(
        std::lround((static_cast<double>(interval) + t) / intervals * kBins - 0.5), 0,
        kBins - 1)] += scores[i];
  }
  return has_missed_signal(sums.head(std::remove(sums.begin(), sums.end(), 0.0) - sums.begin()));
}

/// Enlarges the bases that limit the fit, and tells whether there were any.
bool grow_bases(TermChoice& choice, const AdditiveProblem& problem, const ReweightedFit& fit,
                const AdditiveNoise* noise, std::optional<Index> time, double null_deviance,
                Workers& workers) {
  const Index count = std::ssize(problem.layout.terms);
  bool may_grow = false;
  for (Index term = 0; term < count; ++term) may_grow = may_grow || choice.can_grow(term);
  if (!may_grow) return false;
  const Observations sample = problem.rows.sample(kSampledRows);
  const Eigen::ArrayXd links = problem.links(sample, fit.coefficients, workers);
  Eigen::ArrayXd scores(sample.size());
  double deviance = 0;
  sample.for_chunks([&](Index begin, Index rows) {
    const Working working = fit.sizes.loss_at(fit.loss, sample, begin, links.segment(begin, rows));
    scores.segment(begin, rows) = sample.weights_in(begin, rows) * working.score;
    deviance += (sample.weights_in(begin, rows) * working.deviance).sum();
  });
  // What is left of a noiseless function is smooth too, but is not worth more B-splines.
  constexpr double kNegligible = 1e-8;
  const auto rows = static_cast<double>(problem.rows.size());
  if (deviance / static_cast<double>(sample.size()) <= kNegligible * null_deviance / rows)
    return false;

  // Many rows use most of any basis, even for a curve that it holds with ease.
  const double most_used_share = rows > 10'000 ? 0.9 : 0.65;
  const Eigen::ArrayXd df = InverseParts(fit.solve(problem, workers).system, workers).df;
  const bool is_correlated = noise && noise->correlation() > 0;
  bool has_grown = false;
  for (Index term = 0; term < count; ++term) {
    if (!choice.can_grow(term)) continue;
    const TermBasis& basis = problem.layout.terms[term];
    bool is_limited = df(problem.coordinates.of_term(term)).mean() > most_used_share;
    if (is_correlated) {
      is_limited = is_limited || (is_trend(basis.term, time) &&
                                  static_cast<double>(basis.splines()) < noise->detail());
    } else if (!basis.term.shape.is_set()) {
      for (size_t m = 0; m < basis.margins.size() && !is_limited; ++m)
        is_limited = misses_signal(basis.margins[m], columns_of(basis.term)[m], sample, scores);
    }
    if (is_limited) choice.grow(term, workers);
    has_grown = has_grown || is_limited;
  }
  return has_grown;
}

}  // namespace

AdditiveFit fit_additive(std::vector<Term> terms, const Observations& rows,
                         const AdditiveOptions& options, Workers& workers) {
  const Loss loss{options.family, options.quantile};
  TermChoice choice(std::move(terms), rows, options.criterion, workers);
  NullFit null = fit_intercept(rows, loss, workers);
  const bool adapts = options.criterion == Criterion::automatic;
  const std::optional<Index> time =
      options.criterion == Criterion::predictive ? std::nullopt : options.time;
  while (true) {
    const AdditiveProblem problem(choice.bases(), rows, loss, workers);
    ReweightedFit fit = fit_reweighted(problem, loss, null.intercept,
                                       options.criterion != Criterion::reml, workers);
    std::optional<AdditiveNoise> noise;
    if (loss.is_quadratic() && problem.layout.levels == 0)
      noise.emplace(problem, fit, time, workers);
    if (noise && adapts) noise->adjust_lams(fit, workers);
    if (grow_bases(choice, problem, fit, adapts && noise ? &*noise : nullptr, time, null.deviance,
                   workers))
      continue;
    if (loss.quantile) sharpen_quantile(problem, fit, workers);
    if (loss.family == Family::negative_binomial) null = fit_intercept(rows, fit.loss, workers);
    AdditiveFit result = infer(problem, fit, noise, options.errors, workers);
    result.summary.null_deviance = null.deviance;
    return result;
  }
}

}  // namespace planish::detail
