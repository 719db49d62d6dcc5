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

  [[nodiscard]] const RowOrder& order() const { return *axis_; }

 private:
  std::optional<SortedAxis> own_;
  const SortedAxis* axis_;
};

}  // namespace planish::detail
