// Paths that only large or special inputs take, against the general ones.

#include "planish/planish.hpp"
#include "support/dense.hpp"
#include "testing.hpp"

using namespace planish;
using namespace testing;

TEST(many_queries_get_the_values_of_few) {
  for (const Spacing spacing : kSpacings) {
    const Sample data = make_sample(spacing, 50'000);
    const std::array<Model, 2> models{
        Loess::fit(data.x, data.y, {.span = 0.8}),
        KernelRegression::fit(data.x, data.y, {.bandwidth = 0.5, .degree = 1})};
    for (const Model& model : models)
      EXPECT_BELOW(largest_gap(model.predict(data.x).head(20), model.predict(data.x.topRows(20))),
                   1e-9);
  }
}

TEST(unsorted_neighbours_give_the_values_of_sorted_ones) {
  const Sample data = make_sample(Spacing::uniform, 3000, 3);
  const auto model = KNNRegression::fit(data.x, data.y, {.k = 20.0});
  // Leaving out needs the neighbours in order.
  EXPECT_BELOW(largest_gap(model.predict(data.x), model.diagnostics().fitted), 1e-12);
}

TEST(a_gap_changes_only_the_seasons_near_it) {
  Eigen::VectorXd y = make_sample(Spacing::uniform, 4000).y;
  const StlOptions options{.seasons = {{.period = 4}}};
  const Eigen::VectorXd whole = stl(y, options).trend;
  y[3000] = std::nan("");
  const Eigen::VectorXd with_gap = stl(y, options).trend;
  EXPECT_BELOW(largest_gap(whole.head(2500), with_gap.head(2500)), 1e-12);
  EXPECT(with_gap.allFinite() && with_gap[3000] != whole[3000]);
}

TEST(eigenvectors_meet_their_definition) {
  const Execution how;
  detail::Workers workers(how);
  for (const Index size : {1, 2, 7, 40}) {
    // Of half the rank, so that eigenvalues repeat
    const Eigen::MatrixXd root = make_sample(Spacing::uniform, size, size / 2 + 1).x;
    const Eigen::MatrixXd matrix = root.lazyProduct(root.transpose());
    const auto [values, vectors] = detail::symmetric_eigen(matrix, workers);
    const double rounding = 1e-13 * values.maxCoeff();
    EXPECT(std::ranges::is_sorted(values));
    EXPECT_BELOW(largest_gap(matrix.lazyProduct(vectors), vectors * values.asDiagonal()), rounding);
    EXPECT_BELOW(largest_gap(vectors.transpose().lazyProduct(vectors),
                             Eigen::MatrixXd::Identity(size, size)),
                 1e-13);
  }
}
