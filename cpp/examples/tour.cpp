// Fits every model to a noisy sine, and fails if one does not recover it.

#include <cstdio>
#include <planish/planish.hpp>
#include <random>

namespace {

bool report(const char* name, const planish::Model& model) {
  const Eigen::VectorXd at = Eigen::VectorXd::LinSpaced(101, 0.5, 9.5);
  const planish::Estimate estimate = model.estimate(at);
  const double error = (estimate.value.array() - at.array().sin()).abs().mean();
  std::printf("%-18s df %5.1f  sigma %.3f  mean error %.3f  mean standard error %.3f\n", name,
              model.df(), model.noise().sigma, error, estimate.standard_error.mean());
  return error < 0.1;
}

}  // namespace

int main() {
  constexpr int kRows = 400;
  std::mt19937 random(kRows);  // NOLINT(bugprone-random-generator-seed): the tour should repeat
  std::normal_distribution<double> noise(0, 0.3);
  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(kRows, 0, 10);
  const Eigen::VectorXd y =
      x.unaryExpr([&](double value) { return std::sin(value) + noise(random); });

  bool good = report("Loess", planish::Loess::fit(x, y, {.span = 0.3, .degree = 2}));
  good &= report("KernelRegression", planish::KernelRegression::fit(x, y, {.degree = 1}));
  good &= report("KNNRegression", planish::KNNRegression::fit(x, y, {.k = {5, 15, 30, 60}}));
  good &= report("SmoothingSpline", planish::SmoothingSpline::fit(x, y, {.df = 10}));
  good &= report("PenalizedSpline", planish::PenalizedSpline::fit(x, y));
  good &=
      report("RBFNetwork", planish::RBFNetwork::fit(x, y, {.solver = planish::Solver::gradient}));
  good &= report("ExactRBFNetwork", planish::ExactRBFNetwork::fit(x, y));
  good &= planish::lowess(x, y, {.span = 0.2}).allFinite();

  const auto spline = planish::SmoothingSpline::fit(x, y);
  const planish::Interval slope =
      spline.derivative_interval(x, 1, 0.95, planish::IntervalKind::simultaneous);
  good &= (slope.lower.array() < x.array().cos() && x.array().cos() < slope.upper.array()).all();
  std::printf("The noise's correlation is %g\n", spline.noise_structure().correlation);

  try {
    planish::Loess::fit(x, y, {.span = -1});
    return 1;
  } catch (const planish::InvalidArgument& error) {
    std::printf("A bad option is refused: %s\n", error.what());
  }
  return good ? 0 : 1;
}
