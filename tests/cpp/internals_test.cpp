#include <numeric>

#include "models/sample.hpp"
#include "penalized/banded_solver.hpp"
#include "penalized/bspline_reduction.hpp"
#include "rbf/training.hpp"
#include "selection/subsample.hpp"
#include "support/distributions.hpp"
#include "support/elementary.hpp"
#include "support/median.hpp"
#include "support/scratch.hpp"
#include "support/sort.hpp"
#include "support/svd.hpp"
#include "testing.hpp"

using namespace planish;
using namespace testing;

namespace {

/// The largest error of the gradient against central differences, relative to its size.
double gradient_error(const detail::DifferentiableLoss& loss, const Eigen::VectorXd& point) {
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

/// B-splines written out in full.
class DenseSplines final : public detail::DenseBasis {
 public:
  DenseSplines(const detail::BSplineBasis& basis, const Eigen::MatrixXd& x)
      : values_(Eigen::MatrixXd::Zero(x.rows(), basis.size())) {
    for (Index row = 0; row < x.rows(); ++row) {
      const auto [interval, t] = basis.locate(x(row, 0));
      for (int j = 0; j <= basis.degree(); ++j) {
        for (int k = 0; k <= basis.degree(); ++k)
          values_(row, interval + j) += basis.polynomial(interval, j)[k] * std::pow(t, k);
      }
    }
  }

  [[nodiscard]] Index rows() const override { return values_.rows(); }
  [[nodiscard]] Index size() const override { return values_.cols(); }
  [[nodiscard]] Index grain() const override { return 64; }
  [[nodiscard]] double nanoseconds() const override { return 1; }
  void write(Index begin, Eigen::Ref<Eigen::MatrixXd> out) const override {
    out = values_.middleRows(begin, out.rows());
  }

 private:
  Eigen::MatrixXd values_;
};

}  // namespace

TEST(gradients_match_finite_differences) {
  const Sample sample = make_sample(Spacing::tied, 300, 2);
  const Execution execution;
  detail::Workers workers(execution);
  const detail::Sample rows(sample.x, sample.y, {.sample = 1 + sample.x.col(0).array()}, workers);
  const detail::NetworkResponse data(rows.design().network(true, workers), rows.rows(), workers);
  const detail::Units units{data.design->points.topRows(6), Eigen::ArrayXd::LinSpaced(6, 0.4, 1.5)};
  const detail::UnitLoss unit_loss(data.all, 0.3, 0.7, 0, workers);
  EXPECT_BELOW(gradient_error(unit_loss, unit_loss.pack(units)), 1e-7);
  const detail::DenseSolver layer = detail::solve_output_layer(data.all, units, 0.3, workers);
  EXPECT_BELOW(gradient_error(detail::output_loss(layer, 0), Eigen::VectorXd::LinSpaced(7, -1, 2)),
               1e-7);
}

TEST(sorting_and_medians_match_the_standard_library) {
  const Execution execution{.threads = 3};
  detail::Workers workers(execution);
  for (const Spacing spacing : kSpacings) {
    for (const Index size : {1, 2, 25, 1000, 60'001}) {
      const Eigen::VectorXd x = make_sample(spacing, size).x.array().pow(size == 1000 ? 31 : 1);
      std::vector<Index> order(size);
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, {}, [&](Index i) { return x[i]; });
      const detail::Sorted sorted = detail::sort_values(x.data(), size, workers);
      EXPECT(std::equal(order.begin(), order.end(), sorted.order.data()));
      EXPECT_EQUAL(detail::median(x.data(), size, workers),
                   0.5 * (x[order[(size - 1) / 2]] + x[order[size / 2]]));
      EXPECT_EQUAL(detail::order_statistic(x.data(), size, size / 7), x[order[size / 7]]);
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
        EXPECT_EQUAL(picks.picks_before(picks[i].item), i);
        items += picks[i].count;
        weights += picks[i].count * weight(picks[i].item);
      }
      EXPECT_BELOW(picks.size(), kItems / stride + 2);
      EXPECT_BELOW(std::abs(items / kItems - 1), 0.01);
      EXPECT_BELOW(std::abs(weights * static_cast<double>(period) / kItems - 1), 0.01);
    }
  }
}

