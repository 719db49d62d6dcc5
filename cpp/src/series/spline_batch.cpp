#include "series/spline_batch.hpp"

#include "spline/kalman_filter.hpp"
#include "support/check.hpp"

namespace planish::detail {
namespace {

/// Each filter waits on its own divisions, so several side by side cost little more than one.
constexpr int kVectors = 4;
constexpr Index kSeriesInTask = Index{kVectors} * kLanes;

template <class T>
using PerVector = std::array<T, kVectors>;

}  // namespace

std::vector<Index> smooth_in_lanes(const SortedAxis& axis, const SeriesView& y,
                                   const double* weights, double lam, Eigen::MatrixXd& fitted,
                                   Workers& workers) {
  const Index rows = axis.rows();
  const double heaviest = weights ? Eigen::ArrayXd::Map(weights, rows).maxCoeff() : 1;
  const Lanes q = std::min(std::pow(axis.range(), 3) * heaviest / lam, kInterpolatingQ);
  Eigen::ArrayXd gaps = Eigen::ArrayXd::Zero(rows + 1);
  Eigen::ArrayXd row_weights(rows);
  for (Index i = 0; i < rows; ++i) {
    if (i > 0) gaps[i] = (axis.row_x()[i] - axis.row_x()[i - 1]) / axis.range();
    row_weights[i] = weight_at(weights, axis.input_row(i)) / heaviest;
  }
  std::vector<char> is_left_alone(y.cols());
  workers.for_ranges(
      y.cols(), 8 * kSeriesInTask, 6 * static_cast<double>(rows), [&](Index first, Index end) {
        Eigen::ArrayXXd values(kSeriesInTask, rows);
        std::vector<PerVector<FilterState>> from_left(rows);
        for (; first < end; first += kSeriesInTask) {
          const Index count = std::min(kSeriesInTask, end - first);
          if (count < kSeriesInTask) values.setZero();
          for (Index i = 0; i < rows; ++i) {
            for (Index k = 0, row = axis.input_row(i); k < count; ++k)
              values(k, i) = y(row, first + k);
          }
          PerVector<Lanes> origins;
          for (int v = 0; v < kVectors; ++v) {
            Lanes known = 0.0;
            Lanes size = 0.0;
            origins[v] = 0.0;
            for (Index i = 0; i < rows; ++i) {
              const Lanes value = Lanes::load(&values(v * kLanes, i));
              const Lanes is_known = equal(value, value) & (Lanes(row_weights[i]) > 0.0);
              origins[v] = select(is_known, value, origins[v]);
              known += is_known & 1.0;
              size += equal(value, value) & abs(value);
            }
            for (int lane = 0; lane < kLanes && v * kLanes + lane < count; ++lane) {
              const bool is_ordinary =
                  size[lane] < kLargestValue && (size[lane] > 1e-50 || size[lane] == 0);
              is_left_alone[first + v * kLanes + lane] =
                  static_cast<char>(known[lane] < 3 || !is_ordinary);
            }
          }
          const auto observation = [&](int v, Index i) {
            const Lanes value = Lanes::load(&values(v * kLanes, i));
            return std::pair(equal(value, value) & row_weights[i],
                             equal(value, value) & (value - origins[v]));
          };
          PerVector<FilterState> states;
          states.fill(FilterState::diffuse());
          for (Index i = 0; i < rows; ++i) {
            for (int v = 0; v < kVectors; ++v) {
              const auto [weight, value] = observation(v, i);
              states[v].predict(gaps[i], q);
              states[v].update(weight, value);
            }
            from_left[i] = states;
          }
          states.fill(FilterState::diffuse());
          for (Index i = rows - 1; i >= 0; --i) {
            for (int v = 0; v < kVectors; ++v) {
              const auto [weight, value] = observation(v, i);
              states[v].predict(gaps[i + 1], q);
              (TwoSidedState(from_left[i][v], states[v]).value + origins[v])
                  .store(&values(v * kLanes, i));
              states[v].update(weight, value);
            }
          }
          for (Index k = 0; k < count; ++k) {
            double* out = fitted.col(first + k).data();
            for (Index i = 0; i < rows; ++i) out[axis.input_row(i)] = values(k, i);
          }
        }
      });
  std::vector<Index> others;
  for (Index series = 0; series < y.cols(); ++series) {
    if (is_left_alone[series] != 0) others.push_back(series);
  }
  return others;
}

}  // namespace planish::detail
