#pragma once

#include "local/problem.hpp"

namespace planish::detail {

/// Fits every query of a batch whose windows are set: directly if they are small, else in blocks.
void fit_batch(const BatchProblem& problem, const WindowBatch& batch, LocalFits& fits);

}  // namespace planish::detail
