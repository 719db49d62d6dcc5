// What every model must do. The values themselves are tested from Python, against slow oracles.

#include <functional>
#include <thread>

#include "planish/planish.hpp"
#include "testing.hpp"

using namespace planish;
using namespace testing;

namespace {

using Fit = std::function<Model(const Sample&, const Execution&)>;

template <class Fitted, class Options>
Fit fitting(const Options& options) {
  return [options](const Sample& s, const Execution& how) -> Model {
    return Fitted::fit(s.x, s.y, options, {}, how);
  };
}

std::vector<Fit> any_predictors() {
  return {fitting<Loess>(LoessOptions{.span = 0.3, .robust_iterations = 2}),
          fitting<Loess>(LoessOptions{.span = {0.02, 0.4}, .surface = Surface::interpolate}),
          fitting<KernelRegression>(KernelOptions{.degree = 1}),
          fitting<KernelRegression>(KernelOptions{.kernel = Kernel::epanechnikov}),
          fitting<KNNRegression>(KNNOptions{}),
          fitting<KNNRegression>(KNNOptions{.k = 9.0, .weights = RankWeights::quadratic}),
          fitting<RBFNetwork>(RBFOptions{
              .n_centers = 12, .solver = Solver::gradient, .train_units = true, .max_iter = 20})};
}

std::vector<Fit> one_predictor() {
  std::vector<Fit> fits = any_predictors();
  fits.push_back(
      fitting<KernelRegression>(KernelOptions{.bandwidth = {0.1, 1.0}, .kernel = Kernel::spline}));
  fits.push_back(fitting<SmoothingSpline>(SmoothingSplineOptions{}));
  fits.push_back(fitting<SmoothingSpline>(SmoothingSplineOptions{.criterion = Criterion::reml}));
  fits.push_back(fitting<PenalizedSpline>(PenalizedSplineOptions{.df = 4.5, .n_basis = 200}));
  return fits;
}

Eigen::MatrixXd results(const Model& model, const Sample& sample, const Execution& how) {
  // On heavy tails a search may choose to interpolate, which leaves no standard errors.
  const Eigen::MatrixXd at = 1.01 * sample.x;
  const Estimate estimate = std::isnan(model.noise(how).sigma)
                                ? Estimate{model.predict(at, how), sample.y}
                                : model.estimate(at, how);
  Eigen::MatrixXd all(sample.y.size(), 4);
  all << model.predict(sample.x, how), estimate.value, estimate.standard_error,
      model.diagnostics(how).loo_residuals;
  return all;
}

void expect_same_for_any_thread_count(const Fit& fit, const Sample& sample) {
  const Eigen::MatrixXd alone = results(fit(sample, {.threads = 1}), sample, {.threads = 1});
  EXPECT(alone.allFinite());
  EXPECT(results(fit(sample, {.threads = 3}), sample, {.threads = 3}) == alone);
}

}  // namespace

TEST(results_do_not_depend_on_the_thread_count) {
  for (const Design design : kDesigns) {
    for (const Fit& fit : one_predictor())
      expect_same_for_any_thread_count(fit, make_sample(design, 2300));
    for (const Fit& fit : any_predictors())
      expect_same_for_any_thread_count(fit, make_sample(design, 200, 2));
    expect_same_for_any_thread_count(fitting<ExactRBFNetwork>(ExactRBFOptions{}),
                                     make_sample(design, 80, 2));
  }
  expect_same_for_any_thread_count(
      fitting<ExactRBFNetwork>(ExactRBFOptions{.spread = 1.0, .ridge = 0.1}),
      make_sample(Design::uniform, 600));
  expect_same_for_any_thread_count(fitting<KernelRegression>(KernelOptions{}),
                                   make_sample(Design::uniform, 100'000));
}

TEST(a_model_serves_several_threads_at_once) {
  const Sample sample = make_sample(Design::uniform, 500);
  for (const Fit& fit : one_predictor()) {
    const Model model = fit(sample, {});
    Eigen::MatrixXd theirs;
    std::thread other([&] { theirs = results(model, sample, {}); });
    const Eigen::MatrixXd ours = results(model, sample, {});
    other.join();
    EXPECT(ours == theirs);
  }
}

TEST(tiny_samples_and_gaps_give_finite_fits) {
  for (const Index rows : {3, 4, 7, 66}) {
    Sample sample = make_sample(Design::tied, rows);
    sample.y[1] = std::numeric_limits<double>::quiet_NaN();
    for (const Fit& fit :
         {fitting<Loess>(LoessOptions{.span = automatic, .degree = 3}),
          fitting<KernelRegression>(KernelOptions{.degree = 3}),
          fitting<KNNRegression>(KNNOptions{}), fitting<SmoothingSpline>(SmoothingSplineOptions{}),
          fitting<PenalizedSpline>(PenalizedSplineOptions{}), fitting<RBFNetwork>(RBFOptions{}),
          fitting<ExactRBFNetwork>(ExactRBFOptions{})}) {
      const Model model = fit(sample, {});
      EXPECT(model.rows_left_out() == 1);
      EXPECT(model.diagnostics().fitted.allFinite());
    }
  }
}

TEST(every_model_checks_its_arguments) {
  Sample sample = make_sample(Design::uniform, 300);
  for (const Fit& fit : one_predictor()) {
    EXPECT(refuses("X must have 1 column(s)",
                   [&] { return fit(sample, {}).predict(Eigen::MatrixXd::Zero(2, 2)); }));
  }
  EXPECT(refuses("bandwidth must be",
                 [&] { return KernelRegression::fit(sample.x, sample.y, {.bandwidth = 0.0}); }));
  EXPECT(refuses("k must be", [&] { return KNNRegression::fit(sample.x, sample.y, {.k = 2.5}); }));
  EXPECT(refuses("lam must be",
                 [&] { return SmoothingSpline::fit(sample.x, sample.y, {.lam = -1.0}); }));
  EXPECT(refuses("n_basis must be",
                 [&] { return PenalizedSpline::fit(sample.x, sample.y, {.n_basis = 2}); }));
  EXPECT(refuses("n_centers must be",
                 [&] { return RBFNetwork::fit(sample.x, sample.y, {.n_centers = 0}); }));
  sample.y[7] = std::numeric_limits<double>::infinity();
  for (const Fit& fit : one_predictor())
    EXPECT(refuses("got inf in row 7", [&] { return fit(sample, {}); }));
}

TEST(a_long_call_reports_progress_and_stops_on_request) {
  const Sample sample = make_sample(Design::uniform, 5000);
  std::vector<double> spans(90'000);
  for (std::size_t i = 0; i < spans.size(); ++i) spans[i] = 0.1 + 1e-5 * static_cast<double>(i);
  double progress = 0;
  const Execution how{.threads = 3,
                      .should_stop = [&] { return progress > 0; },
                      .progress = [&](double share) { progress = share; }};
  bool stopped = false;
  try {
    Loess::fit(sample.x, sample.y, {.span = spans}, {}, how);
  } catch (const Interrupted&) {
    stopped = true;
  }
  EXPECT(stopped && progress < 1);
}
