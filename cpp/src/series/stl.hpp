#pragma once

#include "planish/stl.hpp"
#include "support/workers.hpp"

// STL alternates between the season and the trend:
//
//     y - trend --smooth each position over the cycles--> cycle --take off its low-pass--> season
//     y - season --smooth--> trend
//
// Several seasons are found in turn, each from y less the others, and the turn is made twice.

namespace planish::detail {

/// Fills one column of each part, for a series that has at least two values.
void decompose(const Eigen::ArrayXd& y, const StlOptions& options, Index series,
               Decomposition& parts, Workers& workers);

}  // namespace planish::detail
