#include <numeric>

#include "rbf/training.hpp"
#include "selection/subsample.hpp"
#include "support/elementary.hpp"
#include "support/median.hpp"
#include "support/sort.hpp"
#include "testing.hpp"

using namespace planish;
using namespace testing;

namespace {

/// The largest error of the gradient against central differences, relative to its size.
double gradient_error(const detail::Loss& loss, const Eigen::VectorXd& point) {
  constexpr double kStep = 1e-5;
  Eigen::VectorXd gradient;
  Eigen::VectorXd unused;
  loss(point, gradient);
  Eigen::VectorXd differences(point.size());
  for (Index i = 0; i < point.size(); ++i) {
    const Eigen::VectorXd step = kStep * Eigen::VectorXd::Unit(point.size(), i);
    differences[i] = (loss(point + step, unused) - loss(point - step, unused)) / (2 * kStep);
  }
  return largest_gap(gradient, differences) / differences.norm();
}

}  // namespace

TEST(gradients_match_finite_differences) {
  const Sample sample = make_sample(Design::tied, 300, 2);
  const Execution execution;
  detail::Workers workers(execution);
  const detail::Sample rows(sample.x, sample.y, {.sample = 1 + sample.x.col(0).array()}, workers);
  const detail::NetworkData data(rows.rows(), true, workers);
  const detail::Units units{data.points.topRows(6), Eigen::ArrayXd::LinSpaced(6, 0.4, 1.5)};
  const detail::UnitLoss unit_loss(data.all, 0.3, 0.7, 0, workers);
  EXPECT(gradient_error(unit_loss, unit_loss.pack(units)) < 1e-7);
  const detail::OutputLayer layer(data.all, units, 0.3, workers);
  EXPECT(gradient_error(detail::output_loss(layer, 0), Eigen::VectorXd::LinSpaced(7, -1, 2)) <
         1e-7);
}

TEST(sorting_and_medians_match_the_standard_library) {
  const Execution execution{.threads = 3};
  detail::Workers workers(execution);
  for (const Design design : kDesigns) {
    for (const Index size : {1, 2, 25, 1000, 60'001}) {
      const Eigen::VectorXd x = make_sample(design, size).x.array().pow(size == 1000 ? 31 : 1);
      std::vector<Index> order(size);
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, {}, [&](Index i) { return x[i]; });
      const detail::Sorted sorted = detail::sort_values(x.data(), size, workers);
      EXPECT(std::equal(order.begin(), order.end(), sorted.order.data()));
      EXPECT(detail::median(x.data(), size, workers) ==
             0.5 * (x[order[(size - 1) / 2]] + x[order[size / 2]]));
      EXPECT(detail::order_statistic(x.data(), size, size / 7) == x[order[size / 7]]);
    }
  }
}

TEST(a_subsample_estimates_plain_and_weighted_sums) {
  constexpr Index kItems = 120'000;
  for (const Index stride : {1, 2, 12}) {
    for (const Index period : {1, 2, 3, 12, 1000}) {
      const auto weight = [period](Index item) { return item % period == period - 1 ? 1.0 : 0.0; };
      const detail::Subsample picks(kItems, stride, weight);
      double items = 0;
      double weights = 0;
      for (Index i = 0; i < picks.size(); ++i) {
        EXPECT(picks.picks_before(picks[i].item) == i);
        items += picks[i].count;
        weights += picks[i].count * weight(picks[i].item);
      }
      EXPECT(picks.size() <= kItems / stride + 1);
      EXPECT(std::abs(items / kItems - 1) < 0.01);
      EXPECT(std::abs(weights * static_cast<double>(period) / kItems - 1) < 0.01);
    }
  }
}

TEST(the_vector_exponential_matches_the_standard_library) {
  for (const double x : Eigen::ArrayXd::LinSpaced(20'001, -699, 699)) {
    EXPECT(std::abs(detail::exp(detail::Lanes(x))[0] / std::exp(x) - 1) < 1e-15);
  }
  EXPECT(detail::exp(detail::Lanes(-1e300))[0] == 0);
}

TEST(the_vector_sine_and_cosine_match_the_standard_library) {
  for (const double largest : {1e-9, 20.0, 1e6, 1e15}) {
    for (const double x : Eigen::ArrayXd::LinSpaced(20'001, -largest, largest)) {
      const auto [cosine, sine] = detail::cos_and_sin(x);
      const double tolerance = 1e-15 + 2e-16 * largest;
      EXPECT(std::hypot(cosine[0] - std::cos(x), sine[0] - std::sin(x)) < tolerance);
    }
  }
}
