#pragma once

#include "local/backend.hpp"
#include "selection/row_smoother.hpp"

// Local polynomial regression (Cleveland 1979; Cleveland and Devlin 1988; Loader 1999, chapter 2).
//
// At a query x0, a polynomial p minimises
//
//     sum over the rows of   w_i  K(|x_i - x0| / h)  (y_i - p(x_i - x0))^2,
//
// and the fit is p(0). That is linear in y: p(0) = sum l_i y_i, where l is a row of the smoother
// matrix L. The row's own l_i is its leverage, and its leave-one-out residual is r_i / (1 - l_i).
//
//                        LocalSmoother        robust passes, leaving out, the rows' sums
//                              |
//                        LocalBackend         fits at sites under given weights,
//                         /         \         with the retries of `retry.hpp`
//                 AxisBackend    SpaceBackend
//                 power sums     k-d tree

namespace planish::detail {

/// The driver of local fits, for any number of predictors.
class LocalSmoother final : public RowSmoother {
 public:
  /// Runs the robustness iterations.
  LocalSmoother(std::unique_ptr<LocalBackend> backend, const LocalSpec& spec, Workers& workers);

  void evaluate(const Queries& queries, const Outputs& outputs, Workers& workers) const override {
    backend_->evaluate(queries, outputs, workers);
  }
  void check_derivative(int order) const override { spec_.check_derivative(order); }

  [[nodiscard]] const LocalBackend& backend() const { return *backend_; }
  [[nodiscard]] Eigen::VectorXd robustness_weights() const override;

 private:
  ErrorSums visit_rows(const Visit& visit, Workers& workers) const override;
  void find_absolute_residuals(double* residuals, Workers& workers) const;

  std::unique_ptr<LocalBackend> backend_;
  LocalSpec spec_;
};

}  // namespace planish::detail
