#include "penalized/banded_qr.hpp"

#include <cmath>

#include "support/givens.hpp"

namespace planish::detail {

void BandedQR::add(Index first, BandRow row) {
  const int reach = static_cast<int>(std::min<Index>(width_, std::ssize(rows_) - first));
  // Past this row's last column the stored rows are still zero, so nothing fills in.
  for (int k = 0; k < reach && row.weight > 0; ++k) {
    BandRow& stored = rows_[first + k];
    const int count = reach - k - 1;
    std::array<double, kMostBand> ours;
    std::array<double, kMostBand> theirs;
    std::copy_n(&stored.entries[1], count, ours.begin());
    std::copy_n(row.entries.begin() + k + 1, count, theirs.begin());
    ours[count] = stored.y;
    theirs[count] = row.y;
    rotate(stored.weight, ours.data(), row.weight, row.entries[k], theirs.data(), count + 1);
    stored.entries[0] = 1;
    std::copy_n(ours.begin(), count, &stored.entries[1]);
    std::copy_n(theirs.begin(), count, row.entries.begin() + k + 1);
    stored.y = ours[count];
    row.y = theirs[count];
  }
  residual_ += row.weight * row.y * row.y;
}

std::vector<double> BandedQR::solve() const {
  std::vector<double> coefficients(rows_.size() + kMostBand);
  for (Index i = std::ssize(rows_) - 1; i >= 0; --i) {
    double value = rows_[i].y;
    for (int k = 1; k < width_; ++k) value -= rows_[i].entries[k] * coefficients[i + k];
    coefficients[i] = value;
  }
  return coefficients;
}

// Each coefficient is its own noise less a combination of those after it. Carrying square roots of
// the covariance back through that loses half as many digits as carrying the covariance.
std::vector<CovarianceRoot> BandedQR::covariance_roots() const {
  std::vector<CovarianceRoot> roots(rows_.size());
  CovarianceRoot later{};
  for (Index i = std::ssize(rows_) - 1; i >= 0; --i) {
    CovarianceRoot& root = roots[i];
    root[0][0] = rows_[i].weight > 0 ? 1 / std::sqrt(rows_[i].weight) : 0;
    for (int row = 1; row < width_; ++row) {
      for (int column = 1; column <= row; ++column) {
        root[row][column] = later[row - 1][column - 1];
        root[0][column] -= rows_[i].entries[row] * root[row][column];
      }
    }
    for (int column = width_ - 1; column > 0; --column) {
      const double length = std::sqrt(square(root[0][0]) + square(root[0][column]));
      if (length == 0) continue;
      const double cosine = root[0][0] / length;
      const double sine = root[0][column] / length;
      root[0][0] = length;
      root[0][column] = 0;
      for (int row = column; row < width_; ++row) {
        const double lead = root[row][0];
        root[row][0] = cosine * lead + sine * root[row][column];
        root[row][column] = cosine * root[row][column] - sine * lead;
      }
    }
    later = root;
  }
  return roots;
}

double BandedQR::log_determinant() const {
  double total = 0;
  for (const BandRow& row : rows_) total += row.weight > 0 ? std::log(row.weight) : 0;
  return total;
}

}  // namespace planish::detail
