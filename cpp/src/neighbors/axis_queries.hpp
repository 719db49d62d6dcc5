#pragma once

#include <optional>

#include "neighbors/sorted_axis.hpp"
#include "support/smoother.hpp"

namespace planish::detail {

/// Queries on one predictor as distinct ascending points, and the way back to their input order.
class AxisQueries {
 public:
  AxisQueries(const Queries& queries, const SortedAxis& data, Workers& workers) : axis_(&data) {
    if (!queries.are_rows) axis_ = &own_.emplace(queries.x.data(), queries.x.rows(), workers);
  }
  AxisQueries(const AxisQueries&) = delete;
  AxisQueries& operator=(const AxisQueries&) = delete;

  [[nodiscard]] Index size() const { return axis_->sites(); }
  [[nodiscard]] const double* x() const { return axis_->site_x(); }

  /// Writes the results for the points from `begin` to `end` where the caller expects them.
  void scatter(Index begin, Index end, const double* results, double* out) const {
    axis_->for_rows(begin, end, [&](Index site, Index row) {
      out[axis_->origin(row)] = results[site - begin];
    });
  }

 private:
  std::optional<SortedAxis> own_;
  const SortedAxis* axis_;
};

}  // namespace planish::detail
