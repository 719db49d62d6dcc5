#include "local/weighting.hpp"

namespace planish::detail {

Weighting::Weighting(const AxisData& data, const LocalSpec& spec, Workers& workers)
    : data_(data),
      spec_(spec),
      row_weights_(data.weights.data()),
      tree_(data.sites, power_sums_needed(spec.kernel, spec.degree, false), workers) {}

Weighting::Weighting(const AxisData& data, const LocalSpec& spec, Buffer<double> weights,
                     Workers& workers)
    : data_(data),
      spec_(spec),
      own_weights_(std::move(weights)),
      row_weights_(own_weights_.data()),
      own_sites_(std::in_place, *data.axis, data.y.data(), row_weights_, workers),
      tree_(*own_sites_, power_sums_needed(spec.kernel, spec.degree, false), workers) {}

const Lazy<std::unique_ptr<Weighting::Noise>>& Weighting::noise_for(SquareSum squares) const {
  // Without sample weights the two sums are the same.
  return noise_[squares == SquareSum::plain && !data_.weights.empty() ? 1 : 0];
}

void Weighting::prepare(const Request& request, Workers& workers) const {
  if (!request.squares) return;
  noise_for(*request.squares).get([&] {
    const double* divisor = request.squares == SquareSum::variance ? data_.weights.data() : nullptr;
    return std::make_unique<Noise>(
        Sites(tree_.sites(), squared_site_weights(*data_.axis, row_weights_, divisor)),
        power_sums_needed(spec_.kernel, spec_.degree, true), workers);
  });
}

void Weighting::fit(const Request& request, Batch& batch) const {
  if (request.leave_out) describe_rest(batch);
  fit_batch({.kernel = spec_.kernel,
             .degree = spec_.degree,
             .data = &tree_,
             .noise = request.squares ? &noise_for(*request.squares).known()->tree : nullptr,
             .derivative = request.derivative,
             .influence = request.influence,
             .leave_out = request.leave_out},
            batch);
}

void Weighting::describe_rest(Batch& batch) const {
  for (Index j = 0; j < batch.size; ++j) {
    const Pooled rest =
        pool_without(*data_.axis, data_.y.data(), row_weights_, batch.mid[j], batch.row[j]);
    batch.rest_weight[j] = rest.weight;
    batch.rest_y[j] = rest.y;
  }
}

}  // namespace planish::detail
