#include "neighbors/scaling.hpp"

#include "support/check.hpp"
#include "support/sort.hpp"

namespace planish::detail {
namespace {

/// Values within this share of their size are one value that was computed in several ways, such as
/// 0.3 and 0.1 + 0.2. Scaling would blow their differences up to the size of real ones.
constexpr double kRounding = 16 * std::numeric_limits<double>::epsilon();

/// The standard deviation of ascending values; zero if they are all the same up to rounding.
double deviation(const Eigen::Ref<const Eigen::VectorXd>& sorted) {
  const Index size = sorted.size();
  if (size < 2) return 0;
  const double range = sorted[size - 1] - sorted[0];
  if (range <= kRounding * std::abs(sorted[size / 2])) return 0;
  const auto shares = (sorted.array() - sorted[size / 2]) / range;
  return range * std::sqrt((shares - shares.mean()).square().sum() / static_cast<double>(size - 1));
}

}  // namespace

Scaling::Scaling(const MatrixView& x, bool by_column, Workers& workers)
    : centre_(x.cols()), factor_(x.cols()), rounding_(Eigen::RowVectorXd::Zero(x.cols())) {
  const Index size = x.rows();
  const Index trim = ceil_div(size, 10);
  Eigen::RowVectorXd spread(x.cols());
  for (Index column = 0; column < x.cols(); ++column) {
    workers.checkpoint();
    const Sorted order = sort_values(x.col(column).data(), size, workers);
    const Eigen::Map<const Eigen::VectorXd> sorted(order.values.data(), size);
    centre_[column] = sorted[size / 2];
    spread[column] = deviation(sorted.segment(trim, size - 2 * trim));
    if (spread[column] > 0) continue;
    spread[column] = deviation(sorted);
    rounding_[column] = kRounding * std::abs(centre_[column]);
  }
  if (by_column && x.cols() > 1) {
    factor_ = (spread.array() > 0).select(spread.cwiseInverse(), 1);
  } else {
    if (spread.maxCoeff() > 0) unit_ = spread.maxCoeff();
    factor_.setConstant(1 / unit_);
  }
  const Eigen::RowVectorXd low = x.colwise().minCoeff();
  const Eigen::RowVectorXd high = x.colwise().maxCoeff();
  // A constant column cancels exactly, so its size adds no rounding.
  varies_ = (spread.array() > 0).cast<double>();
  extent_ = (high - low).cwiseProduct(factor_).cwiseProduct(varies_).norm();
  largest_ = high.cwiseMax(-low).cwiseProduct(varies_).dot(factor_);
}

Eigen::MatrixXd Scaling::apply(const MatrixView& x) const {
  Eigen::MatrixXd points = (x.rowwise() - centre_).array().rowwise() * factor_.array();
  for (Index column = 0; column < x.cols(); ++column) {
    if (rounding_[column] == 0) continue;
    for (Index row = 0; row < x.rows(); ++row) {
      if (std::abs(x(row, column) - centre_[column]) <= rounding_[column]) points(row, column) = 0;
    }
  }
  if (!(points.array().abs() <= kLargestValue).all()) {
    fail("X must lie within ", kLargestValue,
         " standard deviations of its median; got values beyond that");
  }
  return points;
}

Eigen::MatrixXd Scaling::apply(const MatrixView& x, Workers& workers) const {
  Eigen::MatrixXd points = new_matrix(x.rows(), x.cols());
  workers.for_ranges(x.rows(), 1024, static_cast<double>(x.cols()), [&](Index begin, Index end) {
    points.middleRows(begin, end - begin) = apply(x.middleRows(begin, end - begin));
  });
  return points;
}

Eigen::MatrixXd Scaling::undo(const Eigen::MatrixXd& points) const {
  return (points.array().rowwise() / factor_.array()).rowwise() + centre_.array();
}

double Scaling::size_of(const double* point) const {
  double size = 0;
  for (Index column = 0; column < centre_.size(); ++column) {
    size += std::abs(point[column] + centre_[column] * factor_[column] * varies_[column]);
  }
  return size;
}

}  // namespace planish::detail
