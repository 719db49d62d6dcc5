#pragma once

#include <cstdint>
#include <optional>

#include "planish/kernel.hpp"
#include "planish/model.hpp"

namespace planish {

/// How LOESS is evaluated.
enum class Surface : std::uint8_t {
  exact,        ///< A local fit at every query
  interpolate,  ///< Blends of exact fits at vertices, for 2 to 4 predictors. Exact for one.
};

struct LoessOptions {
  Smoothing span = 0.75;  ///< The share of the rows in each window
  /// 0 to 3; 0 to 2 with several predictors. If unset, 2, or less where many predictors need more
  /// rows for that.
  std::optional<int> degree{};
  int robust_iterations = 0;         ///< Refits that down-weight large residuals
  Kernel kernel = Kernel::tricube;   ///< Any compact kernel
  std::optional<Index> neighbors{};  ///< A number of rows in place of `span`
  Surface surface = Surface::exact;
  bool scale = true;  ///< Divide each of several predictors by its trimmed standard deviation
  Criterion criterion = Criterion::automatic;
  Errors errors = Errors::automatic;
};

/// Local polynomial regression on nearest-neighbour windows (Cleveland 1979).
class PLANISH_API Loess : public Model {
 public:
  static Loess fit(const Design& x, const VectorView& y, const LoessOptions& options = {},
                   Weights weights = {}, const Execution& execution = {});

  /// The span in use.
  [[nodiscard]] double span() const { return span_; }

  /// The degree in use.
  [[nodiscard]] int degree() const { return degree_; }

  /// The last iteration's weight of each input row: 1 without iterations, NaN if left out.
  [[nodiscard]] Eigen::VectorXd robustness_weights() const;

  /// For one predictor: the half-width h of the window around `x`, and the kernel's weight of each
  /// of `points` in it.
  [[nodiscard]] std::pair<double, Eigen::VectorXd> window(double x, const VectorView& points) const;

 private:
  using Model::Model;
  double span_ = 0;
  int degree_ = 0;
  Kernel kernel_ = Kernel::tricube;
};

struct LowessOptions {
  double span = 2.0 / 3.0;
  int degree = 1;
  /// If unset, 3, but none for a series of 0 and 1 or of mostly its least value, whose events are
  /// no outliers.
  std::optional<int> robust_iterations{};
  Eigen::VectorXd weights{};            ///< Precision weights, the same for every series
  std::optional<Eigen::VectorXd> at{};  ///< Where to evaluate, if not at `x`
  std::optional<Index> neighbors{};     ///< A number of rows in place of `span`
};

/// Smooths each column of `y` with the tricube kernel, sorting `x` and finding its windows once.
PLANISH_API Eigen::MatrixXd lowess(const VectorView& x, const SeriesView& y,
                                   const LowessOptions& options = {},
                                   const Execution& execution = {});

}  // namespace planish
