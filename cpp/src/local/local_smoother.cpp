#include "local/local_smoother.hpp"

#include "local/robustness.hpp"
#include "support/scratch.hpp"

namespace planish::detail {

LocalSmoother::LocalSmoother(std::unique_ptr<LocalBackend> backend, const LocalSpec& spec,
                             Workers& workers)
    : backend_(std::move(backend)), spec_(spec) {
  Robustness robustness(backend_->order(), backend_->response());
  Buffer<double> values;  // Residuals, which then become weights
  for (int iteration = 0; iteration < spec.robust_iterations; ++iteration) {
    workers.checkpoint();
    if (values.empty()) values = Buffer<double>(backend_->order().rows());
    find_absolute_residuals(values.data(), workers);
    if (!robustness.reweigh(values.data(), workers)) return;
    values = backend_->reweigh(std::move(values), workers);
  }
}

void LocalSmoother::find_absolute_residuals(double* residuals, Workers& workers) const {
  const RowOrder& order = backend_->order();
  const double* y = backend_->response().y.data();
  const auto task = [&](SiteFitter& fitter, Index begin, Index end) {
    const Scratch<LocalFits> fits;
    fitter.fit_sites(begin, end, *fits);
    const double* value = fits->value.data();
    order.for_rows(begin, end, [=](Index site, Index row) {
      residuals[row] = std::abs(y[row] - value[site - begin]);
    });
    return ErrorSums{};
  };
  backend_->sum_over_sites({}, false, task, workers);
}

ErrorSums LocalSmoother::visit_rows(const Visit& visit, Workers& workers) const {
  const RowOrder& order = backend_->order();
  const OrderedResponse& response = backend_->response();
  const double* robust_weights = backend_->robust_weights();
  const auto task = [&](SiteFitter& fitter, Index begin, Index end) {
    const Scratch<LocalFits> scratch;
    LocalFits& fits = *scratch;
    fitter.fit_sites(begin, end, fits);
    const auto fit_of = [&](Index site, Index row) {
      const Index j = site - begin;
      const double weight = response.weight(row);
      const double robust_weight = robust_weights ? robust_weights[row] : weight;
      const double leverage = fits.unit_leverage[j] * (fits.unweighted[j] ? weight : robust_weight);
      return RowFit{.input_row = order.input_row(row),
                    .y = response.y[row],
                    .score_weight = response.score_weight(row),
                    .fitted = fits.value[j],
                    .leverage = leverage,
                    .loo_residual = (response.y[row] - fits.value[j]) / (1 - leverage),
                    // A row that robustness rejects is an outlier, not a sample of the noise.
                    .noise_weight = robust_weight > 0 ? weight : 0,
                    .squared_row = fits.variance[j]};
    };
    RowSink sink(visit);
    const double most_leverage = visit.leave_out ? 1 - kLeastOthersShare : HUGE_VAL;
    std::vector<RowOfSite> dominant;
    for (Index site = begin, row = order.first_row(begin); site < end; ++site) {
      for (const Index last = order.first_row(site + 1); row < last; ++row) {
        const RowFit fit = fit_of(site, row);
        if (fit.leverage > most_leverage) [[unlikely]] {
          dominant.push_back({site, row});
        } else {
          sink.add(fit);
        }
      }
    }
    const Scratch<LocalFits> refits;
    for (Index first = 0; first < std::ssize(dominant); first += kBatchSize) {
      const Index count = std::min(kBatchSize, std::ssize(dominant) - first);
      fitter.fit_without(std::span(dominant).subspan(first, count), *refits);
      for (Index k = 0; k < count; ++k) {
        RowFit fit = fit_of(dominant[first + k].site, dominant[first + k].row);
        fit.loo_residual = fit.y - refits->value[k];
        sink.add(fit);
      }
    }
    return sink.finish();
  };
  FitRequest request{.unit_leverage = true};
  if (visit.squared_rows) request.squares = SquareSum::plain;
  return backend_->sum_over_sites(request, visit.subsample, task, workers);
}

Eigen::VectorXd LocalSmoother::robustness_weights() const {
  const RowOrder& order = backend_->order();
  const double* robust_weights = backend_->robust_weights();
  Eigen::VectorXd weights(robust_weights ? order.rows() : 0);
  for (Index row = 0; row < weights.size(); ++row)
    weights[order.input_row(row)] = robust_weights[row] / backend_->response().weight(row);
  return weights;
}

}  // namespace planish::detail
