#pragma once

#include <sstream>
#include <string>
#include <string_view>

#include "planish/errors.hpp"

namespace planish::detail {

class Workers;

/// Squares and weighted sums of values up to here stay far from overflow.
inline constexpr double kLargestValue = 1e100;
inline constexpr double kSmallestWeight = 1e-100;

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  out.precision(12);
  (out << ... << parts);
  return out.str();
}

template <class Error = InvalidArgument, class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw Error(text(parts...));
}

/// Throws "name must be rule; got value" unless `holds`.
template <class Value, class... Rule>
void require(bool holds, std::string_view name, const Value& value, const Rule&... rule) {
  if (!holds) fail(name, " must be ", rule..., "; got ", value);
}

/// The same, as `TooFewRows` if the value fails only because `rows_are_few`.
template <class Value, class... Rule>
void require_of_rows(bool holds, bool rows_are_few, std::string_view name, const Value& value,
                     const Rule&... rule) {
  if (!holds && rows_are_few) fail<TooFewRows>(name, " must be ", rule..., "; got ", value);
  require(holds, name, value, rule...);
}

inline void require_between(std::string_view name, Index value, Index low, Index high) {
  require(low <= value && value <= high, name, value, "from ", low, " to ", high);
}

/// Refuses infinite and huge values. Returns whether any value is missing.
bool check_values(std::string_view name, const MatrixView& values);
/// The same, on all threads.
bool check_values(std::string_view name, const MatrixView& values, Workers& workers);

/// Refuses a wrong length and weights that are negative, missing or out of range.
/// Returns whether any is zero.
bool check_weights(std::string_view name, const Eigen::VectorXd& weights, Index rows);

}  // namespace planish::detail
