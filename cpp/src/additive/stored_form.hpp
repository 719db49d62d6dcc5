#pragma once

#include "additive/fitted_model.hpp"

namespace planish::detail {

AdditiveModel::Stored stored_form(const AdditiveFit& fit);
/// Throws if the arrays do not fit together.
AdditiveFit from_stored_form(const AdditiveModel::Stored& stored);

}  // namespace planish::detail
