#include "neighbors/sorted_axis.hpp"

#include "support/median.hpp"
#include "support/sort.hpp"

namespace planish::detail {

SortedAxis::SortedAxis(const double* x, Index size, Workers& workers) {
  Sorted sorted = sort_values(x, size, workers);
  row_x_ = std::move(sorted.values);
  group_ties(std::move(sorted.order), workers);
}

SortedAxis::SortedAxis(const SortedAxis& whole, const Index* new_places, Index size,
                       Workers& workers)
    : row_x_(size) {
  Buffer<Index> input_rows(size);
  for (Index row = 0, kept = 0; kept < size; ++row) {
    if (row % kRowGrain == 0) workers.checkpoint();
    // A row that is dropped is overwritten by the next.
    row_x_[kept] = whole.row_x_[row];
    input_rows[kept] = new_places[whole.input_row(row)];
    kept += static_cast<Index>(input_rows[kept] >= 0);
  }
  group_ties(std::move(input_rows), workers);
}

void SortedAxis::group_ties(Buffer<Index> input_rows, Workers& workers) {
  const auto repeats = [values = row_x()](Index row) { return values[row] == values[row - 1]; };
  set_order(std::move(input_rows), repeats, workers);
  if (!has_ties()) return;
  site_x_ = Buffer<double>(sites());
  for (Index site = 0; site < sites(); ++site) site_x_[site] = row_x_[first_row(site)];
}

double SortedAxis::typical_gap() const { return typical_step(site_x(), sites()).value_or(1); }

}  // namespace planish::detail
