#pragma once

#include <numbers>

#include "support/workers.hpp"

namespace planish::detail {

/// Gaussian units in scaled coordinates. Each answers one half at the distance of its spread.
struct Units {
  Eigen::MatrixXd centres;  ///< One a row
  Eigen::ArrayXd spreads;

  static Units alike(Eigen::MatrixXd centres, double spread) {
    // Past these bounds the activations are all zero or all one.
    Eigen::ArrayXd spreads =
        Eigen::ArrayXd::Constant(centres.rows(), std::clamp(spread, 1e-50, 1e50));
    return {std::move(centres), std::move(spreads)};
  }

  [[nodiscard]] Index size() const { return centres.rows(); }
  /// A unit answers exp(-rate * squared distance).
  [[nodiscard]] double rate(Index unit) const {
    return std::numbers::ln2 / (spreads[unit] * spreads[unit]);
  }

  /// Writes one unit's activation to each point.
  void activation(Index unit, const MatrixView& points, double* out) const;
  /// A row a point, a column a unit.
  [[nodiscard]] Eigen::MatrixXd activations(const MatrixView& points) const;

  /// Points per task, whose activations fit in the cache, and the rough cost of one.
  [[nodiscard]] Index grain() const {
    return std::clamp<Index>(65536 / size() / 16 * 16, 64, 1024);
  }
  [[nodiscard]] double nanoseconds() const {
    return static_cast<double>(size() * (centres.cols() + 8)) / 10;
  }
};

}  // namespace planish::detail
