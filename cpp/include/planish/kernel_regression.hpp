#pragma once

#include "planish/kernel.hpp"
#include "planish/model.hpp"

namespace planish {

struct KernelOptions {
  Smoothing bandwidth = automatic;  ///< h, in the units of x or of the scaled predictors
  Kernel kernel = Kernel::gaussian;
  int degree = 0;     ///< 0 is Nadaraya-Watson. Up to 3, or 2 with several predictors.
  bool scale = true;  ///< Divide each of several predictors by its trimmed standard deviation
  Criterion criterion = Criterion::automatic;
  Errors errors = Errors::automatic;
};

/// Local polynomial regression with a fixed bandwidth.
class PLANISH_API KernelRegression : public Model {
 public:
  static KernelRegression fit(const Design& x, const VectorView& y,
                              const KernelOptions& options = {}, Weights weights = {},
                              const Execution& execution = {});

  /// The bandwidth in use.
  [[nodiscard]] double bandwidth() const { return bandwidth_; }

 private:
  using Model::Model;
  double bandwidth_ = 0;
};

}  // namespace planish
