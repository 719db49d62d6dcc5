#pragma once

#include "neighbors/row_order.hpp"

namespace planish::detail {

/// One predictor in ascending order.
class SortedAxis : public RowOrder {
 public:
  SortedAxis(const double* x, Index size, Workers& workers);
  /// Some `size` rows of `whole`, in its order and so without a sort. `new_places` has each of its
  /// input rows' position among those, or -1.
  SortedAxis(const SortedAxis& whole, const Index* new_places, Index size, Workers& workers);

  [[nodiscard]] const double* row_x() const { return row_x_.data(); }
  [[nodiscard]] const double* site_x() const { return has_ties() ? site_x_.data() : row_x(); }
  [[nodiscard]] double range() const { return row_x_[rows() - 1] - row_x_[0]; }
  [[nodiscard]] double largest() const { return std::max(-row_x_[0], row_x_[rows() - 1]); }
  /// The median distance between neighbouring sites, from a sample; 1 if there is only one site.
  [[nodiscard]] double typical_gap() const;
  /// Whether there are no ties, and every x is within rounding of an even grid.
  [[nodiscard]] bool is_even_grid(Workers& workers) const;

 private:
  void group_ties(Buffer<Index> input_rows, Workers& workers);

  Buffer<double> row_x_;
  Buffer<double> site_x_;
};

}  // namespace planish::detail
