#pragma once

#include "planish/rbf.hpp"
#include "rbf/spread_search.hpp"

namespace planish::detail {

struct ChosenCentres {
  Eigen::MatrixXd centres;  ///< Scaled, one a row
  SpreadAndRidge tuning;
};

/// Places the centres, and chooses whichever of their number, the spread and the ridge is open.
ChosenCentres choose_centres(const NetworkResponse& data, const RBFOptions& options,
                             const Rows& rows, Workers& workers);

}  // namespace planish::detail
