#pragma once

#include <memory>

#include "planish/execution.hpp"
#include "planish/types.hpp"

namespace planish {

namespace detail {
class SharedDesign;
}  // namespace detail

/// The predictors of a fit, and the work on them that no y and no weight changes: their order and
/// ties, windows, scaling, trees and centres.
///
/// Every `fit` takes one, and a plain matrix or vector converts to it. Make one yourself to fit
/// many y, or one y under many weights: the first model that needs a piece of that work does it,
/// and later ones reuse it. A design is cheap to copy, and can be used from several threads at
/// once.
class PLANISH_API Design {
 public:
  /// Copies `x`, which has a column a predictor and NaN for a missing value.
  Design(const MatrixView& x, const Execution& execution);
  template <class Derived>
  Design(const Eigen::DenseBase<Derived>& x) : Design(MatrixView(x), Execution{}) {}

  [[nodiscard]] Eigen::Map<const Eigen::MatrixXd> x() const;

 private:
  friend class detail::SharedDesign;
  std::shared_ptr<const detail::SharedDesign> shared_;
};

}  // namespace planish
