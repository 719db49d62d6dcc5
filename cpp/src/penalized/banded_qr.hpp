#pragma once

#include <array>
#include <vector>

#include "planish/types.hpp"

namespace planish::detail {

inline constexpr int kMostBand = 6;

/// A weighted equation on neighbouring coefficients.
struct BandRow {
  double weight = 0;
  std::array<double, kMostBand> entries{};
  double y = 0;
};

/// A lower-triangular L such that L L' is the covariance of neighbouring coefficients.
using CovarianceRoot = std::array<std::array<double, kMostBand>, kMostBand>;

/// |L' b|^2, the variance of the combination b of the first `width` of those coefficients.
inline double variance_of(const CovarianceRoot& root, const double* b, int width) {
  double total = 0;
  for (int column = 0; column < width; ++column) {
    double part = 0;
    for (int row = column; row < width; ++row) part += root[row][column] * b[row];
    total += part * part;
  }
  return total;
}

/// Banded least squares by rotations, which stay accurate however the rows' weights differ. The
/// normal equations would lose the data under a large lam, and the penalty under a small one.
class BandedQR {
 public:
  BandedQR(Index columns, int width) : width_(width), rows_(columns) {}

  /// Adds an equation whose entries start at column `first`, which must never decrease.
  void add(Index first, BandRow row);

  /// The reduced equations, one a column, each with a leading one.
  [[nodiscard]] const std::vector<BandRow>& rows() const { return rows_; }
  /// The weighted squares that no choice of coefficients removes.
  [[nodiscard]] double residual() const { return residual_; }
  [[nodiscard]] int width() const { return width_; }

  /// The coefficients, followed by `kMostBand` zeros.
  [[nodiscard]] std::vector<double> solve() const;
  /// Element i is the root of the covariance of the coefficients i, i + 1, ... within the band.
  [[nodiscard]] std::vector<CovarianceRoot> covariance_roots() const;
  [[nodiscard]] double log_determinant() const;

 private:
  int width_;
  std::vector<BandRow> rows_;
  double residual_ = 0;
};

}  // namespace planish::detail
