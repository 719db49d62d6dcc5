#pragma once

#include "support/workers.hpp"

namespace planish::detail {

/// Rows renumbered so that those with equal x are together. A site is a distinct x.
class RowOrder {
 public:
  [[nodiscard]] Index rows() const { return input_row_.size(); }
  [[nodiscard]] Index sites() const { return has_ties() ? first_row_.size() - 1 : rows(); }
  [[nodiscard]] bool has_ties() const { return !first_row_.empty(); }
  /// Also valid one past the last site.
  [[nodiscard]] Index first_row(Index site) const { return has_ties() ? first_row_[site] : site; }
  [[nodiscard]] Index rows_in(Index begin, Index end) const {
    return first_row(end) - first_row(begin);
  }
  [[nodiscard]] Index site_of(Index row) const {
    if (!has_ties()) return row;
    const Index* first = first_row_.data();
    return std::upper_bound(first, first + sites(), row) - first - 1;
  }
  /// The position of a row in the input.
  [[nodiscard]] Index input_row(Index row) const { return input_row_[row]; }

  /// Brings values from input order into this one. Null gives an empty buffer.
  [[nodiscard]] Buffer<double> gather(const double* values, Workers& workers) const {
    if (!values) return {};
    Buffer<double> gathered(rows());
    workers.for_ranges(rows(), kRowGrain, 2, [&](Index begin, Index end) {
      const Index* from = input_row_.data();
      double* to = gathered.data();
      for (Index row = begin; row < end; ++row) to[row] = values[from[row]];
    });
    return gathered;
  }

  /// Writes results for the sites from `begin` to `end` at their rows' places in the input.
  void scatter(Index begin, Index end, const double* results, double* out) const {
    for_rows(begin, end,
             [&](Index site, Index row) { out[input_row(row)] = results[site - begin]; });
  }

  /// Calls visit(site, row) for each row of the sites from `begin` to `end`.
  template <class Visit>
  void for_rows(Index begin, Index end, const Visit& visit) const {
    if (!has_ties()) {
      for (Index site = begin; site < end; ++site) visit(site, site);
      return;
    }
    for (Index site = begin; site < end; ++site) {
      for (Index row = first_row_[site]; row < first_row_[site + 1]; ++row) visit(site, row);
    }
  }

 protected:
  /// `repeats(row)` tells whether a row has the x of the one before it.
  template <class Repeats>
  void set_order(Buffer<Index> input_rows, const Repeats repeats, Workers& workers) {
    input_row_ = std::move(input_rows);
    const Index ties =
        workers.sum_ranges(rows() - 1, kRowGrain, 1, Index{0}, [&](Index i, Index end) {
          Index count = 0;
          for (; i < end; ++i) count += static_cast<Index>(repeats(i + 1));
          return count;
        });
    if (ties == 0) return;
    first_row_ = Buffer<Index>(rows() - ties + 1);
    first_row_[0] = 0;
    Index site = 0;
    for (Index row = 1; row < rows(); ++row) {
      first_row_[site + 1] = row;
      site += static_cast<Index>(!repeats(row));
    }
    first_row_[site + 1] = rows();
  }

 private:
  Buffer<Index> input_row_;
  Buffer<Index> first_row_;
};

}  // namespace planish::detail
