#pragma once

#include <string_view>
#include <vector>

#include "planish/model.hpp"
#include "support/workers.hpp"

namespace planish::detail {

/// A view of rows that are all usable: finite, with positive weights.
struct Rows {
  Eigen::Map<const Eigen::MatrixXd> x;
  const double* y;
  const double* weights;        ///< Null if all are one
  const double* score_weights;  ///< Null if all are one

  [[nodiscard]] Index size() const { return x.rows(); }
  [[nodiscard]] Index predictors() const { return x.cols(); }
  [[nodiscard]] double total_weight() const {
    return weights ? Eigen::Map<const Eigen::VectorXd>(weights, size()).sum()
                   : static_cast<double>(size());
  }
  [[nodiscard]] Eigen::Map<const Eigen::VectorXd> response() const { return {y, size()}; }
};

/// What the caller calls its arguments, for messages.
struct ArgumentNames {
  std::string_view x = "X";
  std::string_view weights = "sample_weight";
};

/// A checked copy of a model's input, and the rows of it that take part in the fit.
class Sample {
 public:
  Sample(const MatrixView& x, const VectorView& y, Weights weights, Workers& workers,
         ArgumentNames names = {});

  [[nodiscard]] const Data& input() const { return input_; }
  [[nodiscard]] Rows rows() const;
  [[nodiscard]] bool is_complete() const { return used_.empty(); }

  /// Turns one value a used row into one value an input row.
  [[nodiscard]] Eigen::VectorXd to_input_rows(Eigen::VectorXd values, double left_out) const;

 private:
  void keep_usable_rows(ArgumentNames names, Workers& workers);

  Data input_;
  Data usable_;              ///< Empty if the input is complete
  std::vector<Index> used_;  ///< The input rows that `usable_` holds
};

inline constexpr Index kFewestRows = 2;

}  // namespace planish::detail
