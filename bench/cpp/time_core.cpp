// time_core JOB ROWS: reads x and then y as raw doubles, and prints the best seconds of a job that
// ends in a value at every row. The jobs are the default methods, and those of `operations.py`.

#include <chrono>
#include <iostream>
#include <planish/planish.hpp>
#include <string>

namespace {

using namespace planish;

Model fit(const std::string& method, const Eigen::VectorXd& x, const Eigen::VectorXd& y) {
  if (method == "loess") return Loess::fit(x, y, {.span = automatic});
  if (method == "kernel-gaussian") return KernelRegression::fit(x, y);
  if (method == "kernel-epanechnikov")
    return KernelRegression::fit(x, y, {.kernel = Kernel::epanechnikov});
  if (method == "spline-kernel") return KernelRegression::fit(x, y, {.kernel = Kernel::spline});
  if (method == "knn-uniform") return KNNRegression::fit(x, y);
  if (method == "knn-linear") return KNNRegression::fit(x, y, {.weights = RankWeights::linear});
  if (method == "knn-quadratic")
    return KNNRegression::fit(x, y, {.weights = RankWeights::quadratic});
  if (method == "smoothing-spline") return SmoothingSpline::fit(x, y);
  if (method == "penalized-spline") return PenalizedSpline::fit(x, y);
  if (method == "rbf-gradient") return RBFNetwork::fit(x, y, {.solver = Solver::gradient});
  if (method == "rbf-exact") return ExactRBFNetwork::fit(x, y);
  throw InvalidArgument("no such method: " + method);
}

Eigen::VectorXd run(const std::string& job, const Eigen::VectorXd& x, const Eigen::VectorXd& y) {
  const auto additive = [&](const AdditiveOptions& options) {
    return AdditiveModel::fit(x, y, options).predict(x);
  };
  const auto causal = [&](const Method& method) -> Eigen::VectorXd {
    return smooth(x, y, method, {.causal = true}).fitted;
  };
  const Term spline{.kind = TermKind::smooth, .shrink = false};
  if (job == "additive") return additive({});
  if (job == "counts") return additive({.terms = {spline}, .family = Family::poisson});
  if (job == "quantile") return additive({.terms = {spline}, .quantile = 0.9});
  if (job == "increasing" || job == "periodic") {
    Term term = spline;
    if (job == "periodic") term.period = 6.25;
    term.shape.slope = term.period ? 0 : 1;
    return additive({.terms = {term}, .time = 0});
  }
  if (job == "loess-band") return Loess::fit(x, y, {.span = 0.3}).interval(x).upper;
  if (job == "spline-band") return SmoothingSpline::fit(x, y).interval(x).upper;
  if (job == "groups") {
    const auto rows = static_cast<int>(x.size());
    const Eigen::VectorXi groups = Eigen::ArrayXi::LinSpaced(rows, 0, rows - 1) / 100;
    return smooth(x, y, LoessOptions{.span = 0.5}, {.groups = groups}).fitted;
  }
  if (job == "causal-loess") return causal(LoessOptions{.neighbors = 50});
  if (job == "causal-robust") return causal(LoessOptions{.robust_iterations = 2, .neighbors = 50});
  if (job == "causal-spline") return causal(SmoothingSplineOptions{.lam = 1.0});
  if (job.starts_with("stl")) return stl(y, {.seasons = {{.period = 12}}}).trend;
  return fit(job, x, y).predict(x);
}

}  // namespace

int main(int argc, char** argv) try {
  using Clock = std::chrono::steady_clock;
  if (argc != 3) return 2;
  Eigen::VectorXd x(std::stol(argv[2]));
  Eigen::VectorXd y(x.size());
  for (Eigen::VectorXd* values : {&x, &y})
    std::cin.read(reinterpret_cast<char*>(values->data()), x.size() * sizeof(double));
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (const auto end = Clock::now() + std::chrono::milliseconds(500); Clock::now() < end;) {
    const auto start = Clock::now();
    if (!run(argv[1], x, y).allFinite()) return 1;
    best = std::min<std::chrono::duration<double>>(best, Clock::now() - start);
  }
  std::cout << best.count() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
