#pragma once

#include "local/reach.hpp"
#include "planish/kernel.hpp"
#include "selection/row_smoother.hpp"

namespace planish::detail {

struct LocalSpec {
  Kernel kernel;
  int degree;
  int robust_iterations = 0;
};

/// What a squared row of the smoother matrix is summed with.
enum class SquareSum : std::uint8_t {
  variance,  ///< Each term over its row's sample weight: the variance of the fit
  plain,     ///< Nothing: the row's part in the trace of L'L
};

/// Local polynomial regression with any number of predictors.
class LocalSmoother : public RowSmoother {
 public:
  explicit LocalSmoother(const LocalSpec& spec) : spec_(spec) {}

  void check_derivative(int order) const final {
    require(order <= spec_.degree, "order", order, "at most the degree of the local polynomial, ",
            spec_.degree);
  }

  /// One a row, in input order.
  [[nodiscard]] virtual Eigen::VectorXd robustness_weights() const = 0;

 protected:
  [[nodiscard]] const LocalSpec& spec() const { return spec_; }

 private:
  LocalSpec spec_;
};

/// A row's part in the residual sum. Rows that robustness rejects are not noise, and are left out.
inline ResidualSum local_residual(double residual, double sample_weight, double leverage,
                                  double squared_row, bool rejected) {
  if (rejected) return {};
  return {sample_weight * residual * residual, 1 - 2 * leverage + squared_row};
}

/// Robustness weights that cost a window some of its degree are tried on windows this much wider.
inline constexpr std::array<Index, 2> kWidenings{2, 4};

}  // namespace planish::detail
