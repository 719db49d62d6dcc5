#pragma once

namespace planish::detail {

/// The t for which Student's distribution has the chance `level` between -t and t.
double student_t_critical_value(double level, double dof);

}  // namespace planish::detail
