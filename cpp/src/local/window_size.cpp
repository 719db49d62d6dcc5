#include "local/window_size.hpp"

#include "support/median.hpp"

namespace planish::detail {

double gaussian_cutoff(const Sites& sites, int degree) {
  const Eigen::Map<const Eigen::ArrayXd> weight(sites.weight, sites.size);
  const Eigen::Map<const Eigen::ArrayXd> y(sites.y, sites.size);
  // exp(-28) is 7e-13. A barely supported term magnifies a row's effect 1e10 times, and each degree
  // weighs far rows by two more powers of their distance.
  double cutoff =
      (degree == 0 ? 28 : 42 + 2 * degree) + std::log(weight.maxCoeff() / weight.minCoeff());
  if (const auto step = typical_step(sites.y, sites.size)) {
    cutoff += std::log(y.maxCoeff() - y.minCoeff()) - std::log(*step);
  } else {
    cutoff += 30;  // Nearly all of y is one value, which gives no scale for what is small.
  }
  return std::min(cutoff, kLargestCutoff);
}

}  // namespace planish::detail
