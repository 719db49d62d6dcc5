#include "neighbors/sorted_axis.hpp"

#include "support/median.hpp"
#include "support/sort.hpp"

namespace planish::detail {

SortedAxis::SortedAxis(const double* x, Index size, Workers& workers) {
  Sorted sorted = sort_values(x, size, workers);
  row_x_ = std::move(sorted.values);
  const auto repeats = [values = row_x()](Index row) { return values[row] == values[row - 1]; };
  set_order(std::move(sorted.order), repeats, workers);
  if (!has_ties()) return;
  site_x_ = Buffer<double>(sites());
  for (Index site = 0; site < sites(); ++site) site_x_[site] = row_x_[first_row(site)];
}

double SortedAxis::typical_gap() const { return typical_step(site_x(), sites()).value_or(1); }

}  // namespace planish::detail
