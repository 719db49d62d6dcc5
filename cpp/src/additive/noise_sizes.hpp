#pragma once

#include "additive/model_matrix.hpp"
#include "additive/observations.hpp"
#include "uncertainty/polyline.hpp"

namespace planish::detail {

/// How the noise's variance changes along each of some columns, as factors.
struct NoiseSizes {
  std::vector<std::pair<Index, Polyline>> profiles;

  /// How the mean of `squares` changes along `time` and the ordered columns of a layout. It divides
  /// the squares by that. `dependence` is the number of them that are worth an independent one.
  static NoiseSizes find(const Layout& layout, std::optional<Index> time, const MatrixView& x,
                         Eigen::ArrayXd& squares, double dependence, Workers& workers);

  [[nodiscard]] Column at(const MatrixView& x, Index begin, Index count) const;

  /// The loss at a chunk of rows. A quantile's corner is rounded in proportion to the noise there.
  [[nodiscard]] Working loss_at(const Loss& loss, const Observations& rows, Index begin,
                                const Column& links) const;
};

}  // namespace planish::detail
