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

/// Predictions with their pointwise standard errors.
struct Estimate {
  Eigen::VectorXd value;
  Eigen::VectorXd standard_error;
};

/// What an interval is meant to hold.
enum class IntervalKind : std::uint8_t {
  confidence,  ///< The curve, at each point by itself
  prediction,  ///< A new row of weight one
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

  /// The fit and its standard error. Throws if the fit interpolates, which leaves no residuals.
  [[nodiscard]] Estimate estimate(const MatrixView& x, const Execution& execution = {}) const;

  /// An interval at each point that covers with the chance `level`, by Student's t.
  [[nodiscard]] Interval interval(const MatrixView& x, double level = 0.95,
                                  IntervalKind kind = IntervalKind::confidence,
                                  const Execution& execution = {}) const;

  /// Derivatives in the units of `x`, one column a predictor. Several predictors allow order 1.
  [[nodiscard]] Eigen::MatrixXd derivative(const MatrixView& x, int order = 1,
                                           const Execution& execution = {}) const;

  /// Fitted values, leverages and leave-one-out residuals, computed at the first call.
  [[nodiscard]] const Diagnostics& diagnostics(const Execution& execution = {}) const;

  /// The trace of the smoother matrix.
  [[nodiscard]] double df(const Execution& execution = {}) const;

  /// The residual standard deviation, computed at the first call.
  [[nodiscard]] Noise noise(const Execution& execution = {}) const;

  /// The search that chose the smoothing, if there was one.
  [[nodiscard]] const std::optional<Selection>& selection() const;

  /// All input rows, those left out too.
  [[nodiscard]] const Data& data() const;

  /// The number of rows left out for a missing value or a weight of zero.
  [[nodiscard]] Index rows_left_out() const;

 protected:
  Model(std::shared_ptr<const detail::Sample> sample,
        std::shared_ptr<const detail::Smoother> smoother, std::optional<Selection> selection);

  [[nodiscard]] const detail::Sample& sample() const;
  [[nodiscard]] const detail::Smoother& smoother() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace planish
