#pragma once

#include "additive/reweighted_fit.hpp"

namespace planish::detail {

/// Moves a fit to the softened check loss to the minimum of the true one, at the same lams.
void sharpen_quantile(const AdditiveProblem& problem, ReweightedFit& fit, Workers& workers);

}  // namespace planish::detail
