#pragma once

#include "additive/fitted_model.hpp"

namespace planish::detail {

/// The rows must all be usable.
AdditiveFit fit_additive(std::vector<Term> terms, const Observations& rows,
                         const AdditiveOptions& options, Workers& workers);

}  // namespace planish::detail
