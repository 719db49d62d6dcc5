#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "planish/design.hpp"
#include "planish/errors.hpp"
#include "planish/execution.hpp"
#include "planish/selection.hpp"
#include "planish/types.hpp"

namespace planish {

namespace detail {
class Sample;
class Smoother;
}  // namespace detail

/// What a model was fitted to. It keeps these alive.
struct Data {
  Design design;
  Eigen::Map<const Eigen::MatrixXd> x;  ///< A view of the design's x
  Eigen::VectorXd y;
  Weights weights;
};

/// One value for each input row, in input order. Rows left out of the fit have leverage zero.
struct Diagnostics {
  Eigen::VectorXd fitted;
  Eigen::VectorXd leverage;       ///< The diagonal of the smoother matrix
  Eigen::VectorXd loo_residuals;  ///< y less the fit without that row
};

/// The estimated noise of a row of weight one.
struct Noise {
  double sigma = 0;  ///< NaN for a fit that interpolates
  double dof = 0;    ///< The denominator of sigma squared, for Student's t
};

/// What standard errors and intervals assume.
enum class Errors : std::uint8_t {
  /// The noise may vary in size and, on one predictor, be correlated. Intervals allow for bias.
  automatic,
  independent,  ///< The textbook's: independent noise of one size, and no bias
};

/// What the rows show of their noise.
struct NoiseStructure {
  double correlation = 0;    ///< That at neighbouring x; zero without evidence of any
  bool size_varies = false;  ///< Whether there is evidence that its size changes with x
  /// That of the longest cycle which the fit smooths away, and which so counts as noise; or zero
  double period = 0;
};

/// Predictions with their pointwise standard errors.
struct Estimate {
  Eigen::VectorXd value;
  Eigen::VectorXd standard_error;
};

/// Derivatives with their pointwise standard errors, one column a predictor.
struct DerivativeEstimate {
  Eigen::MatrixXd value;
  Eigen::MatrixXd standard_error;
};

/// What an interval is meant to hold.
enum class IntervalKind : std::uint8_t {
  confidence,    ///< The curve, at each point by itself
  prediction,    ///< A new row of weight one
  simultaneous,  ///< The whole curve at once, within the data
};

struct Interval {
  Eigen::VectorXd lower;
  Eigen::VectorXd upper;
};

/// What all fitted models offer. A model never changes, is cheap to copy, and can be used from
/// several threads at once. A query with a NaN gets NaN.
class PLANISH_API Model {
 public:
  /// The fit at each row of `x`, inside the data or outside.
  [[nodiscard]] Eigen::VectorXd predict(const MatrixView& x, const Execution& execution = {}) const;

  /// The fit and its standard error. Under independent errors it throws if the fit interpolates,
  /// which leaves no residuals.
  [[nodiscard]] Estimate estimate(const MatrixView& x, const Execution& execution = {}) const;

  /// An interval at each point that covers with the chance `level`, by Student's t.
  [[nodiscard]] Interval interval(const MatrixView& x, double level = 0.95,
                                  IntervalKind kind = IntervalKind::confidence,
                                  const Execution& execution = {}) const;

  /// Derivatives in the units of `x`, one column a predictor. Several predictors allow order 1.
  [[nodiscard]] Eigen::MatrixXd derivative(const MatrixView& x, int order = 1,
                                           const Execution& execution = {}) const;

  /// Derivatives and their standard errors, which under automatic errors include their bias up
  /// to order 2.
  [[nodiscard]] DerivativeEstimate estimate_derivative(const MatrixView& x, int order = 1,
                                                       const Execution& execution = {}) const;

  /// A confidence or simultaneous interval for a derivative, on one predictor.
  [[nodiscard]] Interval derivative_interval(const MatrixView& x, int order = 1,
                                             double level = 0.95,
                                             IntervalKind kind = IntervalKind::confidence,
                                             const Execution& execution = {}) const;

  /// Fitted values, leverages and leave-one-out residuals, computed at the first call.
  [[nodiscard]] const Diagnostics& diagnostics(const Execution& execution = {}) const;

  /// The trace of the smoother matrix.
  [[nodiscard]] double df(const Execution& execution = {}) const;

  /// The residual standard deviation, computed at the first call.
  [[nodiscard]] Noise noise(const Execution& execution = {}) const;

  /// What automatic errors find in the noise, computed at the first call.
  [[nodiscard]] NoiseStructure noise_structure(const Execution& execution = {}) const;

  /// The standard deviation that they find for a row of weight one, at each row of `x`.
  [[nodiscard]] Eigen::VectorXd noise_sd(const MatrixView& x,
                                         const Execution& execution = {}) const;

  /// The search that chose the smoothing, if there was one.
  [[nodiscard]] const std::optional<Selection>& selection() const;

  /// All input rows, those left out too.
  [[nodiscard]] const Data& data() const;

  /// The number of rows left out for a missing value or a weight of zero.
  [[nodiscard]] Index rows_left_out() const;

 protected:
  Model(std::shared_ptr<const detail::Sample> sample,
        std::shared_ptr<const detail::Smoother> smoother, std::optional<Selection> selection,
        Errors errors);

  [[nodiscard]] const detail::Sample& sample() const;
  [[nodiscard]] const detail::Smoother& smoother() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace planish
