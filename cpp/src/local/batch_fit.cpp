#include "local/batch_fit.hpp"

#include "local/block_fit.hpp"
#include "local/direct_fit.hpp"

namespace planish::detail {
namespace {

template <int Degree>
void fit_all(const BatchProblem& problem, const WindowBatch& batch, LocalFits& fits) {
  for (Index j = 0; j < batch.size;) {
    const bool small = batch.hi[j] - batch.lo[j] <= kMostDirectSites;
    j = small ? fit_directly<Degree>(problem, batch, j, fits)
              : fit_block<Degree>(problem, batch, j, fits);
  }
}

}  // namespace

void fit_batch(const BatchProblem& problem, const WindowBatch& batch, LocalFits& fits) {
  constexpr std::array kByDegree{fit_all<0>, fit_all<1>, fit_all<2>, fit_all<3>};
  kByDegree[problem.degree](problem, batch, fits);
}

}  // namespace planish::detail
