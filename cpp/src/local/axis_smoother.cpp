#include "local/axis_smoother.hpp"

#include "local/robustness.hpp"
#include "neighbors/axis_queries.hpp"
#include "selection/site_ranges.hpp"

namespace planish::detail {
namespace {

enum ScratchSlot : std::uint8_t { kMain, kLeaveOut, kRescue };

/// Makes the listed queries of one batch the queries of another.
void pick(const Batch& from, std::span<const Index> picked, bool with_rows, Batch& to) {
  to.size = std::ssize(picked);
  for (Index k = 0; k < to.size; ++k) {
    to.x[k] = from.x[picked[k]];
    if (with_rows) to.row[k] = from.row[picked[k]];
  }
}

void copy_result(const Request& request, const Batch& from, Index k, Batch& to, Index j) {
  to.value[j] = from.value[k];
  to.influence[j] = from.influence[k];
  to.degree[j] = from.degree[k];
  if (request.squares) to.variance[j] = from.variance[k];
}

}  // namespace

AxisSmoother::AxisSmoother(std::shared_ptr<const AxisDesign> design, Windows windows,
                           Workers& workers)
    : LocalSmoother(design->spec),
      design_(std::move(design)),
      data_(design_->data),
      axis_(*data_.axis),
      windows_(std::move(windows)) {
  if (spec().robust_iterations > 0) windows_.remember(workers);
  Buffer<double> spare;
  const auto find_residuals = [&] {
    Buffer<double> values = spare.empty() ? Buffer<double>(axis_.rows()) : std::exchange(spare, {});
    workers.for_ranges(axis_.sites(), Batch::kCapacity, kNanoseconds, [&](Index begin, Index end) {
      const Batch& batch = fit_sites({}, begin, end);
      axis_.for_rows(begin, end, [&](Index site, Index row) {
        values[row] = std::abs(data_.y[row] - batch.value[site - begin]);
      });
    });
    return values;
  };
  const auto adopt = [&](Buffer<double> weights) {
    if (robust_) spare = robust_->release();
    robust_.reset();
    robust_ = std::make_unique<Weighting>(data_, spec(), std::move(weights), workers);
  };
  iterate_robustly(spec().robust_iterations, data_, find_residuals, adopt, workers);
}

void AxisSmoother::prepare(const Request& request, Workers& workers) const {
  design_->plain.prepare(request, workers);
  if (robust_) robust_->prepare(request, workers);
}

Batch& AxisSmoother::fit_sites(const Request& request, Index begin, Index end) const {
  Batch& batch = scratch<Batch, kMain>();
  windows_.at_sites(begin, end, batch);
  fit(request, batch);
  return batch;
}

void AxisSmoother::fit(const Request& request, Batch& batch) const {
  std::fill_n(batch.unweighted.begin(), batch.size, !robust_);
  if (!robust_) return design_->plain.fit(request, batch);
  robust_->fit(request, batch);
  if (Eigen::Map<Eigen::ArrayXd>(batch.degree.data(), batch.size).minCoeff() < spec().degree) {
    rescue_thinned_windows(request, batch);
  }
}

void AxisSmoother::rescue_thinned_windows(const Request& request, Batch& batch) const {
  Batch& again = scratch<Batch, kRescue>();
  std::vector<Index> thinned;
  for (Index j = 0; j < batch.size; ++j) {
    if (batch.degree[j] < spec().degree) thinned.push_back(j);
  }
  for (const Retry& retry : kRetries) {
    pick(batch, thinned, request.leave_out, again);
    windows_.widened(retry.widening).at_queries(again, request.leave_out);
    (retry.robust ? *robust_ : design_->plain).fit(request, again);
    for (Index k = 0; k < again.size; ++k) {
      const Index j = thinned[k];
      if (!retry.replaces(batch.degree[j], again.degree[k])) continue;
      copy_result(request, again, k, batch, j);
      batch.unweighted[j] = !retry.robust;
    }
    std::erase_if(thinned, [&](Index j) { return !batch.unweighted[j]; });
  }
}

double AxisSmoother::leverage(const Batch& batch, Index j, Index row) const {
  return batch.influence[j] * (batch.unweighted[j] ? design_->plain : *robust_).row_weight(row);
}

void AxisSmoother::evaluate(const Queries& queries, const Answers& answers,
                            Workers& workers) const {
  Request request{.derivative = answers.derivative};
  if (answers.variance) request.squares = SquareSum::variance;
  prepare(request, workers);
  const AxisQueries points(queries, axis_, workers);
  workers.for_ranges(points.size(), Batch::kCapacity, kNanoseconds, [&](Index begin, Index end) {
    Batch& batch = scratch<Batch, kMain>();
    if (queries.are_rows) {
      windows_.at_sites(begin, end, batch);
    } else {
      batch.size = end - begin;
      std::copy_n(points.x() + begin, batch.size, batch.x.begin());
      windows_.at_queries(batch);
    }
    fit(request, batch);
    points.order().scatter(begin, end, batch.value.data(), answers.value);
    if (answers.variance)
      points.order().scatter(begin, end, batch.variance.data(), answers.variance);
  });
}

ErrorSums AxisSmoother::visit_rows(const Visit& visit, Workers& workers) const {
  const auto task = [&](Index begin, Index end) {
    const Batch& batch = fit_sites({.influence = true}, begin, end);
    RowSink sink(visit.take);
    const auto fit_of = [&](Index j, Index row) {
      return RowFit{axis_.origin(row),       data_.y[row],
                    data_.score_weight(row), batch.value[j],
                    leverage(batch, j, row), 0};
    };
    // At most one row of a site can have a leverage near one, so the refits fit in a batch.
    Batch& refits = scratch<Batch, kLeaveOut>();
    refits.size = 0;
    axis_.for_rows(begin, end, [&](Index site, Index row) {
      RowFit fit = fit_of(site - begin, row);
      if (visit.leave_out && 1 - fit.leverage < kLeastOthersShare && refits.size < batch.size) {
        refits.x[refits.size] = batch.x[site - begin];
        refits.row[refits.size++] = row;
        return;
      }
      fit.loo_residual = (fit.y - fit.fitted) / (1 - fit.leverage);
      sink.add(fit);
    });
    if (refits.size > 0) {
      windows_.at_queries(refits, true);
      fit({.leave_out = true}, refits);
    }
    for (Index k = 0; k < refits.size; ++k) {
      RowFit fit = fit_of(refits.mid[k] - begin, refits.row[k]);
      fit.loo_residual = fit.y - refits.value[k];
      sink.add(fit);
    }
    return sink.finish();
  };
  return sum_site_ranges(axis_.sites(), visit.subsample, Batch::kCapacity, kNanoseconds, workers,
                         task);
}

ResidualSum AxisSmoother::residual_sum(Workers& workers) const {
  const Request request{.influence = true, .squares = SquareSum::plain};
  prepare(request, workers);
  const auto task = [&](Index begin, Index end) {
    const Batch& batch = fit_sites(request, begin, end);
    ResidualSum sum;
    axis_.for_rows(begin, end, [&](Index site, Index row) {
      const Index j = site - begin;
      // A row that robustness rejects is an outlier, and says nothing about the noise.
      if (robust_ && robust_->row_weight(row) == 0) return;
      sum += local_residual(data_.y[row] - batch.value[j], data_.weight(row),
                            leverage(batch, j, row), batch.variance[j]);
    });
    return sum;
  };
  return workers.sum_ranges(axis_.sites(), Batch::kCapacity, 2 * kNanoseconds, ResidualSum{}, task);
}

std::optional<Eigen::VectorXd> AxisSmoother::robustness_weights() const {
  if (!robust_) return std::nullopt;
  return robustness_in_input_order(axis_, data_, robust_->row_weights());
}

}  // namespace planish::detail
