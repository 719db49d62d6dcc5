#include "models/sample.hpp"

#include <cmath>

#include "support/check.hpp"
#include "support/extent.hpp"

namespace planish::detail {
namespace {

Eigen::VectorXd copy_of(const VectorView& values, Workers& workers) {
  Eigen::VectorXd copy = new_vector(values.size());
  workers.for_ranges(values.size(), kRowGrain, 1, [&](Index begin, Index end) {
    copy.segment(begin, end - begin) = values.segment(begin, end - begin);
  });
  return copy;
}

/// Points `values` at a copy, in `storage`, of some of its elements. Null stays null.
void keep_only(const std::vector<Index>& rows, const double*& values, Eigen::VectorXd& storage) {
  if (!values) return;
  Eigen::VectorXd kept = new_vector(std::ssize(rows));
  for (Index i = 0; i < kept.size(); ++i) kept[i] = values[rows[i]];
  storage = std::move(kept);
  values = storage.data();
}

}  // namespace

UsableRows::UsableRows(SharedDesign::Pointer design, const VectorView& y, const Weights& weights,
                       Workers& workers, ArgumentNames names)
    : design_(std::move(design)),
      input_rows_(y.size()),
      y_(y.data()),
      weights_(data_or_null(weights.sample)),
      score_weights_(data_or_null(weights.score)) {
  if (design_->x().rows() != y.size()) {
    fail(names.x, " and y must have the same length; got ", design_->x().rows(), " and ", y.size());
  }
  const bool y_gaps = check_values("y", y, workers);
  const bool zero_weights = check_weights(names.weights, weights.sample, y.size());
  check_weights("score_weight", weights.score, y.size());
  check_weights("the working weights", weights.working, y.size());
  if (weights.working.size() > 0) apply_working_weights(weights);
  if (design_->has_gaps() || y_gaps || zero_weights || y.size() < kFewestRows) {
    drop_unusable_rows(weights, names, workers);
  }
  const Index size = design_->x().rows();
  if (weights.working.size() > 0) silent_ = std::count(weights_, weights_ + size, kSilentWeight);
  if (silent_ == size) fail("the working weights must be positive in a usable row; got only zeros");
  if (score_weights_ && *std::max_element(score_weights_, score_weights_ + size) == 0) {
    fail("score_weight must be positive in at least one usable row; got only zeros");
  }
  if (!score_weights_) score_weights_ = weights_;
}

void UsableRows::apply_working_weights(const Weights& weights) {
  const auto is_silent = weights.working.array() == 0;
  own_weights_ = weights.working;
  if (weights_) own_weights_.array() *= weights.sample.array();
  check_weights("sample times working weights", own_weights_, input_rows_);
  own_weights_ = is_silent.select(kSilentWeight, own_weights_);
  weights_ = own_weights_.data();
  if (!score_weights_) return;
  own_score_weights_ = is_silent.select(0, weights.score);
  score_weights_ = own_score_weights_.data();
}

void UsableRows::drop_unusable_rows(const Weights& weights, ArgumentNames names, Workers& workers) {
  for (Index row = 0; row < input_rows_; ++row) {
    if (row % kRowGrain == 0) workers.checkpoint();
    if (!std::isnan(y_[row]) && !design_->x().row(row).hasNaN() &&
        weight_at(data_or_null(weights.sample), row) > 0) {
      used_.push_back(row);
    }
  }
  if (std::ssize(used_) < kFewestRows) {
    fail<TooFewRows>(names.x, " and y must have at least ", kFewestRows,
                     " usable rows, with no value missing and a weight above zero; got ",
                     used_.size(), " of n_samples = ", input_rows_);
  }
  design_ = SharedDesign::subset(design_, used_, workers);
  keep_only(used_, y_, own_y_);
  keep_only(used_, weights_, own_weights_);
  keep_only(used_, score_weights_, own_score_weights_);
}

Eigen::VectorXd UsableRows::to_input_rows(Eigen::VectorXd values, double left_out) const {
  if (is_complete()) return values;
  Eigen::VectorXd spread = Eigen::VectorXd::Constant(input_rows_, left_out);
  for (Index i = 0; i < values.size(); ++i) spread[used_[i]] = values[i];
  return spread;
}

Sample::Sample(const Design& design, const VectorView& y, Weights weights, Workers& workers)
    : input_{design, design.x(), copy_of(y, workers), std::move(weights)},
      usable_(SharedDesign::of(design), input_.y, input_.weights, workers) {
  // Squares of smaller residuals underflow.
  const double range = Extent::of(rows().y, rows().size(), workers).range();
  if (range > 0 && range < 1 / kLargestValue)
    fail("y must be constant, or vary by at least ", 1 / kLargestValue, "; got a range of ", range);
}

}  // namespace planish::detail
