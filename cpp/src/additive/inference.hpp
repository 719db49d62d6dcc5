#pragma once

#include "additive/additive_noise.hpp"
#include "additive/fitted_model.hpp"

// What a fit says besides its coefficients. With V the inverse of the penalised normal equations
// and M the covariance of the scores under the noise that was found, the coefficients' covariance
// is
//
//     V (M + dispersion * S) V.
//
// The second part allows for bias. Where the family's own variance holds, the whole is the Bayesian
// dispersion * V of mgcv.

namespace planish::detail {

/// Sets all but the null deviance.
AdditiveFit infer(const AdditiveProblem& problem, const ReweightedFit& fit,
                  const std::optional<AdditiveNoise>& noise, Errors errors, Workers& workers);

}  // namespace planish::detail
