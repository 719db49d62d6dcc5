#pragma once

#include <deque>

#include "local/weighted_axis.hpp"

// STL's local lines. A series is read down the columns of a table that is `period` wide, so that
// each column is one position in the cycle, and each column is smoothed by itself:
//
//     . . . .   <- one more row at each end, where the season is extended
//     0 1 2 3
//     4 5 6 7        With a period of one, that is the whole series, as for the trend.
//     8 9 . .
//     . .
//
// A window is the nearest values that are not missing. One that is wider than its column reaches
// further by half of the excess, as in the original program.

namespace planish::detail {

class CycleSmoother {
 public:
  /// `known` tells which values are not missing; it is empty if none is. If `extends`, the result
  /// has a period more at each end.
  CycleSmoother(Index size, Index period, Index window, bool extends,
                const std::vector<char>& known);

  /// `weights` may be null. The result is NaN where a window has no weight.
  void smooth(const double* y, const double* weights, double* out, Workers& workers);

 private:
  struct Window {
    Index lo;
    Index hi;
    double h;
  };
  /// The fit at one row of some columns, from the rows from `first` on.
  struct RowShares {
    Index row;
    Index first;
    Eigen::ArrayXd shares;
  };
  /// Neighbouring columns of one length.
  struct ColumnGroup {
    Index first;
    Index width;
    std::vector<RowShares> ends;
  };
  /// All columns, one after another on one axis, for the local engine.
  struct Stacked {
    /// Whether it leaves the windows that have no gap, and are not at an end, to the convolution
    bool skips_full_windows = false;
    std::shared_ptr<const SortedAxis> axis{};
    std::vector<Index> sources{};         ///< Each site's place in the series
    std::deque<WindowBatch> batches{};    ///< So that growing moves none
    std::vector<Index> targets{};         ///< Each query's place in the result
    std::vector<Index> without_values{};  ///< The same for the columns that are all missing
  };

  [[nodiscard]] Index column_length(Index column) const {
    return ceil_div(size_ - column, period_);
  }
  /// The window of a query among ascending x, searched from `lo` on.
  [[nodiscard]] Window window_at(const double* x, Index count, double query, Index lo) const;
  void plan_shares();
  void stack_columns(bool skip_full_windows, Workers& workers);
  void apply_shares(const double* y, double* out, Workers& workers) const;
  void use_engine(const double* y, const double* weights, double* out, Workers& workers) const;

  Index size_;
  Index period_;
  Index window_;
  Index margin_;  ///< The extra rows at each end
  const std::vector<char>& known_;
  Eigen::ArrayXd inner_shares_;
  std::vector<ColumnGroup> groups_;
  Stacked stacked_;
};

}  // namespace planish::detail
