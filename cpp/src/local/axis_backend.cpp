#include "local/axis_backend.hpp"

#include "local/retry.hpp"
#include "local/steadying.hpp"
#include "local/window_polynomial.hpp"
#include "neighbors/axis_queries.hpp"
#include "selection/site_ranges.hpp"
#include "support/scratch.hpp"

namespace planish::detail {

class AxisBackend::Fitter final : public SiteFitter {
 public:
  Fitter(const AxisBackend& backend, const FitRequest& request)
      : backend_(backend), request_(request) {}

  void fit_sites(Index begin, Index end, LocalFits& fits) override {
    backend_.windows_.at_sites(begin, end, *batch_);
    backend_.fit(request_, *batch_, nullptr, fits);
  }

  void fit_without(std::span<const RowOfSite> omitted, LocalFits& fits) override {
    batch_->size = std::ssize(omitted);
    std::vector<Index> rows(omitted.size());
    for (Index j = 0; j < batch_->size; ++j) {
      batch_->x[j] = backend_.axis_.site_x()[omitted[j].site];
      rows[j] = omitted[j].row;
    }
    backend_.windows_.at_queries(*batch_, true);
    backend_.fit({}, *batch_, rows.data(), fits);
  }

 private:
  const AxisBackend& backend_;
  const FitRequest& request_;
  Scratch<WindowBatch> batch_;
};

AxisBackend::AxisBackend(std::shared_ptr<const AxisProblem> problem, Windows windows,
                         Workers& workers)
    : problem_(std::move(problem)), axis_(*problem_->data.axis), windows_(std::move(windows)) {
  if (problem_->spec.robust_iterations > 0) windows_.remember(workers);
}

Buffer<double> AxisBackend::reweigh(Buffer<double> weights, Workers& workers) {
  Buffer<double> earlier = robust_ ? robust_->release() : Buffer<double>();
  robust_.reset();  // First, so that two trees are never held at once
  robust_ =
      std::make_unique<WeightedAxis>(problem_->data, problem_->spec, std::move(weights), workers);
  return earlier;
}

void AxisBackend::prepare(const FitRequest& request, Workers& workers) const {
  problem_->plain.prepare(request, workers);
  if (robust_) robust_->prepare(request, workers);
}

void AxisBackend::fit(const FitRequest& request, const WindowBatch& batch, const Index* omitted,
                      LocalFits& fits) const {
  std::fill_n(fits.unweighted.begin(), batch.size, !robust_);
  if (!robust_) return problem_->plain.fit(request, batch, omitted, fits);
  robust_->fit(request, batch, omitted, fits);
  if (Eigen::Map<Eigen::ArrayXd>(fits.degree.data(), batch.size).minCoeff() < problem_->spec.degree)
    retry(request, batch, omitted, fits);
}

void AxisBackend::retry(const FitRequest& request, const WindowBatch& batch, const Index* omitted,
                        LocalFits& fits) const {
  std::vector<Index> thin;
  for (Index j = 0; j < batch.size; ++j) {
    if (fits.degree[j] < problem_->spec.degree) thin.push_back(j);
  }
  const Scratch<WindowBatch> some;
  const Scratch<LocalFits> refits;
  const auto refit = [&](const std::vector<Index>& queries, const Retry& how) {
    some->size = std::ssize(queries);
    std::vector<Index> rows(omitted ? queries.size() : 0);
    for (Index k = 0; k < some->size; ++k) {
      some->x[k] = batch.x[queries[k]];
      if (omitted) rows[k] = omitted[queries[k]];
    }
    windows_.widened(how.widening).at_queries(*some, omitted != nullptr);
    const WeightedAxis& sums = how.robust ? *robust_ : problem_->plain;
    sums.fit(request, *some, omitted ? rows.data() : nullptr, *refits);
  };
  const auto gain = [&](Index k, Index j) { return refits->degree[k] - fits.degree[j]; };
  const auto adopt = [&](Index k, Index j, bool robust) {
    fits.value[j] = refits->value[k];
    fits.unit_leverage[j] = refits->unit_leverage[k];
    fits.remoteness[j] = refits->remoteness[k];
    fits.variance[j] = refits->variance[k];
    fits.degree[j] = refits->degree[k];
    fits.unweighted[j] = !robust;
  };
  retry_thin_windows(std::move(thin), refit, gain, adopt);
}

std::pair<Index, Index> AxisBackend::convolve_inner_sites(double* out, Workers& workers) const {
  const Index sites = axis_.sites();
  if (robust_ || !problem_->data.weights.empty() || sites < 3 * kBatchSize) return {};
  const Scratch<WindowBatch> batch;
  windows_.at_sites(sites / 2, sites / 2 + 1, *batch);
  const Index reach = sites / 2 - batch->lo[0];
  const Index taps = batch->hi[0] - batch->lo[0];
  if (taps != 2 * reach + 1 || taps > kMostTaps || !axis_.is_even_grid(workers)) return {};
  const double step = axis_.range() / static_cast<double>(sites - 1);
  const Eigen::ArrayXd offsets =
      Eigen::ArrayXd::LinSpaced(taps, -static_cast<double>(reach), static_cast<double>(reach));
  // A width that comes from a neighbour is a whole number of steps, but for rounding.
  const double width =
      windows_.size().neighbors > 0 ? std::round(batch->h[0] / step) : batch->h[0] / step;
  WindowPolynomial polynomial;
  polynomial.set_window(offsets.data(), nullptr, taps, 0, problem_->spec.kernel, width);
  polynomial.factorise(problem_->spec.degree);
  const Eigen::ArrayXd shares = polynomial.shares();
  // Whole batches, so that the others stay as they would be.
  const Index end = (sites - kMostTaps) / kBatchSize * kBatchSize;
  workers.for_ranges(end - kBatchSize, kBatchSize, 1 + 0.1 * static_cast<double>(taps),
                     [&](Index begin, Index /*end*/) {
                       BatchColumn<double> values;
                       const Index first = begin + kBatchSize;
                       convolve(shares, problem_->data.sites.y + first - reach, 1, kBatchSize,
                                values.data());
                       axis_.scatter(first, first + kBatchSize, values.data(), out);
                     });
  return {kBatchSize, end};
}

void AxisBackend::evaluate(const Queries& queries, const Outputs& outputs, Workers& workers) const {
  FitRequest request{.derivative = outputs.derivative};
  if (outputs.variance) request.squares = SquareSum::variance;
  prepare(request, workers);
  const bool may_swing = !queries.are_rows && Steadying::applies_to(problem_->spec);
  const std::optional<ChebyshevCells::Grid> grid = cells_for(queries);
  if (!grid) return fit_queries(request, queries, may_swing, outputs, workers);
  const std::vector<Index> left = evaluate_in_cells(request, *grid, queries, outputs, workers);
  const auto fit_left = [&](const Queries& some, const Outputs& into) {
    fit_queries(request, some, may_swing, into, workers);
  };
  evaluate_some(fit_left, queries, left, outputs);
}

void AxisBackend::fit_queries(const FitRequest& request, const Queries& queries, bool may_swing,
                              const Outputs& outputs, Workers& workers) const {
  const AxisQueries points(queries, axis_, workers);
  const double heaviest_weight = may_swing ? problem_->data.heaviest_weight() : 0;
  const bool is_plain = queries.are_rows && !outputs.variance && outputs.derivative == 0;
  const std::pair<Index, Index> done =
      is_plain ? convolve_inner_sites(outputs.value, workers) : std::pair<Index, Index>();
  std::mutex mutex;
  std::vector<Index> doubtful;
  workers.for_ranges(points.size(), kBatchSize, kNanoseconds, [&](Index begin, Index end) {
    if (begin >= done.first && begin < done.second) return;
    const Scratch<WindowBatch> batch;
    const Scratch<LocalFits> fits;
    if (queries.are_rows) {
      windows_.at_sites(begin, end, *batch);
    } else {
      batch->size = end - begin;
      std::copy_n(points.x() + begin, batch->size, batch->x.begin());
      windows_.at_queries(*batch);
    }
    fit(request, *batch, nullptr, *fits);
    points.order().scatter(begin, end, fits->value.data(), outputs.value);
    if (outputs.variance)
      points.order().scatter(begin, end, fits->variance.data(), outputs.variance);
    if (!may_swing) return;
    const std::vector<Index> found = doubtful_in(*batch, *fits, heaviest_weight);
    const std::scoped_lock lock(mutex);
    for (const Index j : found) doubtful.push_back(begin + j);
  });
  if (doubtful.empty()) return;

  prepare(kHealthRequest, workers);
  constexpr Index kGrain = 64;
  workers.for_ranges(std::ssize(doubtful), kGrain, 50 * kNanoseconds, [&](Index begin, Index end) {
    for (const Index point : std::span(doubtful).subspan(begin, end - begin)) {
      const std::optional<Steadied> better = steadied(request, points.x()[point]);
      if (!better) continue;
      const double variance = square(better->deviation);
      points.order().scatter(point, point + 1, &better->value, outputs.value);
      if (outputs.variance) points.order().scatter(point, point + 1, &variance, outputs.variance);
    }
  });
}

ErrorSums AxisBackend::sum_over_sites(const FitRequest& request, bool subsample,
                                      const SiteTask& task, Workers& workers) const {
  prepare(request, workers);
  return sum_site_ranges(axis_.sites(), subsample, kBatchSize,
                         (request.squares ? 2 : 1) * kNanoseconds, workers,
                         [&](Index begin, Index end) {
                           Fitter fitter(*this, request);
                           return task(fitter, begin, end);
                         });
}

}  // namespace planish::detail
