#include "local/window_size.hpp"

#include "support/extent.hpp"
#include "support/median.hpp"

namespace planish::detail {

double gaussian_cutoff(const Sites& sites, int degree, Workers& workers) {
  const Extent weight = Extent::of(sites.weight, sites.size, workers);
  // exp(-28) is 7e-13. A barely supported term magnifies a row's effect 1e10 times, and each degree
  // weighs far rows by two more powers of their distance.
  double cutoff = (degree == 0 ? 28 : 42 + 2 * degree) + std::log(weight.high / weight.low);
  if (const auto step = typical_step(sites.y, sites.size)) {
    cutoff += std::log(Extent::of(sites.y, sites.size, workers).range()) - std::log(*step);
  } else {
    cutoff += 30;  // Nearly all of y is one value, which gives no scale for what is small.
  }
  return std::min(cutoff, kLargestCutoff);
}

}  // namespace planish::detail
