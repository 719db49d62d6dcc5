#include "support/sample.hpp"

#include <cmath>

#include "support/check.hpp"

namespace planish::detail {

Sample::Sample(const MatrixView& x, const VectorView& y, Weights weights, Workers& workers,
               ArgumentNames names) {
  if (x.rows() != y.size()) {
    fail(names.x, " and y must have the same length; got ", x.rows(), " and ", y.size());
  }
  if (x.cols() == 0) {
    // In the words that scikit-learn's checks expect.
    fail(names.x, " has 0 feature(s) (shape=(", x.rows(),
         ", 0)) while a minimum of 1 is required.");
  }
  const bool x_gaps = check_values(names.x, x);
  const bool y_gaps = check_values("y", y);
  const bool zero_weights = check_weights(names.weights, weights.sample, y.size());
  check_weights("score_weight", weights.score, y.size());
  input_ = {new_matrix(x.rows(), x.cols()), new_vector(y.size()), std::move(weights)};
  workers.for_ranges(y.size(), kRowGrain, 1, [&](Index begin, Index end) {
    input_.x.middleRows(begin, end - begin) = x.middleRows(begin, end - begin);
    input_.y.segment(begin, end - begin) = y.segment(begin, end - begin);
  });
  if (x_gaps || y_gaps || zero_weights || y.size() < kFewestRows) keep_usable_rows(names, workers);
  // Squares of smaller residuals underflow.
  const double range = rows().response().maxCoeff() - rows().response().minCoeff();
  if (range > 0 && range < 1 / kLargestValue)
    fail("y must be constant, or vary by at least ", 1 / kLargestValue, "; got a range of ", range);
  const Eigen::VectorXd& score = (is_complete() ? input_ : usable_).weights.score;
  if (score.size() > 0 && score.maxCoeff() == 0) {
    fail("score_weight must be positive in at least one usable row; got only zeros");
  }
}

void Sample::keep_usable_rows(ArgumentNames names, Workers& workers) {
  const Weights& weights = input_.weights;
  for (Index row = 0; row < input_.y.size(); ++row) {
    if (row % kRowGrain == 0) workers.checkpoint();
    if (!std::isnan(input_.y[row]) && !input_.x.row(row).hasNaN() &&
        weight_at(data_or_null(weights.sample), row) > 0) {
      used_.push_back(row);
    }
  }
  if (std::ssize(used_) < kFewestRows) {
    fail(names.x, " and y must have at least ", kFewestRows,
         " usable rows, with no value missing and a weight above zero; got ", used_.size(),
         " of n_samples = ", input_.y.size());
  }
  const Eigen::Map<const Eigen::VectorX<Index>> used(used_.data(), std::ssize(used_));
  usable_.x = input_.x(used, Eigen::indexing::all);
  workers.checkpoint();
  usable_.y = input_.y(used);
  if (weights.sample.size() > 0) usable_.weights.sample = weights.sample(used);
  if (weights.score.size() > 0) usable_.weights.score = weights.score(used);
}

Rows Sample::rows() const {
  const Data& data = is_complete() ? input_ : usable_;
  const double* weights = data_or_null(data.weights.sample);
  const double* score_weights = data_or_null(data.weights.score);
  return {.x = {data.x.data(), data.x.rows(), data.x.cols()},
          .y = data.y.data(),
          .weights = weights,
          .score_weights = score_weights ? score_weights : weights};
}

Eigen::VectorXd Sample::to_input_rows(Eigen::VectorXd values, double left_out) const {
  if (is_complete()) return values;
  Eigen::VectorXd spread = Eigen::VectorXd::Constant(input_.y.size(), left_out);
  for (Index i = 0; i < values.size(); ++i) spread[used_[i]] = values[i];
  return spread;
}

}  // namespace planish::detail
