#pragma once

#include "local/local_spec.hpp"
#include "local/window_size.hpp"
#include "neighbors/ball_search.hpp"
#include "neighbors/space_design.hpp"

// A local fit among several predictors (Cleveland and Devlin 1988). With t = (x - query) / h, each
// site in the ball gives the terms z = (1, t_j, t_j t_k), and the coefficients b solve
//
//     (sum w K(|t|) z z') b  =  sum w K(|t|) z y.
//
// The value is b_0. With g the first column of the inverse of that matrix, a site's share in the
// value is w K z'g, which is called the equivalent kernel.
//
//     +------+---+---+
//     |    .-|-. |   |      The ball touches a few leaves of the k-d tree. Each leaf is a run in
//     +---(--x--)+---+      memory, and is summed in lanes.
//     |    `-|-' |   |
//     +------+---+---+

namespace planish::detail {

/// Site weights and means to fit, with the squared weights if a variance is wanted.
struct SiteWeights {
  const Sites* sites;
  const double* squared = nullptr;
  Index term = 0;  ///< Whose variance: 0 for the value, and from 1 on a predictor's slope
};

/// A site that has lost a row, and what remains of it.
struct Omission {
  Index site;
  Pooled rest;
};

struct PointFit {
  double value;
  double unit_leverage;  ///< The leverage of a row of weight one at the point
  double remoteness;     ///< That times the total weight of the window
  /// How far the fit is from reproducing the terms that it dropped, in widths of the window
  double dropped;
  double variance;
  double absolute_shares;    ///< The sum of the sizes of the sites' shares; set with the variance
  double width;              ///< The kernel's h
  bool unweighted = true;    ///< The fit did without robustness weights.
  Index terms;               ///< The number of terms that the window supports
  Eigen::VectorXd gradient;  ///< The slopes in scaled coordinates; zero for degree 0
};

/// Exact local fits among several predictors, by vectorised sums over the leaves that a window
/// touches. One serves one task: it is fastest when each point is near the last.
class PointFitter {
 public:
  PointFitter(const SpaceResponse& data, const LocalSpec& spec, double gaussian_cutoff);

  /// The result is valid until the next call.
  const PointFit& fit(const double* point, const WindowSize& size, const SiteWeights& weights,
                      const Omission* omission = nullptr);

 private:
  static constexpr Index kChunk = 128;

  struct Window {
    double h;
    double radius;   ///< Sites from here on have no weight.
    double nearest;  ///< Squared distance at which the Gaussian weight is one
  };

  void set_window(const WindowSize& size);
  [[nodiscard]] double nearest_distance();
  template <class Visit>
  void for_chunks(const Visit& visit);
  void weigh(Index first, Index count);
  void expand(Index first, Index count);
  void sum_normal_equations();
  bool solve_quickly();
  void invert_column(Index term);
  void solve_carefully();
  void sum_shares();

  const SpaceResponse& data_;
  LocalSpec spec_;
  double cutoff_;
  Index predictors_;
  Index terms_;
  BallSearch search_;
  BallSearch nearest_search_;

  const double* point_ = nullptr;
  SiteWeights weights_{};
  const Omission* omission_ = nullptr;
  Window window_{};
  double y_origin_ = 0;

  // One chunk of sites: kernel weights, those times site weights, and the terms followed by y.
  std::array<double, kChunk + PointTree::kPadding> kernel_{};
  std::array<double, kChunk> weight_{};
  Eigen::Matrix<double, kChunk, Eigen::Dynamic> design_;

  std::vector<Lanes> sums_;
  Eigen::MatrixXd normal_;  ///< The normal equations, with the sums of y as a last row
  Eigen::VectorXd coefficients_;
  Eigen::VectorXd equivalent_kernel_;
  PointFit result_{};
};

}  // namespace planish::detail
