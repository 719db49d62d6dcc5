#pragma once

/// @file
/// Every model. Each has an options struct and a static `fit`. All but `AdditiveModel` have the
/// members of `planish::Model`.

#include "planish/additive.hpp"
#include "planish/kernel_regression.hpp"
#include "planish/knn_regression.hpp"
#include "planish/loess.hpp"
#include "planish/rbf.hpp"
#include "planish/series.hpp"
#include "planish/spline.hpp"
#include "planish/stl.hpp"
