#include "support/check.hpp"

#include <cmath>

#include "support/workers.hpp"

namespace planish::detail {

bool check_values(std::string_view name, const MatrixView& values) {
  // A NaN, an infinity or a huge value all spoil this vectorised sum.
  if (values.cwiseAbs().sum() <= kLargestValue) return false;
  bool missing = false;
  for (Index column = 0; column < values.cols(); ++column) {
    for (Index row = 0; row < values.rows(); ++row) {
      const double value = values(row, column);
      missing = missing || std::isnan(value);
      if (std::abs(value) > kLargestValue) {
        fail(name, " must be finite and at most ", kLargestValue,
             " in size (NaN marks a missing value); got ", value, " in row ", row);
      }
    }
  }
  return missing;
}

bool check_values(std::string_view name, const MatrixView& values, Workers& workers) {
  const double total =
      workers.sum_ranges(values.rows(), kRowGrain, 0.4 * static_cast<double>(values.cols()), 0.0,
                         [&](Index begin, Index end) {
                           return values.middleRows(begin, end - begin).cwiseAbs().sum();
                         });
  return !(total <= kLargestValue) && check_values(name, values);
}

bool check_weights(std::string_view name, const Eigen::VectorXd& weights, Index rows) {
  if (weights.size() == 0) return false;
  if (weights.size() != rows) {
    fail(name, " must have the same length as the data, ", rows, "; got ", weights.size());
  }
  bool zero = false;
  for (Index row = 0; row < rows; ++row) {
    const double weight = weights[row];
    if (weight >= kSmallestWeight && weight <= kLargestValue) continue;
    if (weight != 0) {
      fail(name, " must be finite and not negative: zero, or from ", kSmallestWeight, " to ",
           kLargestValue, "; got ", weight, " in row ", row);
    }
    zero = true;
  }
  return zero;
}

}  // namespace planish::detail
