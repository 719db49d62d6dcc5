#pragma once

#include <functional>

#include "neighbors/sorted_axis.hpp"
#include "penalized/bspline_basis.hpp"
#include "support/rows.hpp"

namespace planish::detail {

/// Gives the order of the rows' x. It is asked for only where ties need pooling.
using AxisSource = std::function<std::shared_ptr<const SortedAxis>(Workers&)>;

/// The units in which a response is reduced, which keep its numbers near one.
struct ResponseScale {
  double weight_scale;  ///< The factor on the weights
  double y_origin;      ///< What is taken off y
};

/// The least-squares problem of the rows in a basis, reduced to one equation a coefficient in one
/// unsorted pass. `width` is that of the result's band.
BandedQR reduce_rows(const BSplineBasis& basis, const Rows& rows, const AxisSource& axis,
                     const ResponseScale& scale, int width, Workers& workers);

}  // namespace planish::detail
