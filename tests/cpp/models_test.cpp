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
    return Fitted::fit(s.design ? *s.design : Design(s.x), s.y, options, s.weights, how);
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
  const Eigen::MatrixXd at = 1.01 * sample.x;
  const Estimate estimate = model.estimate(at, how);
  Eigen::MatrixXd all(sample.y.size(), 5);
  all << model.predict(sample.x, how), estimate.value, estimate.standard_error,
      model.diagnostics(how).loo_residuals,
      model.interval(at, 0.9, IntervalKind::simultaneous, how).upper;
  return all;
}

void expect_same_for_any_thread_count(const Fit& fit, const Sample& sample) {
  const Eigen::MatrixXd alone = results(fit(sample, {.threads = 1}), sample, {.threads = 1});
  EXPECT(alone.allFinite());
  EXPECT_EQUAL(results(fit(sample, {.threads = 3}), sample, {.threads = 3}), alone);
}

}  // namespace

TEST(results_do_not_depend_on_the_thread_count) {
  for (const Spacing spacing : kSpacings) {
    for (const Fit& fit : one_predictor())
      expect_same_for_any_thread_count(fit, make_sample(spacing, 2300));
    for (const Fit& fit : any_predictors())
      expect_same_for_any_thread_count(fit, make_sample(spacing, 200, 2));
    expect_same_for_any_thread_count(fitting<ExactRBFNetwork>(ExactRBFOptions{}),
                                     make_sample(spacing, 80, 2));
  }
  expect_same_for_any_thread_count(
      fitting<ExactRBFNetwork>(ExactRBFOptions{.spread = 1.0, .ridge = 0.1}),
      make_sample(Spacing::uniform, 600));
  expect_same_for_any_thread_count(fitting<KernelRegression>(KernelOptions{}),
                                   make_sample(Spacing::uniform, 100'000));
}

TEST(every_model_takes_weights_and_gives_derivatives_and_intervals) {
  for (const Spacing spacing : {Spacing::tied, Spacing::clustered}) {
    for (const Index predictors : {1, 2}) {
      Sample sample = make_sample(spacing, 400 / predictors, predictors);
      sample.weights = {.sample = sample.y.cwiseAbs(), .score = sample.y.cwiseAbs2()};
      sample.weights.sample[3] = 0;
      std::vector<Fit> fits = predictors == 1 ? one_predictor() : any_predictors();
      fits.push_back(fitting<ExactRBFNetwork>(ExactRBFOptions{.spread = 1.0, .ridge = 0.1}));
      for (const Fit& fit : fits) {
        expect_same_for_any_thread_count(fit, sample);
        const Model model = fit(sample, {});
        const auto [lower, upper] = model.interval(sample.x, 0.9, IntervalKind::prediction);
        EXPECT_BELOW(largest_gap((lower + upper) / 2, model.predict(sample.x)), 1e-9);
        EXPECT_BELOW(0, (upper - lower).minCoeff());
      }
    }
  }
}

TEST(derivatives_of_a_plane_are_its_slopes) {
  for (const Index predictors : {1, 2}) {
    Sample sample = make_sample(Spacing::tied, 600, predictors);
    sample.weights.sample = sample.y.cwiseAbs();
    sample.y = 3 * sample.x.rowwise().sum();
    std::vector<std::pair<Fit, double>> fits{
        {fitting<Loess>(LoessOptions{.span = 0.3, .robust_iterations = 1}), 1e-8},
        {fitting<Loess>(LoessOptions{.surface = Surface::interpolate}), 1e-8},
        {fitting<KernelRegression>(KernelOptions{.bandwidth = 1.0, .degree = 2}), 1e-8},
        // Sums of Gaussians only approach a plane.
        {fitting<RBFNetwork>(RBFOptions{.n_centers = 20, .spread = 9.0, .ridge = 1e-9}), 0.2},
        {fitting<ExactRBFNetwork>(ExactRBFOptions{.spread = 9.0, .ridge = 1e-6}), 0.2}};
    if (predictors == 1) {
      fits.emplace_back(fitting<SmoothingSpline>(SmoothingSplineOptions{.lam = 1.0}), 1e-8);
      fits.emplace_back(fitting<PenalizedSpline>(PenalizedSplineOptions{.lam = 1.0}), 1e-8);
    }
    for (const auto& [fit, tolerance] : fits) {
      const Eigen::MatrixXd slopes = fit(sample, {}).derivative(0.99 * sample.x);
      EXPECT_BELOW((slopes.array() - 3).abs().maxCoeff(), tolerance);
    }
  }
}

TEST(a_shared_design_changes_no_result) {
  constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
  for (const Index predictors : {1, 2}) {
    Sample alone = make_sample(Spacing::tied, 300 / predictors, predictors);
    Sample shared = alone;
    for (const bool x_gaps : {false, true}) {
      if (x_gaps) alone.x(11, 0) = kMissing;
      shared.design = Design(alone.x);
      for (const Fit& fit : predictors == 1 ? one_predictor() : any_predictors()) {
        // Twice without gaps, since the second fit stores the windows.
        for (const Index gap : {-1, -1, 0, 17}) {
          Sample other = alone;
          if (gap >= 0) other.y[gap] = other.y[gap + 40] = kMissing;
          shared.y = other.y;
          const Eigen::MatrixXd at = alone.x.bottomRows(100);
          EXPECT_EQUAL(fit(shared, {}).predict(at), fit(other, {}).predict(at));
        }
      }
    }
  }
}

TEST(working_weights_multiply_the_sample_weights) {
  Sample apart = make_sample(Spacing::uniform, 300);
  Sample together = apart;
  apart.weights = {.sample = 1 + apart.x.array(), .working = apart.y.cwiseAbs()};
  together.weights.sample = apart.weights.sample.cwiseProduct(apart.weights.working);
  for (const Fit& fit : one_predictor())
    EXPECT_EQUAL(results(fit(apart, {}), apart, {}), results(fit(together, {}), together, {}));
}

TEST(a_silent_row_moves_no_fit) {
  for (const Index predictors : {1, 2}) {
    Sample sample = make_sample(Spacing::uniform, 300, predictors);
    sample.weights.working = (sample.x.col(0).array() * 7).sin().max(0.0).ceil();
    Sample spoiled = sample;
    spoiled.y += 5 * (1 - sample.weights.working.array()).matrix();
    std::vector<Fit> fits{
        fitting<Loess>(LoessOptions{.span = 0.5}),
        fitting<KernelRegression>(KernelOptions{.bandwidth = 0.5, .degree = 1}),
        fitting<KNNRegression>(KNNOptions{.k = 60.0}),
        fitting<RBFNetwork>(RBFOptions{.n_centers = 9, .spread = 1.0, .ridge = 0.1}),
        fitting<ExactRBFNetwork>(ExactRBFOptions{.spread = 1.0, .ridge = 0.1})};
    if (predictors == 1) {
      fits.push_back(fitting<SmoothingSpline>(SmoothingSplineOptions{.lam = {0.1, 1.0}}));
      fits.push_back(fitting<PenalizedSpline>(PenalizedSplineOptions{.lam = {0.1, 1.0}}));
    }
    for (const Fit& fit : fits) {
      const Model model = fit(sample, {});
      const Model other = fit(spoiled, {});
      EXPECT_BELOW(largest_gap(model.predict(sample.x), other.predict(sample.x)), 1e-8);
      EXPECT_BELOW(std::abs(model.noise().sigma - other.noise().sigma), 1e-8);
      EXPECT_BELOW(model.noise().dof, sample.weights.working.sum());
    }
  }
}

TEST(a_silent_row_keeps_its_place_in_the_windows) {
  const Eigen::VectorXd x{{0, 1, 2, 3, 4, 5}};
  const Eigen::VectorXd y{{0, 10, 99, 40, 80, 160}};
  const Eigen::VectorXd weights{{1, 1, 0, 1, 1, 1}};
  const Eigen::VectorXd at{{1.9}};
  const auto means = [&](const Weights& how) {
    const LoessOptions flat{.degree = 0, .kernel = Kernel::uniform, .neighbors = 4};
    return Eigen::Vector2d(KNNRegression::fit(x, y, {.k = 3.0}, how).predict(at)[0],
                           Loess::fit(x, y, flat, how).predict(at)[0]);
  };
  EXPECT_BELOW(largest_gap(means({.working = weights}), Eigen::Vector2d(25, 25)), 1e-12);
  EXPECT_BELOW(largest_gap(means({.sample = weights}), Eigen::Vector2d::Constant(50.0 / 3)), 1e-12);
  EXPECT_REFUSAL("working weights must be positive", means({.working = 0 * weights}));
}

TEST(a_model_serves_several_threads_at_once) {
  const Sample sample = make_sample(Spacing::uniform, 500);
  for (const Fit& fit : one_predictor()) {
    const Model model = fit(sample, {});
    Eigen::MatrixXd theirs;
    std::thread other([&] { theirs = results(model, sample, {}); });
    const Eigen::MatrixXd ours = results(model, sample, {});
    other.join();
    EXPECT_EQUAL(ours, theirs);
  }
}

TEST(tiny_samples_and_gaps_give_finite_fits) {
  for (const Index rows : {3, 4, 7, 66}) {
    Sample sample = make_sample(Spacing::tied, rows);
    sample.y[1] = std::numeric_limits<double>::quiet_NaN();
    for (const Fit& fit :
         {fitting<Loess>(LoessOptions{.span = automatic, .degree = 3}),
          fitting<KernelRegression>(KernelOptions{.degree = 3}),
          fitting<KNNRegression>(KNNOptions{}), fitting<SmoothingSpline>(SmoothingSplineOptions{}),
          fitting<PenalizedSpline>(PenalizedSplineOptions{}), fitting<RBFNetwork>(RBFOptions{}),
          fitting<ExactRBFNetwork>(ExactRBFOptions{})}) {
      const Model model = fit(sample, {});
      EXPECT_EQUAL(model.rows_left_out(), 1);
      EXPECT(model.diagnostics().fitted.allFinite());
    }
  }
}

TEST(every_model_checks_its_arguments) {
  Sample sample = make_sample(Spacing::uniform, 300);
  for (const Fit& fit : one_predictor()) {
    EXPECT_REFUSAL("X must have 1 column(s)", fit(sample, {}).predict(Eigen::MatrixXd::Zero(2, 2)));
  }
  EXPECT_REFUSAL("bandwidth must be",
                 KernelRegression::fit(sample.x, sample.y, {.bandwidth = 0.0}));
  EXPECT_REFUSAL("k must be", KNNRegression::fit(sample.x, sample.y, {.k = 2.5}));
  EXPECT_REFUSAL("lam must be", SmoothingSpline::fit(sample.x, sample.y, {.lam = -1.0}));
  EXPECT_REFUSAL("n_basis must be", PenalizedSpline::fit(sample.x, sample.y, {.n_basis = 2}));
  EXPECT_REFUSAL("n_centers must be", RBFNetwork::fit(sample.x, sample.y, {.n_centers = 0}));
  sample.y[7] = std::numeric_limits<double>::infinity();
  for (const Fit& fit : one_predictor()) EXPECT_REFUSAL("got inf in row 7", fit(sample, {}));
}

TEST(a_long_call_reports_progress_and_stops_on_request) {
  const Sample sample = make_sample(Spacing::uniform, 5000);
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
  EXPECT(stopped);
  EXPECT_BELOW(progress, 1);
}
