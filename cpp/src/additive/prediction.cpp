#include "additive/prediction.hpp"

namespace planish::detail {

void evaluate_links(const AdditiveFit& fit, const MatrixView& x, const Eigen::VectorXd& offset,
                    std::optional<TermQuery> query, bool with_variance, Workers& workers,
                    const std::function<void(const LinkValues&)>& visit) {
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
         zero_unless_missing(links.value);
}

void leave_rows_out(const AdditiveFit& fit, const Observations& all, Diagnostics& result,
                    Workers& workers) {
  const bool is_dense = fit.layout.levels == 0;
  const Covariance inverse{fit.inverse};
  const auto visit = [&](const Chunk& chunk) {
    const LinkValues links{chunk.begin, chunk.count,
                           chunk.times(fit.coefficients) + all.offset_in(chunk.begin, chunk.count),
                           chunk.variances(is_dense ? inverse : fit.covariance) /
                               (is_dense ? 1 : fit.summary.dispersion)};
    const Column own_y = links.part_of(all.y);
    const Working working = fit.sizes.loss_at(fit.loss, all, chunk.begin, links.value);
    const Column pull = all.weights_in(chunk.begin, chunk.count) * links.variance;
    const Column leverage = (own_y + links.value).isNaN().select(0, pull * working.weight);
    links.part_of(result.leverage) = leverage;
    links.part_of(result.loo_residuals) =
        own_y - fit.loss.mean_of(links.value - pull * working.score / (1 - leverage).max(1e-12));
  };
  ModelMatrix(fit.layout, all.x).for_chunks(visit, workers);
}

}  // namespace planish::detail
