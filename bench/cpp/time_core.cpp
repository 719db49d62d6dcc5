// time_core METHOD ROWS: reads x and then y as raw doubles, and prints the best seconds of a fit
// and a prediction at every row.

#include <chrono>
#include <iostream>
#include <planish/planish.hpp>
#include <string>

namespace {

planish::Model fit(const std::string& method, const Eigen::VectorXd& x, const Eigen::VectorXd& y) {
  if (method == "loess") return planish::Loess::fit(x, y);
  if (method == "kernel-gaussian") return planish::KernelRegression::fit(x, y);
  if (method == "knn-uniform") return planish::KNNRegression::fit(x, y);
  if (method == "smoothing-spline") return planish::SmoothingSpline::fit(x, y);
  if (method == "penalized-spline") return planish::PenalizedSpline::fit(x, y);
  if (method == "rbf-gradient")
    return planish::RBFNetwork::fit(x, y, {.solver = planish::Solver::gradient});
  return planish::ExactRBFNetwork::fit(x, y);
}

}  // namespace

int main(int argc, char** argv) {
  using Clock = std::chrono::steady_clock;
  if (argc != 3) return 2;
  Eigen::VectorXd x(std::stol(argv[2]));
  Eigen::VectorXd y(x.size());
  for (Eigen::VectorXd* values : {&x, &y})
    std::cin.read(reinterpret_cast<char*>(values->data()), x.size() * sizeof(double));
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (const auto end = Clock::now() + std::chrono::milliseconds(300); Clock::now() < end;) {
    const auto start = Clock::now();
    if (!fit(argv[1], x, y).predict(x).allFinite()) return 1;
    best = std::min<std::chrono::duration<double>>(best, Clock::now() - start);
  }
  std::cout << best.count() << '\n';
}