TEST(the_vector_exponential_matches_the_standard_library) {
  for (const double x : Eigen::ArrayXd::LinSpaced(20'001, -699, 699)) {
    EXPECT_BELOW(std::abs(detail::exp(detail::Lanes(x))[0] / std::exp(x) - 1), 1e-15);
  }
  EXPECT_EQUAL(detail::exp(detail::Lanes(-1e300))[0], 0);
}

TEST(the_vector_sine_and_cosine_match_the_standard_library) {
  for (const double largest : {1e-9, 20.0, 1e6, 1e15}) {
    for (const double x : Eigen::ArrayXd::LinSpaced(20'001, -largest, largest)) {
      const auto [cosine, sine] = detail::cos_and_sin(x);
      const double tolerance = 1e-15 + 2e-16 * largest;
      EXPECT_BELOW(std::hypot(cosine[0] - std::cos(x), sine[0] - std::sin(x)), tolerance);
    }
  }
}

TEST(the_banded_and_the_dense_solver_agree_under_either_penalty) {
  const Sample sample = make_sample(Spacing::uniform, 300);
  const Execution execution;
  detail::Workers workers(execution);
  const detail::BSplineBasis basis(sample.x, 12, 3);
  const detail::Rows rows{{sample.x.data(), 300, 1}, sample.y.data(), nullptr, nullptr};
  for (const detail::Penalty& penalty : {detail::Penalty{2, 0}, detail::Penalty{0, 1}}) {
    const detail::BandedSolver banded(reduce_rows(basis, rows, {}, {1, 0}, 4, workers), penalty, 1);
    // The larger lam is too much for the normal equations.
    for (const double lam : {0.7, 1e11}) {
      const detail::DenseSolver dense(DenseSplines(basis, sample.x), sample.y,
                                      Eigen::ArrayXd::Ones(300), penalty, lam, workers);
      const std::vector<double> found = banded.solve(lam).coefficients;
      EXPECT_BELOW(largest_gap(dense.coefficients(), Eigen::VectorXd::Map(found.data(), 12)), 1e-8);
      EXPECT_BELOW(std::abs(dense.least_loss / banded.reml_parts(lam).objective - 1), 1e-8);
    }
  }
}

TEST(the_small_svd_rebuilds_a_matrix_of_low_rank) {
  Eigen::MatrixXd matrix = make_sample(Spacing::uniform, 9, 4).x;
  matrix.col(1) = matrix.col(0) - 2 * matrix.col(3);
  const detail::SmallSvd svd(matrix);
  const Eigen::MatrixXd scaled = svd.u * svd.values.asDiagonal();
  EXPECT_BELOW(largest_gap(scaled.lazyProduct(svd.v.transpose()), matrix), 1e-13);
  const Eigen::MatrixXd supported = svd.u.leftCols(3);
  const Eigen::MatrixXd products = supported.transpose().lazyProduct(supported);
  EXPECT_BELOW(largest_gap(products, Eigen::MatrixXd::Identity(3, 3)), 1e-14);
  EXPECT(std::is_sorted(svd.values.begin(), svd.values.end(), std::greater()));
  EXPECT_BELOW(svd.values[3], 1e-13);
}

TEST(students_t_matches_its_closed_forms) {
  for (const double level : {1e-9, 0.3, 0.95, 1 - 1e-6}) {
    const double cauchy = std::tan(std::numbers::pi * level / 2);
    EXPECT_BELOW(std::abs(detail::student_t_critical_value(level, 1) / cauchy - 1), 1e-9);
    const double two = level * std::sqrt(2 / ((1 - level) * (1 + level)));
    EXPECT_BELOW(std::abs(detail::student_t_critical_value(level, 2) / two - 1), 1e-9);
  }
  for (const double dof : {1e9, 1e18}) {
    const double normal_level = std::erf(2 / std::numbers::sqrt2);
    EXPECT_BELOW(std::abs(detail::student_t_critical_value(normal_level, dof) - 2), 1e-7);
  }
}

TEST(nested_borrowers_get_their_own_scratch) {
  const detail::Scratch<int> outer;
  const int* returned = nullptr;
  {
    const detail::Scratch<int> inner;
    returned = &*inner;
    EXPECT(returned != &*outer);
  }
  EXPECT(&*detail::Scratch<int>() == returned);
}
