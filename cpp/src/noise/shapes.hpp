#pragma once

#include "planish/types.hpp"

// The kinds of correlation that noise is taken to have. Each is white or alternating noise plus a
// part whose correlation at a lag of k sites is
//
//     exp(-k / time), as in AR(1);   a damped cosine, as in AR(2);   or that of a moving average.
//
// On uneven x, a correlation that decays with distance also has the first form, on average.

namespace planish::detail {

/// A row a shape, by ascending time, for noise of variance one. The first is white noise.
struct NoiseShapes {
  static constexpr Index kOctaves = 24;

  Eigen::ArrayXd time;
  Eigen::ArrayXd log_prior;
  Eigen::ArrayXd correlation;  ///< That of neighbouring sites
  /// The logarithm of the variance that an `Octave` of blocks of 2^column sites would measure
  Eigen::ArrayXXd log_octaves;
  /// That of the variance which white noise would need, to move a fit as much. The fit is a spline
  /// with 2^column sites to a degree of freedom.
  Eigen::ArrayXXd log_effective;

  /// The one table, which is computed at first use.
  static const NoiseShapes& all();
};

}  // namespace planish::detail
