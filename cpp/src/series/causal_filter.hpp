#pragma once

#include <span>

#include "local/local_spec.hpp"
#include "local/window_size.hpp"

namespace planish::detail {

/// Usable rows in ascending order of x.
struct SortedRows {
  std::span<const double> x;
  const double* y;
  const double* weights;  ///< Null if all are one

  [[nodiscard]] Index size() const { return std::ssize(x); }
};

/// A fit that only looks back, with what it must remember of the rows so far.
class CausalFilter {
 public:
  CausalFilter() = default;
  CausalFilter(const CausalFilter&) = delete;
  CausalFilter& operator=(const CausalFilter&) = delete;
  virtual ~CausalFilter() = default;

  /// Takes in rows, and gives the fit at each ascending query to all rows up to it; NaN before the
  /// first. Neither may be left of an earlier row. If it throws, it has taken in nothing.
  virtual void advance(const SortedRows& rows, std::span<const double> queries, double* out,
                       Workers& workers) = 0;

  [[nodiscard]] virtual std::vector<double> state() const = 0;
  /// Throws if the numbers cannot be a state of this kind of filter.
  virtual void resume(std::span<const double> state) = 0;
};

/// LOESS, and kernels other than the spline kernel.
std::unique_ptr<CausalFilter> causal_window(const LocalSpec& spec, const WindowSize& size);
std::unique_ptr<CausalFilter> causal_spline(double lam);
std::unique_ptr<CausalFilter> causal_spline_kernel(double bandwidth);

}  // namespace planish::detail
