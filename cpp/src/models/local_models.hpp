#pragma once

#include "local/factory.hpp"
#include "local/space/supported_basis.hpp"
#include "models/option_checks.hpp"
#include "models/sample.hpp"
#include "planish/kernel_regression.hpp"

namespace planish::detail {

inline constexpr Index kMostTerms = 256;

inline void check_degree(int degree, Index predictors) {
  if (predictors == 1) return require_between("degree", degree, 0, 3);
  require(0 <= degree && degree <= 2, "degree", degree, "from 0 to 2 with several predictors");
  require(term_count(predictors, degree) <= kMostTerms, "degree",
          text(degree, ", which gives ", term_count(predictors, degree)),
          "low enough to give at most ", kMostTerms, " terms with ", predictors, " predictors");
}

inline void check_kernel_degree(const KernelOptions& options, Index predictors) {
  check_degree(options.degree, predictors);
  require(options.kernel != Kernel::spline || options.degree == 0, "degree", options.degree,
          "0 with the spline kernel");
}

inline void check_compact(Kernel kernel) {
  require(is_compact(kernel), "kernel", "one without an edge",
          "'tricube', 'epanechnikov', 'biweight', 'triangular' or 'uniform'");
}

inline void check_neighbors(Index neighbors, Index rows) {
  require_of_rows(neighbors >= 2 && neighbors <= rows, neighbors >= 2, "neighbors", neighbors,
                  "from 2 to the number of usable rows, ", rows);
}

/// The factory of the local smoothers of some rows, on the part of their design that it needs.
inline LocalFactory local_factory(const UsableRows& usable, const LocalSpec& spec, bool scale,
                                  Workers& workers) {
  const Rows rows = usable.rows();
  return rows.predictors() == 1
             ? LocalFactory::on_axis(usable.design().axis(workers), rows, spec, workers)
             : LocalFactory::in_space(usable.design().space(scale, workers), rows, spec, workers);
}

inline void check_robust_iterations(int iterations) {
  require_between("robust_iterations", iterations, 0, 1000);
}

}  // namespace planish::detail
