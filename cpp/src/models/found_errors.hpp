#pragma once

#include "models/sample.hpp"
#include "uncertainty/error_model.hpp"

namespace planish::detail {

/// With fewer usable rows, nothing can be learnt of the noise.
inline constexpr Index kFewestRowsForErrors = 3;

/// The automatic errors of a model with this sample and smoother, which must outlive them.
std::unique_ptr<const AutomaticErrors> find_errors(const Sample& sample, const Smoother& smoother,
                                                   const Execution& execution);

}  // namespace planish::detail
