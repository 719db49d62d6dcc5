// time_core METHOD ROWS: reads x and then y as raw doubles, and prints the best seconds of a fit
// and a prediction at every row.

#include <chrono>
#include <iostream>
#include <planish/planish.hpp>
#include <string>

namespace {

using namespace planish;

Model fit(const std::string& method, const Eigen::VectorXd& x, const Eigen::VectorXd& y) {
  if (method == "loess") return Loess::fit(x, y);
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

}  // namespace

int main(int argc, char** argv) try {
  using Clock = std::chrono::steady_clock;
  if (argc != 3) return 2;
  Eigen::VectorXd x(std::stol(argv[2]));
  Eigen::VectorXd y(x.size());
  for (Eigen::VectorXd* values : {&x, &y})
    std::cin.read(reinterpret_cast<char*>(values->data()), x.size() * sizeof(double));
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (const auto end = Clock::now() + std::chrono::milliseconds(800); Clock::now() < end;) {
    const auto start = Clock::now();
    if (!fit(argv[1], x, y).predict(x).allFinite()) return 1;
    best = std::min<std::chrono::duration<double>>(best, Clock::now() - start);
  }
  std::cout << best.count() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
