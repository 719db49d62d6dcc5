#pragma once

#include "models/shared_design.hpp"
#include "planish/model.hpp"
#include "support/rows.hpp"

namespace planish::detail {

/// What the caller calls its arguments, for messages.
struct ArgumentNames {
  std::string_view x = "X";
  std::string_view weights = "sample_weight";
};

/// The rows that take part in a fit, and their design. A missing value or a sample weight of zero
/// removes a row. A working weight of zero only silences it.
class UsableRows {
 public:
  /// Checks the input. Where all of it is usable it is viewed, so it must outlive this.
  UsableRows(SharedDesign::Pointer design, const VectorView& y, const Weights& weights,
             Workers& workers, ArgumentNames names = {});
  UsableRows(const UsableRows&) = delete;
  UsableRows& operator=(const UsableRows&) = delete;

  [[nodiscard]] Rows rows() const { return {design_->x(), y_, weights_, score_weights_, silent_}; }
  [[nodiscard]] const SharedDesign& design() const { return *design_; }
  [[nodiscard]] bool is_complete() const { return used_.empty(); }

  /// Turns one value a used row into one value an input row.
  [[nodiscard]] Eigen::VectorXd to_input_rows(Eigen::VectorXd values, double left_out) const;

 private:
  void apply_working_weights(const Weights& weights);
  void drop_unusable_rows(const Weights& weights, ArgumentNames names, Workers& workers);

  SharedDesign::Pointer design_;
  Index input_rows_;
  std::vector<Index> used_;  ///< The input rows that are used; empty if all are
  const double* y_;
  const double* weights_;
  const double* score_weights_;
  Index silent_ = 0;
  // Where the three pointers lead if the input does not serve as it is.
  Eigen::VectorXd own_y_;
  Eigen::VectorXd own_weights_;
  Eigen::VectorXd own_score_weights_;
};

/// A model's own copy of its input, and the usable rows of it.
class Sample {
 public:
  Sample(const Design& design, const VectorView& y, Weights weights, Workers& workers);

  [[nodiscard]] const Data& input() const { return input_; }
  [[nodiscard]] const UsableRows& usable() const { return usable_; }
  [[nodiscard]] Rows rows() const { return usable_.rows(); }
  [[nodiscard]] const SharedDesign& design() const { return usable_.design(); }

 private:
  Data input_;
  UsableRows usable_;
};

}  // namespace planish::detail
