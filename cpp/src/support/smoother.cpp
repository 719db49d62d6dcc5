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

void evaluate_anywhere(const Evaluation& evaluate, const Queries& queries, bool some_missing,
                       const Outputs& outputs) {
  const Index size = queries.x.rows();
  const Index columns = outputs.derivative > 0 ? queries.x.cols() : 1;
  if (!some_missing) {
    if (size == 0) return;
    evaluate(queries, outputs);
    require_finite(outputs.value, size * columns);
    if (outputs.variance) require_finite(outputs.variance, size * columns);
    return;
  }
  std::vector<Index> present;
  for (Index row = 0; row < size; ++row) {
    if (!queries.x.row(row).hasNaN()) present.push_back(row);
  }
  const Eigen::MatrixXd x = queries.x(present, Eigen::indexing::all);
  Eigen::MatrixXd value(x.rows(), columns);
  Eigen::MatrixXd variance(x.rows(), outputs.variance ? columns : 0);
  evaluate_anywhere(
      evaluate, {x}, false,
      {value.data(), outputs.variance ? variance.data() : nullptr, outputs.derivative});
  const auto spread = [&](const Eigen::MatrixXd& from, double* to) {
    Eigen::Map<Eigen::MatrixXd> all_rows(to, size, from.cols());
    all_rows.setConstant(std::numeric_limits<double>::quiet_NaN());
    all_rows(present, Eigen::indexing::all) = from;
  };
  spread(value, outputs.value);
  if (outputs.variance) spread(variance, outputs.variance);
}

}  // namespace planish::detail
