#pragma once

#include <numeric>
#include <optional>

#include "neighbors/ranks.hpp"
#include "neighbors/sorted_axis.hpp"
#include "support/smoother.hpp"

namespace planish::detail {

/// Queries on one predictor as distinct ascending points, and the way back to their input order.
class AxisQueries {
 public:
  AxisQueries(const Queries& queries, const SortedAxis& data, Workers& workers)
      : data_(data), axis_(&data) {
    if (!queries.are_rows) axis_ = &own_.emplace(queries.x.data(), queries.x.rows(), workers);
  }
  AxisQueries(const AxisQueries&) = delete;
  AxisQueries& operator=(const AxisQueries&) = delete;

  [[nodiscard]] Index size() const { return axis_->sites(); }
  [[nodiscard]] const double* x() const { return axis_->site_x(); }

  [[nodiscard]] const RowOrder& order() const { return *axis_; }

  /// For the queries from `begin` to `end`, the first site of the data that is not left of each.
  void next_sites(Index begin, Index end, Index* next) const {
    if (!own_) return std::iota(next, next + (end - begin), begin);
    merge_ranks(data_.site_x(), data_.sites(), x() + begin, end - begin, next);
  }

 private:
  const SortedAxis& data_;
  std::optional<SortedAxis> own_;
  const SortedAxis* axis_;
};

}  // namespace planish::detail
