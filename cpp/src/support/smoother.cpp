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

void evaluate_anywhere(const Smoother& smoother, const Queries& queries, bool some_missing,
                       const Answers& answers, Workers& workers) {
  const Index size = queries.x.rows();
  const Index columns = answers.derivative > 0 ? queries.x.cols() : 1;
  if (!some_missing) {
    if (size == 0) return;
    smoother.evaluate(queries, answers, workers);
    require_finite(answers.value, size * columns);
    if (answers.variance) require_finite(answers.variance, size);
    return;
  }
  std::vector<Index> present;
  for (Index row = 0; row < size; ++row) {
    if (!queries.x.row(row).hasNaN()) present.push_back(row);
  }
  const Eigen::MatrixXd x = queries.x(present, Eigen::indexing::all);
  Eigen::MatrixXd value(x.rows(), columns);
  Eigen::MatrixXd variance(x.rows(), answers.variance ? 1 : 0);
  evaluate_anywhere(
      smoother, {x}, false,
      {value.data(), answers.variance ? variance.data() : nullptr, answers.derivative}, workers);
  const auto spread = [&](const Eigen::MatrixXd& from, double* to) {
    Eigen::Map<Eigen::MatrixXd> all_rows(to, size, from.cols());
    all_rows.setConstant(std::numeric_limits<double>::quiet_NaN());
    all_rows(present, Eigen::indexing::all) = from;
  };
  spread(value, answers.value);
  if (answers.variance) spread(variance, answers.variance);
}

}  // namespace planish::detail
