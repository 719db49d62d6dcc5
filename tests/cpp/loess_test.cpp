#include "planish/loess.hpp"

#include "testing.hpp"

using namespace planish;
using namespace testing;

TEST(loess_reproduces_polynomials_at_every_window_size) {
  const Eigen::MatrixXd x = make_sample(Design::uniform, 3000).x;
  for (const int degree : {0, 1, 2, 3}) {
    const Eigen::VectorXd y = (x.array() - 4).pow(degree);
    for (const double span : {0.005, 0.05, 0.7, 3.0}) {
      EXPECT(largest_gap(Loess::fit(x, y, {.span = span, .degree = degree}).predict(x), y) < 1e-8);
    }
  }
}

TEST(lowess_matches_the_model_for_each_series) {
  for (const Design design : kDesigns) {
    const auto [x, y] = make_sample(design, 2000);
    Eigen::MatrixXd series(y.size(), 2);
    series << y, -y;
    const auto model = Loess::fit(x, y, {.span = 0.2, .degree = 3, .robust_iterations = 3});
    const Eigen::MatrixXd smoothed = lowess(x.col(0), series, {.span = 0.2, .degree = 3});
    EXPECT(smoothed.col(0) == model.predict(x));
    EXPECT(smoothed.col(1) == -smoothed.col(0));
  }
}

TEST(loess_refuses_bad_arguments) {
  const Sample s = make_sample(Design::uniform, 20);
  EXPECT(refuses("span must be above zero", [&] { return Loess::fit(s.x, s.y, {.span = -1.0}); }));
  EXPECT(refuses("degree must be from 0 to 3; got 4",
                 [&] { return Loess::fit(s.x, s.y, {.degree = 4}); }));
  EXPECT(refuses("kernel", [&] { return Loess::fit(s.x, s.y, {.kernel = Kernel::gaussian}); }));
  EXPECT(refuses("same length", [&] { return Loess::fit(s.x, s.y.head(3)); }));
  EXPECT(refuses("usable rows", [&] { return Loess::fit(s.x.topRows(0), s.y.head(0)); }));
  EXPECT(
      refuses("sample_weight", [&] { return Loess::fit(s.x, s.y, {}, {.sample = -s.x.col(0)}); }));
}
