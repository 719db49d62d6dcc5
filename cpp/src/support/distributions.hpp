#pragma once

namespace planish::detail {

/// The t for which Student's distribution has the chance `level` between -t and t.
double student_t_critical_value(double level, double dof);

/// The chance that Fisher's F is above this value.
double f_upper_tail(double value, double numerator_dof, double denominator_dof);

}  // namespace planish::detail
