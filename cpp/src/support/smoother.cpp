#include "support/smoother.hpp"

#include <cmath>
#include <limits>

#include "support/check.hpp"

namespace planish::detail {
namespace {

void require_finite(const double* values, Index size) {
  if (std::isnan((Eigen::Map<const Eigen::ArrayXd>(values, size) * 0).sum())) {
    fail(
        "the result must fit in a double, but it overflowed: rescale the data, or evaluate "
        "nearer to it");
  }
}

}  // namespace

void evaluate_some(const Evaluation& evaluate, const Queries& queries,
                   const std::vector<Index>& chosen, const Outputs& outputs) {
  if (chosen.empty()) return;
  const Index size = queries.x.rows();
  const Index columns = outputs.size(queries) / size;
  const Eigen::MatrixXd x = queries.x(chosen, Eigen::indexing::all);
  Eigen::MatrixXd value(x.rows(), columns);
  Eigen::MatrixXd variance(x.rows(), outputs.variance ? columns : 0);
  evaluate({x}, {value.data(), outputs.variance ? variance.data() : nullptr, outputs.derivative});
  Eigen::MatrixXd::Map(outputs.value, size, columns)(chosen, Eigen::indexing::all) = value;
  if (outputs.variance)
    Eigen::MatrixXd::Map(outputs.variance, size, columns)(chosen, Eigen::indexing::all) = variance;
}

void evaluate_anywhere(const Evaluation& evaluate, const Queries& queries, bool some_missing,
                       const Outputs& outputs) {
  const auto evaluate_and_check = [&](const Queries& known, const Outputs& into) {
    evaluate(known, into);
    require_finite(into.value, into.size(known));
    if (into.variance) require_finite(into.variance, into.size(known));
  };
  if (queries.x.rows() == 0) return;
  if (!some_missing) return evaluate_and_check(queries, outputs);
  std::vector<Index> present;
  for (Index row = 0; row < queries.x.rows(); ++row) {
    if (!queries.x.row(row).hasNaN()) present.push_back(row);
  }
  for (double* column : {outputs.value, outputs.variance}) {
    if (column)
      std::fill_n(column, outputs.size(queries), std::numeric_limits<double>::quiet_NaN());
  }
  evaluate_some(evaluate_and_check, queries, present, outputs);
}

}  // namespace planish::detail
