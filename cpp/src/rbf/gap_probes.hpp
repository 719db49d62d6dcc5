#pragma once

#include "rbf/training_set.hpp"
#include "rbf/units.hpp"

// No score at the rows can tell what a network does between them, and large weights that cancel at
// the rows can swing far there. So the network is also evaluated along its widest gaps.
//
//                     .-.      <- overshoot
//         o o o      /   `o o        A curve that passes the values at the two ends of a gap
//              o .  /                pays for that in its score.
//                 `'           <- overshoot

namespace planish::detail {

/// Points along the widest gaps between the sites of a set.
class GapProbes {
 public:
  /// None under a named criterion, which keeps its definition.
  static GapProbes for_search(const TrainingSet& set, const Scoring& scoring);

  /// A row a probe and a column a unit: the activation there, less that at the start of its gap.
  [[nodiscard]] Eigen::MatrixXd rises(const Units& units) const;

  /// The cost, on the scale of minus twice a log-likelihood, of a network with these rises.
  [[nodiscard]] double cost(const Eigen::VectorXd& rises) const;

 private:
  struct Gap {
    Eigen::RowVectorXd start;
    Eigen::RowVectorXd end;
    double allowance;  ///< In the unit of y
  };

  void add_gaps_on_axis(const TrainingSet& set);
  void add_gaps_in_space(const TrainingSet& set);

  std::vector<Gap> gaps_;
};

}  // namespace planish::detail
