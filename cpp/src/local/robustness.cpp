#include "local/robustness.hpp"

#include <cmath>
#include <optional>

#include "support/median.hpp"

namespace planish::detail {
namespace {

/// The bisquare weights, from one iteration to the next.
class Robustness {
 public:
  explicit Robustness(const OrderedResponse& response)
      : y_(response.y.data()), sample_weights_(response.weights.data()), rows_(response.y.size()) {}

  /// Replaces absolute residuals by the rows' next weights. Returns false, and changes nothing, if
  /// every residual is negligible.
  bool reweigh(double* residuals, Workers& workers);

 private:
  bool is_negligible(double residual, Workers& workers);

  const double* y_;
  const double* sample_weights_;
  Index rows_;
  std::optional<double> range_;
  std::optional<double> spread_;
  std::optional<double> scale_;
};

bool Robustness::is_negligible(double residual, Workers& workers) {
  constexpr double kNegligible = 1e-9;
  const Eigen::Map<const Eigen::ArrayXd> y(y_, rows_);
  if (!range_) range_ = y.maxCoeff() - y.minCoeff();
  if (*range_ == 0) return true;
  // The range bounds the spread, which spares most fits two more medians.
  if (residual > kNegligible * *range_) return false;
  if (!spread_) {
    const double centre = median(y_, rows_, workers);
    Buffer<double> deviations(rows_);
    Index count = 0;
    for (const double value : y) {
      if (value != centre) deviations[count++] = std::abs(value - centre);
    }
    spread_ = median(deviations.data(), count, workers);
  }
  return residual <= kNegligible * *spread_;
}

bool Robustness::reweigh(double* residuals, Workers& workers) {
  constexpr double kCutoff = 6;
  Eigen::Map<Eigen::ArrayXd> values(residuals, rows_);
  const double middle = median(residuals, rows_, workers);
  if (!is_negligible(middle, workers)) {
    scale_ = kCutoff * middle;
  } else if (is_negligible(values.maxCoeff(), workers)) {
    return false;
  } else if (!scale_) {
    scale_ = kCutoff * values.mean();
  }
  const double scale = *scale_;
  workers.for_ranges(rows_, kRowGrain, 1, [&](Index begin, Index end) {
    auto part = values.segment(begin, end - begin);
    part = (1 - (part / scale).min(1.0).square()).square();
    if (sample_weights_)
      part *= Eigen::Map<const Eigen::ArrayXd>(sample_weights_ + begin, end - begin);
  });
  return true;
}

}  // namespace

void iterate_robustly(int iterations, const OrderedResponse& response,
                      const std::function<Buffer<double>()>& find_residuals,
                      const std::function<void(Buffer<double>)>& adopt, Workers& workers) {
  Robustness robustness(response);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    workers.checkpoint();
    Buffer<double> values = find_residuals();
    if (!robustness.reweigh(values.data(), workers)) return;
    adopt(std::move(values));
  }
}

Eigen::VectorXd robustness_in_input_order(const RowOrder& order, const OrderedResponse& response,
                                          const double* row_weights) {
  Eigen::VectorXd weights(order.rows());
  for (Index row = 0; row < order.rows(); ++row)
    weights[order.origin(row)] = row_weights[row] / response.weight(row);
  return weights;
}

}  // namespace planish::detail
