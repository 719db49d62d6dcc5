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

bool SortedAxis::is_even_grid(Workers& workers) const {
  constexpr double kShareOfStep = 1e-9;
  if (has_ties() || rows() < 3) return false;
  const double step = range() / static_cast<double>(rows() - 1);
  const auto strays = [&](Index begin, Index end) -> Index {
    const auto grid = Eigen::ArrayXd::LinSpaced(end - begin, static_cast<double>(begin),
                                                static_cast<double>(end - 1)) *
                      step;
    return (Eigen::ArrayXd::Map(row_x() + begin, end - begin) - row_x_[0] - grid).abs().maxCoeff() >
                   kShareOfStep * step
               ? 1
               : 0;
  };
  return strays(0, 3) == 0 && workers.sum_ranges(rows(), kRowGrain, 0.5, Index{0}, strays) == 0;
}

}  // namespace planish::detail
