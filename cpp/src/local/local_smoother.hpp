#pragma once

#include "local/reach.hpp"
#include "planish/kernel.hpp"
#include "selection/row_smoother.hpp"

namespace planish::detail {

/// A term is unsupported when less than this share of its sum of squares is left once the lower
/// terms are taken out.
inline constexpr double kLeastSupport = 1e-10;

struct LocalSpec {
  Kernel kernel;
  int degree;
  int robust_iterations = 0;
  bool interpolate = false;  ///< With several predictors, blend exact fits at vertices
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

  /// One a row, in input order; none if no iteration has set them.
  [[nodiscard]] virtual std::optional<Eigen::VectorXd> robustness_weights() const {
    return std::nullopt;
  }

 protected:
  [[nodiscard]] const LocalSpec& spec() const { return spec_; }

 private:
  LocalSpec spec_;
};

}  // namespace planish::detail
