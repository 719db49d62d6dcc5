#include "planish/loess.hpp"

#include "testing.hpp"

using namespace planish;
using namespace testing;

TEST(loess_reproduces_polynomials_at_every_window_size) {
  const Eigen::MatrixXd x = make_sample(Spacing::uniform, 3000).x;
  for (const int degree : {0, 1, 2, 3}) {
    const Eigen::VectorXd y = (x.array() - 4).pow(degree);
    for (const double span : {0.005, 0.05, 0.7, 3.0}) {
      EXPECT_BELOW(largest_gap(Loess::fit(x, y, {.span = span, .degree = degree}).predict(x), y),
                   1e-8);
    }
  }
}

TEST(lowess_matches_the_model_for_each_series) {
  for (const Spacing spacing : kSpacings) {
    const Sample sample = make_sample(spacing, 2000);
    const Eigen::MatrixXd& x = sample.x;
    const Eigen::VectorXd& y = sample.y;
    Eigen::MatrixXd series(y.size(), 2);
    series << y, -y;
    const auto model = Loess::fit(x, y, {.span = 0.2, .degree = 3, .robust_iterations = 3});
    const Eigen::MatrixXd smoothed = lowess(x.col(0), series, {.span = 0.2, .degree = 3});
    EXPECT_EQUAL(smoothed.col(0), model.predict(x));
    EXPECT_EQUAL(smoothed.col(1), -smoothed.col(0));
  }
}

TEST(loess_refuses_bad_arguments) {
  const Sample s = make_sample(Spacing::uniform, 20);
  EXPECT_REFUSAL("span must be above zero", Loess::fit(s.x, s.y, {.span = -1.0}));
  EXPECT_REFUSAL("degree must be from 0 to 3; got 4", Loess::fit(s.x, s.y, {.degree = 4}));
  EXPECT_REFUSAL("kernel", Loess::fit(s.x, s.y, {.kernel = Kernel::gaussian}));
  EXPECT_REFUSAL("same length", Loess::fit(s.x, s.y.head(3)));
  EXPECT_REFUSAL("usable rows", Loess::fit(s.x.topRows(0), s.y.head(0)));
  EXPECT_REFUSAL("sample_weight", Loess::fit(s.x, s.y, {}, {.sample = -s.x.col(0)}));
}
