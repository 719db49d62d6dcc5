#pragma once

#include "neighbors/row_order.hpp"
#include "noise/correlation.hpp"
#include "support/rows.hpp"

namespace planish::detail {

/// What the automatic criterion has to know of the rows before it scores any fit.
struct DataTraits {
  /// How many times a typical row was entered. Copies would otherwise vouch for each other.
  double copies = 1;
  /// Whether y is a function of one predictor with next to no noise, so a fit may interpolate it.
  bool noiseless = false;
  /// Whether x is one evenly spaced predictor without ties, which has no row that could rule a
  /// score
  bool is_grid = false;
  SerialTraits serial{};  ///< Left empty by `examine`
};

/// Looks at a bounded sample of the sites. With one predictor, `order` must ascend.
DataTraits examine(const RowOrder& order, const Rows& rows);

}  // namespace planish::detail
