#pragma once

#include "local/local_smoother.hpp"
#include "neighbors/ball_search.hpp"
#include "neighbors/space_data.hpp"

namespace planish::detail {

/// Site weights and means to fit, with the weights of the variance if that is wanted.
struct SiteWeights {
  const Sites* sites;
  const double* noise = nullptr;
};

/// A site that has lost a row, and what remains of it.
struct Omission {
  Index site;
  Pooled rest;
};

struct PointFit {
  double value;
  double influence;  ///< The leverage of a row of weight one at the point
  double variance;
  double width;              ///< The kernel's h
  bool unweighted = true;    ///< The fit did without robustness weights.
  Index terms;               ///< How many the window supports
  Eigen::VectorXd gradient;  ///< In scaled coordinates; zero for degree 0
};

/// Exact local fits among several predictors, by vectorised sums over the leaves that a window
/// touches. One serves one task: it is fastest when each point is near the last.
class PointFitter {
 public:
  PointFitter(const SpaceData& data, const LocalSpec& spec, double gaussian_depth);

  /// The result is valid until the next call.
  const PointFit& fit(const double* point, const Reach& reach, const SiteWeights& weights,
                      const Omission* omission = nullptr);

 private:
  static constexpr Index kChunk = 128;

  struct Window {
    double h;
    double radius;   ///< Sites from here on have no weight.
    double nearest;  ///< Squared distance at which the Gaussian weight is one
  };

  void set_window(const Reach& reach);
  [[nodiscard]] double nearest_distance();
  template <class Visit>
  void for_chunks(const Visit& visit);
  void weigh(Index first, Index count);
  void expand(Index first, Index count);
  void sum_normal_equations();
  bool solve_quickly();
  void solve_carefully();
  double variance();

  const SpaceData& data_;
  LocalSpec spec_;
  double depth_;
  Index predictors_;
  Index terms_;
  BallSearch search_;
  BallSearch nearest_search_;

  const double* point_ = nullptr;
  SiteWeights weights_{};
  const Omission* omission_ = nullptr;
  Window window_{};
  double level_ = 0;

  // One chunk of sites: kernel weights, those times site weights, and the terms followed by y.
  std::array<double, kChunk + PointTree::kPadding> kernel_{};
  std::array<double, kChunk> weight_{};
  Eigen::Matrix<double, kChunk, Eigen::Dynamic> design_;

  std::vector<Lanes> sums_;
  Eigen::MatrixXd normal_;  ///< With the sums of y as a last row
  Eigen::VectorXd coefficients_;
  Eigen::VectorXd dual_;
  PointFit result_{};
};

}  // namespace planish::detail
