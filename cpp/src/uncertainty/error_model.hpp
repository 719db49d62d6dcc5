#pragma once

#include "support/smoother.hpp"

namespace planish::detail {

/// What a variance allows for, besides how the fit would vary from sample to sample.
struct Allowance {
  /// The weight of the squared distance at which the smoothing keeps the fit from the curve
  double bias = 0;
  bool new_row = false;  ///< The noise of a new row of weight one
};

/// Turns a smoother's variances, which are for white noise of size one, into those of its errors.
class ErrorModel {
 public:
  ErrorModel() = default;
  ErrorModel(const ErrorModel&) = delete;
  ErrorModel& operator=(const ErrorModel&) = delete;
  virtual ~ErrorModel() = default;

  /// As `Smoother::evaluate`, which the outputs must ask for a variance.
  virtual void evaluate(Allowance allowance, const Queries& queries, const Outputs& outputs,
                        Workers& workers) const = 0;
  /// The degrees of freedom of the variances, for Student's t.
  [[nodiscard]] virtual double dof(bool new_row) const = 0;
};

/// The textbook's errors: independent noise of one size, and no bias.
class IndependentErrors final : public ErrorModel {
 public:
  IndependentErrors(const Smoother& fit, const Noise& noise) : fit_(fit), noise_(noise) {}

  void evaluate(Allowance allowance, const Queries& queries, const Outputs& outputs,
                Workers& workers) const override {
    fit_.evaluate(queries, outputs, workers);
    Eigen::Map<Eigen::ArrayXd> variance(outputs.variance, outputs.size(queries));
    variance = noise_.sigma * noise_.sigma * (variance.abs() + (allowance.new_row ? 1 : 0));
  }
  [[nodiscard]] double dof(bool /*new_row*/) const override { return noise_.dof; }

 private:
  const Smoother& fit_;
  Noise noise_;
};

/// A fit's expected squared error, from its squared difference from a pilot. Where the pilot is the
/// noisier, part of that difference is the pilot's own noise, which its variance already counts.
inline double squared_error(double fit_variance, double pilot_variance, double squared_difference,
                            double weight_of_bias) {
  constexpr double kCountedTwice = 0.5;
  const double bias =
      squared_difference - kCountedTwice * std::max(pilot_variance - fit_variance, 0.0);
  return std::max(fit_variance, pilot_variance + weight_of_bias * bias);
}

/// Errors under the noise that the rows show.
class AutomaticErrors : public ErrorModel {
 public:
  [[nodiscard]] virtual NoiseStructure structure() const = 0;
  /// The variance of a row of weight one.
  [[nodiscard]] virtual double row_variance(const MatrixView& x, Index query) const = 0;
  /// The degrees of freedom of the curve of errors, which may be rougher than the fit.
  [[nodiscard]] virtual double df() const = 0;
};

}  // namespace planish::detail
