#pragma once

#include "planish/series.hpp"
#include "series/causal_filter.hpp"

namespace planish::detail {

/// Throws, with what to pass instead, if the method would look ahead.
std::unique_ptr<CausalFilter> causal_filter(const Method& method);

/// Checks rows in any order, takes in the usable ones, and gives the fit at the queries, which are
/// in any order too. A missing query gets NaN.
void advance_filter(CausalFilter& filter, const VectorView& x, const VectorView& y,
                    const Eigen::VectorXd& weights, const VectorView& queries, double* out,
                    Workers& workers);

}  // namespace planish::detail
