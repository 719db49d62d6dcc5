#pragma once

#include <functional>

#include "planish/model.hpp"
#include "support/rows.hpp"
#include "support/workers.hpp"

namespace planish::detail {

/// Finite points at which to evaluate.
struct Queries {
  MatrixView x;
  bool are_rows = false;  ///< Whether the points are the smoother's own rows, already sorted
};

/// Where results go, one a query.
struct Outputs {
  double* value = nullptr;
  double* variance = nullptr;  ///< Optional: that of the value, for a sigma of one
  int derivative = 0;

  /// The elements in each. A derivative has one column a predictor.
  [[nodiscard]] Index size(const Queries& queries) const {
    return derivative > 0 ? queries.x.size() : queries.x.rows();
  }
};

/// The weighted sum of squared residuals, and what it must be divided by to estimate sigma squared.
struct ResidualSum {
  double squares = 0;
  double dof = 0;
};

/// What an engine gives a `Model`. It sees only usable rows and finite queries.
class Smoother {
 public:
  Smoother() = default;
  Smoother(const Smoother&) = delete;
  Smoother& operator=(const Smoother&) = delete;
  virtual ~Smoother() = default;

  virtual void evaluate(const Queries& queries, const Outputs& outputs, Workers& workers) const = 0;
  /// Fills vectors that already have one element a row.
  virtual void diagnose(Diagnostics& rows, Workers& workers) const = 0;
  [[nodiscard]] virtual ResidualSum residual_sum(Workers& workers) const = 0;
  /// Throws unless the model has a derivative of this order, which is at least one.
  virtual void check_derivative(int order) const = 0;
  /// Each row's weight for robustness, in input order; empty if there are none.
  [[nodiscard]] virtual Eigen::VectorXd robustness_weights() const { return {}; }
};

using Evaluation = std::function<void(const Queries&, const Outputs&)>;

/// Evaluates at the chosen queries alone, and leaves the other outputs as they are.
void evaluate_some(const Evaluation& evaluate, const Queries& queries,
                   const std::vector<Index>& chosen, const Outputs& outputs);

/// Evaluates at checked queries: NaN where one is missing, and an error on overflow.
void evaluate_anywhere(const Evaluation& evaluate, const Queries& queries, bool some_missing,
                       const Outputs& outputs);

}  // namespace planish::detail
