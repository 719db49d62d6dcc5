#pragma once

#include <algorithm>
#include <cmath>

#include "support/distributions.hpp"

namespace planish::detail {

/// The multiple of the standard error that holds a whole curve or surface with the chance `level`.
///
/// By the volume of tubes (Sun and Loader 1994), a smooth error passes c about as often as one of
/// 1 + c * length independent points would. Along each predictor that length is at most about the
/// degrees of freedom.
inline double simultaneous_critical_value(double level, double dof, double df, double predictors,
                                          int derivative) {
  constexpr double kMostPoints = 1e9;
  constexpr int kRounds = 4;  // Each gains a digit.
  const double length = (1 + derivative) * std::max(std::pow(df, 1 / predictors) - 1, 0.0);
  double normal = 2;
  double pointwise = level;
  for (int round = 0; round < kRounds; ++round) {
    const double points = std::min(std::pow(1 + normal * length, predictors), kMostPoints);
    pointwise = std::min(std::pow(level, 1 / points), std::nextafter(1.0, 0.0));
    normal = student_t_critical_value(pointwise, HUGE_VAL);
  }
  // That sum overcounts where the variance has few degrees of freedom, since all points share its
  // error. This bound is within a few percent of the exact value there.
  const double widening =
      student_t_critical_value(level, dof) / student_t_critical_value(level, HUGE_VAL);
  return std::min(student_t_critical_value(pointwise, dof), normal * widening * widening);
}

}  // namespace planish::detail
