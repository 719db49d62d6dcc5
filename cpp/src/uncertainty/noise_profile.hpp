#pragma once

#include "support/workers.hpp"
#include "uncertainty/polyline.hpp"

namespace planish::detail {

enum class Variance : std::uint8_t {
  sampling,
  posterior,  ///< Part of this is bias, which quiet noise does not lessen.
};

/// How the noise's variance changes along one predictor, as a factor. It is a gamma regression of
/// the squared residuals on a spline in the rank of x, with a logarithmic link.
class NoiseProfile {
 public:
  /// The factor one.
  NoiseProfile() = default;
  /// `x` ascends. `dependence` is the number of squares that are worth an independent one. Without
  /// evidence of a change, this is the factor one.
  NoiseProfile(const Eigen::ArrayXd& x, const Eigen::ArrayXd& squares, double dependence,
               Workers& workers);

  [[nodiscard]] bool varies() const { return factors_.x.size() > 1; }
  [[nodiscard]] const Polyline& factors() const { return factors_; }
  /// The degrees of freedom that the factors take.
  [[nodiscard]] double df() const { return df_; }

  /// The factors as a fit with these degrees of freedom feels them: averaged by its squared shares.
  [[nodiscard]] Polyline felt_by(double df, Variance kind) const;

 private:
  Polyline factors_ = Polyline::constant(1);
  Eigen::ArrayXd ranks_;   ///< The middle of each block of rows, from 0 to 1
  Eigen::ArrayXd counts_;  ///< The rows in each
  double df_ = 1;
};

/// The columns along which the squares' size changes, each with its profile. It divides the squares
/// by those.
std::vector<std::pair<Index, NoiseProfile>> find_profiles(const Eigen::MatrixXd& x,
                                                          Eigen::ArrayXd& squares,
                                                          double dependence, Workers& workers);

}  // namespace planish::detail
