#pragma once

#include <cmath>
#include <limits>
#include <memory>

#include "support/sample.hpp"
#include "support/sort.hpp"

namespace planish::detail {

/// How far two distances near `distance` from `x` may differ and still count as a tie.
///
/// That is a few units in the last place of the coordinates. A shifted grid carries the rounding
/// of its `largest` coordinate even near zero, so that counts too, up to a negligible share.
template <class T>
T tie_tolerance(T x, T distance, T largest) {
  using std::abs, std::max, std::min;
  constexpr double kUlps = 2.5 * std::numeric_limits<double>::epsilon();
  return max(kUlps * (abs(x) + distance), min(kUlps * largest, 1e-9 * distance));
}

/// One predictor in ascending order. Rows are numbered in that order; a site is a distinct x.
class SortedAxis {
 public:
  SortedAxis(const double* x, Index size, Workers& workers);

  [[nodiscard]] Index rows() const { return sorted_.values.size(); }
  [[nodiscard]] Index sites() const { return has_ties() ? site_x_.size() : rows(); }
  [[nodiscard]] bool has_ties() const { return !first_row_.empty(); }
  [[nodiscard]] const double* row_x() const { return sorted_.values.data(); }
  [[nodiscard]] const double* site_x() const { return has_ties() ? site_x_.data() : row_x(); }
  /// Also valid one past the last site.
  [[nodiscard]] Index first_row(Index site) const { return has_ties() ? first_row_[site] : site; }
  /// The position of a row in the input.
  [[nodiscard]] Index origin(Index row) const { return sorted_.order[row]; }
  [[nodiscard]] double range() const { return row_x()[rows() - 1] - row_x()[0]; }
  [[nodiscard]] double largest() const { return std::max(-row_x()[0], row_x()[rows() - 1]); }

  /// Brings values from input order into this one. Null gives an empty buffer.
  [[nodiscard]] Buffer<double> gather(const double* values, Workers& workers) const;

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

 private:
  Sorted sorted_;
  Buffer<double> site_x_;
  Buffer<Index> first_row_;
};

/// The rows at each distinct x as one: their total weight and their weighted mean of y.
class Sites {
 public:
  /// `row_y` and the optional `row_weights` are in the axis's order and must outlive this.
  Sites(const SortedAxis& axis, const double* row_y, const double* row_weights, Workers& workers);

  Index size;
  const double* x;
  const double* weight;
  const double* y;

 private:
  Buffer<double> own_weight_;
  Buffer<double> own_y_;
};

/// A response and its weights in the order of an axis.
struct AxisData {
  AxisData(const Rows& rows, Workers& workers);
  /// For one of several series on a shared axis.
  AxisData(std::shared_ptr<const SortedAxis> shared_axis, const double* input_y,
           const double* input_weights, Workers& workers);

  /// Null if all are one.
  [[nodiscard]] const double* score_weights() const {
    return own_score_weights.empty() ? weights.data() : own_score_weights.data();
  }

  std::shared_ptr<const SortedAxis> axis;
  Buffer<double> y;
  Buffer<double> weights;  ///< Empty if all are one
  Buffer<double> own_score_weights;
  Sites sites;
};

}  // namespace planish::detail
