#pragma once

#include "penalized/bspline_basis.hpp"
#include "planish/spline.hpp"
#include "spline/lam_choice.hpp"

namespace planish::detail {

/// The number of even B-splines that a search starts from, and that a given lam refers to.
inline constexpr Index kUsualBasisSize = 40;

struct ChosenBasis {
  BSplineBasis basis;
  ChosenSpline spline;
};

/// Doubles the basis, each time at its best lam, for as long as that could help.
ChosenBasis choose_basis(const PenalizedSplineOptions& options,
                         const std::shared_ptr<const SortedAxis>& axis, const Rows& rows,
                         const Scoring& scoring, Workers& workers);

}  // namespace planish::detail
