#pragma once

#include <vector>

#include "neighbors/row_order.hpp"
#include "support/rows.hpp"

// How much y varies at each scale. Neighbouring sites are pooled into blocks of 1, 2, 4, ... and
// the third differences of the blocks' means are scaled so that white noise keeps its variance.
//
//     variance |                 o   a smooth curve shows only in long blocks
//              |       o  o  o
//              |    o                correlated noise rises, and then levels off
//              | o
//              | *  *  *  *  *       white noise is level
//              +--------------------- block length
//
// A peak or a step spoils only the few differences that touch it, and those are left out.

namespace planish::detail {

/// Sites in ascending order, as one or more runs of neighbours.
struct SiteSeries {
  Eigen::ArrayXd x;
  Eigen::ArrayXd y;
  Eigen::ArrayXd weight;
  Index run_length = 0;

  /// Makes element `i` the rows of the sites from `begin` to `end`, pooled.
  void set(Index i, const RowOrder& order, const Rows& rows, Index begin, Index end);

  /// Evenly spread `runs` of `length` sites each. A site whose rows are all silent is passed over.
  static SiteSeries of(const RowOrder& order, const Rows& rows, Index runs, Index length,
                       Workers& workers);
};

/// The differences at one length of block. Variances are those of a row of weight one.
struct Octave {
  double variance;        ///< Without the differences that stand out
  double plain_variance;  ///< With them
  double dof;
  bool has_features = false;  ///< So many stand out that longer blocks cannot be cleared of them.
};

struct Octaves {
  /// From blocks of one site on; empty if those do not vary.
  std::vector<Octave> by_length;
  /// What outliers and heavy tails add to the variance at every scale
  double outlier_variance = 0;
};

/// Takes linear time. The series needs seven sites a run.
Octaves measure_octaves(SiteSeries series);

}  // namespace planish::detail
