#pragma once

#include <span>

#include "additive/family.hpp"
#include "penalized/bspline_basis.hpp"

// A row of the model matrix is a few segments, each of up to four neighbouring columns:
//
//     intercept   smooth             surface                     factor
//     [1]         [. . a b c d . .]  [. a b c d . . a b c d ...]  [. . 1 .]

namespace planish::detail {

/// Added to a result, this carries a NaN into it.
template <class Value>
auto zero_unless_missing(const Value& value) {
  return 0 * value;
}

/// One segment, for each row of a chunk. A missing x gives values of NaN.
struct Segment {
  int width = 4;  ///< The values past this are zero.
  std::array<int, kChunkRows> first{};
  Eigen::Matrix4Xd values{4, kChunkRows};
};

/// B-splines along one column. They go on as straight lines outside the data, or else repeat.
class Margin {
 public:
  /// With a period, the knots must span it from zero.
  Margin(BSplineBasis basis, std::optional<double> period);

  [[nodiscard]] const BSplineBasis& splines() const { return splines_; }
  /// With a period, the last `degree` B-splines are the first ones again.
  [[nodiscard]] Index distinct_splines() const {
    return period_ ? splines_.intervals() : splines_.size();
  }
  [[nodiscard]] double folded(double x) const {
    return period_ ? x - *period_ * std::floor(x / *period_) : x;
  }

  void fill(const double* x, Index count, int derivative, Segment& segment) const;

 private:
  /// The usual cases, for all rows at once. False if some x is missing or outside the knots.
  bool fill_even(const double* x, Index count, Segment& segment) const;
  bool fill_uneven(const double* x, Index count, Segment& segment) const;

  BSplineBasis splines_;
  std::optional<double> period_;
  /// For each interval, or one for all: a row a B-spline, and a column a power.
  std::vector<Eigen::Matrix4d> polynomials_;
};

/// The columns of one term.
struct TermBasis {
  Term term;  ///< Its kind is never automatic, and `shrink` is set.
  std::vector<Margin> margins{};
  Index levels = 1;  ///< Those of its factor, or of `by`
  /// A smooth by a factor also has a mean for each level, unless another term has those.
  bool has_level_means = false;
  bool is_eliminated = false;  ///< It is the large factor of `NormalEquations`, and has no segment.
  double centre = 0;           ///< For a line, as is the next
  double scale = 1;
  Index first = 0;  ///< Its first column

  [[nodiscard]] bool is_categorical() const {
    return term.kind == TermKind::factor || term.kind == TermKind::random_effect;
  }
  /// The B-splines of one level.
  [[nodiscard]] Index splines() const;
  [[nodiscard]] Index size() const;
  [[nodiscard]] Index segments() const;

  /// The level of a code; -1 if it is missing, or new to a random effect. Throws for other new
  /// ones.
  [[nodiscard]] int level_of(double code) const;

  void fill(const MatrixView& x, Index begin, Index count, const TermQuery& query,
            std::span<Segment> into) const;
};

/// All columns: the intercept, the terms, three of padding, and then the levels that are
/// eliminated.
struct Layout {
  /// Sets each term's first column.
  explicit Layout(std::vector<TermBasis> bases);

  [[nodiscard]] Index size() const { return dense + levels; }

  std::vector<TermBasis> terms;
  Index dense = 1;
  Index levels = 0;
};

}  // namespace planish::detail
