#pragma once

#include "neighbors/ties.hpp"
#include "support/workers.hpp"

namespace planish::detail {

/// The coordinates in which distances are taken: each predictor about its median, and near one in
/// size.
class Scaling {
 public:
  /// With `by_column`, each of several predictors is divided by its trimmed standard deviation.
  Scaling(const MatrixView& x, bool by_column, Workers& workers);

  [[nodiscard]] Eigen::MatrixXd apply(const MatrixView& x) const;
  [[nodiscard]] Eigen::MatrixXd apply(const MatrixView& x, Workers& workers) const;
  [[nodiscard]] Eigen::MatrixXd undo(const Eigen::MatrixXd& points) const;

  /// What a coordinate is multiplied by.
  [[nodiscard]] double factor(Index column) const { return factor_[column]; }
  /// The length, as the caller states bandwidths and spreads, of a distance of one.
  [[nodiscard]] double unit() const { return unit_; }
  /// The diagonal of the data's bounding box.
  [[nodiscard]] double extent() const { return extent_; }
  /// The size of a point's coordinates before they were centred, which sets their rounding.
  [[nodiscard]] double size_of(const double* point) const;
  /// How far distances near `distance` from a point of this size may differ and still be a tie.
  [[nodiscard]] double tolerance(double size, double distance) const {
    return tie_tolerance(size, distance, largest_);
  }

 private:
  Eigen::RowVectorXd centre_;
  Eigen::RowVectorXd factor_;
  /// In a column that is mostly one value, how far from it a coordinate still is that value.
  Eigen::RowVectorXd rounding_;
  Eigen::RowVectorXd varies_;  ///< Zero for a constant column, else one
  double unit_ = 1;
  double extent_ = 0;
  double largest_ = 0;
};

}  // namespace planish::detail
