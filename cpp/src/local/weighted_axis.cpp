#include "local/weighted_axis.hpp"

#include "local/batch_fit.hpp"
#include "support/scratch.hpp"

namespace planish::detail {

WeightedAxis::WeightedAxis(const AxisResponse& data, const LocalSpec& spec, Workers& workers)
    : data_(data),
      spec_(spec),
      row_weights_(data.weights.data()),
      tree_(data.sites, power_sums_needed(spec.kernel, spec.degree, false), workers,
            spec.without_tree) {}

WeightedAxis::WeightedAxis(const AxisResponse& data, const LocalSpec& spec, Buffer<double> weights,
                           Workers& workers)
    : data_(data),
      spec_(spec),
      own_weights_(std::move(weights)),
      row_weights_(own_weights_.data()),
      own_sites_(std::in_place, *data.axis, data.y.data(), row_weights_, workers),
      tree_(*own_sites_, power_sums_needed(spec.kernel, spec.degree, false), workers,
            spec.without_tree) {}

const Lazy<std::unique_ptr<WeightedAxis::SquaredWeights>>& WeightedAxis::squared_weights_for(
    SquareSum squares) const {
  // Without sample weights the two sums are the same.
  return squared_weights_[squares == SquareSum::plain && !data_.weights.empty() ? 1 : 0];
}

void WeightedAxis::prepare(const FitRequest& request, Workers& workers) const {
  if (!request.squares) return;
  squared_weights_for(*request.squares).get([&] {
    const double* divisor = request.squares == SquareSum::variance ? data_.weights.data() : nullptr;
    return std::make_unique<SquaredWeights>(
        Sites(tree_.sites(), squared_site_weights(*data_.axis, row_weights_, divisor)),
        power_sums_needed(spec_.kernel, spec_.degree, true), workers);
  });
}

void WeightedAxis::fit(const FitRequest& request, const WindowBatch& batch, const Index* omitted,
                       LocalFits& fits, std::optional<int> lower_degree) const {
  BatchProblem problem{.kernel = spec_.kernel,
                       .degree = lower_degree.value_or(spec_.degree),
                       .data = &tree_,
                       .derivative = request.derivative,
                       .unit_leverage = request.unit_leverage,
                       .one_sided = request.one_sided};
  if (request.squares)
    problem.squared_weights = &squared_weights_for(*request.squares).known()->tree;
  if (!omitted) return fit_batch(problem, batch, fits);
  const Scratch<SiteRemainders> remainders;
  for (Index j = 0; j < batch.size; ++j) {
    const Pooled rest =
        pool_without(*data_.axis, data_.y.data(), row_weights_, batch.mid[j], omitted[j]);
    remainders->weight[j] = rest.weight;
    remainders->y[j] = rest.y;
  }
  problem.remainders = &*remainders;
  fit_batch(problem, batch, fits);
}

}  // namespace planish::detail
