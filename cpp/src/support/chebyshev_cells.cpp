#include "support/chebyshev_cells.hpp"

#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

namespace planish::detail {
namespace {

/// The nodes are the cosines of these, which ascend.
double angle_of_node(int node) {
  return std::numbers::pi * (1 - (node + 0.5) / ChebyshevCells::kNodes);
}

}  // namespace

Eigen::VectorXd ChebyshevCells::Grid::nodes() const {
  Eigen::Array<double, kNodes, 1> within;
  for (int node = 0; node < kNodes; ++node)
    within[node] = 0.5 + 0.5 * std::cos(angle_of_node(node));
  Eigen::VectorXd x(cells * kNodes);
  for (Index cell = 0; cell < cells; ++cell)
    x.segment<kNodes>(cell * kNodes) = low + width * (static_cast<double>(cell) + within);
  return x;
}

ChebyshevCells::ChebyshevCells(const Grid& grid, const Eigen::VectorXd& values)
    : grid_(grid), coefficients_(kRecord, grid.cells + 2) {
  // The last two terms may reach this share of the others. Those left out are far smaller again.
  constexpr double kLargestTail = 1e-11;
  constexpr double kRounding = 4 * std::numeric_limits<double>::epsilon();
  Eigen::Matrix<double, kNodes, kNodes> transform;
  for (int k = 0; k < kNodes; ++k) {
    for (int node = 0; node < kNodes; ++node)
      transform(k, node) = (k == 0 ? 1.0 : 2.0) / kNodes * std::cos(k * angle_of_node(node));
  }
  coefficients_.setConstant(std::numeric_limits<double>::quiet_NaN());
  for (Index cell = 0; cell < grid.cells; ++cell) {
    const double origin = values[cell * kNodes];
    const Eigen::Vector<double, kNodes> rise =
        values.segment<kNodes>(cell * kNodes).array() - origin;
    Eigen::Vector<double, kNodes> series = transform.lazyProduct(rise);
    series[0] += origin;
    const double allowed =
        kLargestTail * series.tail<kNodes - 1>().lpNorm<1>() + kRounding * std::abs(series[0]);
    if (series.tail<2>().lpNorm<1>() <= allowed)
      coefficients_.col(cell + 1).head<kNodes>() = series;
  }
}

void ChebyshevCells::evaluate(const double* x, Index count, double* out) const {
  // Several vectors at once hide the wait for each step of Clenshaw's recurrence.
  constexpr int kStrip = 2;
  const double inverse_width = 1 / grid_.width;
  const auto past_last = static_cast<double>(grid_.cells);
  for (Index first = 0; first < count; first += Index{kStrip} * kLanes) {
    PLANISH_UNROLL
    for (int v = 0; v < kStrip; ++v) {
      const Index i = std::min(count, first + Index{v} * kLanes);
      const Lanes place = (Lanes::load(x + i, count - i, grid_.low) - grid_.low) * inverse_width;
      const Lanes cell = min(max(floor(place), -1.0), past_last);
      std::array<const double*, kLanes> records;
      PLANISH_UNROLL
      for (int lane = 0; lane < kLanes; ++lane)
        records[lane] = coefficients_.col(static_cast<Index>(cell[lane]) + 1).data();
      std::array<Lanes, kRecord> series;
      load_records(records, kRecord, series.data());
      const Lanes t = 2.0 * (place - cell) - 1.0;
      Lanes next = series[kNodes - 1];
      Lanes after_next = 0.0;
      PLANISH_UNROLL
      for (int k = kNodes - 2; k > 0; --k)
        after_next = std::exchange(next, (series[k] - after_next) + (t + t) * next);
      (series[0] + (t * next - after_next)).store(out + i, count - i);
    }
  }
}

}  // namespace planish::detail
