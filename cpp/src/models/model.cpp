#include "planish/model.hpp"

#include <cmath>
#include <cstring>
#include <limits>

#include "models/sample.hpp"
#include "support/check.hpp"
#include "support/lazy.hpp"
#include "support/smoother.hpp"
#include "support/student_t.hpp"

namespace planish {

using namespace detail;

struct Model::State {
  // The smoother views the sample, so it is declared later and destroyed first.
  std::shared_ptr<const Sample> sample;
  std::shared_ptr<const Smoother> smoother;
  std::optional<Selection> selection;
  Lazy<Diagnostics> diagnostics;
  Lazy<Noise> noise;

  void evaluate(const MatrixView& x, const Outputs& outputs, Workers& workers) const {
    const Rows rows = sample->rows();
    if (x.cols() != rows.predictors()) {
      fail("X must have ", rows.predictors(), " column(s), as in the fit; got ", x.cols());
    }
    bool are_rows = x.rows() == rows.size();
    for (Index column = 0; are_rows && column < x.cols(); ++column) {
      are_rows = std::memcmp(x.col(column).data(), rows.x.col(column).data(),
                             x.rows() * sizeof(double)) == 0;
    }
    const bool some_missing = !are_rows && check_values("X", x);
    evaluate_anywhere(*smoother, {x, are_rows}, some_missing, outputs, workers);
  }
};

Model::Model(std::shared_ptr<const Sample> sample, std::shared_ptr<const Smoother> smoother,
             std::optional<Selection> selection)
    : state_(std::make_shared<State>()) {
  state_->sample = std::move(sample);
  state_->smoother = std::move(smoother);
  state_->selection = std::move(selection);
}

Eigen::VectorXd Model::predict(const MatrixView& x, const Execution& execution) const {
  Workers workers(execution);
  Eigen::VectorXd value = new_vector(x.rows());
  state_->evaluate(x, {.value = value.data()}, workers);
  return value;
}

Estimate Model::estimate(const MatrixView& x, const Execution& execution) const {
  const double sigma = noise(execution).sigma;
  if (std::isnan(sigma)) {
    fail(
        "standard errors need a residual variance, but this fit interpolates the data and has "
        "none; smooth more (for a network, use a ridge above zero)");
  }
  Workers workers(execution);
  Estimate estimate{new_vector(x.rows()), new_vector(x.rows())};
  state_->evaluate(x, {estimate.value.data(), estimate.standard_error.data()}, workers);
  estimate.standard_error = sigma * estimate.standard_error.cwiseAbs().cwiseSqrt();
  return estimate;
}

Interval Model::interval(const MatrixView& x, double level, IntervalKind kind,
                         const Execution& execution) const {
  require(level > 0 && level < 1, "level", level, "between 0 and 1, such as 0.95");
  auto [value, error] = estimate(x, execution);
  const auto [sigma, dof] = noise(execution);
  if (kind == IntervalKind::prediction) error = (error.array().square() + sigma * sigma).sqrt();
  error *= student_t_critical_value(level, dof);
  // In place, since fresh memory costs more than the arithmetic.
  for (Index i = 0; i < value.size(); ++i) error[i] += std::exchange(value[i], value[i] - error[i]);
  return {std::move(value), std::move(error)};
}

Eigen::MatrixXd Model::derivative(const MatrixView& x, int order,
                                  const Execution& execution) const {
  require(order >= 1, "order", order, "at least 1");
  require(order == 1 || data().x.cols() == 1, "order", order, "1 with several predictors");
  smoother().check_derivative(order);
  Workers workers(execution);
  Eigen::MatrixXd value = new_matrix(x.rows(), x.cols());
  state_->evaluate(x, {.value = value.data(), .derivative = order}, workers);
  return value;
}

const Diagnostics& Model::diagnostics(const Execution& execution) const {
  return state_->diagnostics.get([&] {
    Workers workers(execution);
    const UsableRows& usable = sample().usable();
    const Index size = sample().rows().size();
    Diagnostics rows{new_vector(size), new_vector(size), new_vector(size)};
    smoother().diagnose(rows, workers);
    if (!rows.fitted.allFinite() || !rows.leverage.allFinite()) {
      fail("the fit must stay within the range of doubles, but it overflowed: rescale the data");
    }
    if (usable.is_complete()) return rows;
    Diagnostics all{new_vector(data().y.size()), usable.to_input_rows(rows.leverage, 0), {}};
    state_->evaluate(data().x, {.value = all.fitted.data()}, workers);
    // A row that was left out has its ordinary residual as its leave-one-out residual.
    const auto used = usable.to_input_rows(Eigen::VectorXd::Ones(size), 0);
    all.loo_residuals =
        (used.array() > 0)
            .select(usable.to_input_rows(rows.loo_residuals, 0), data().y - all.fitted);
    return all;
  });
}

double Model::df(const Execution& execution) const { return diagnostics(execution).leverage.sum(); }

Noise Model::noise(const Execution& execution) const {
  return state_->noise.get([&] {
    // Below this, both the residuals and their degrees of freedom are mostly rounding.
    constexpr double kLeastDof = 1e-6;
    Workers workers(execution);
    const ResidualSum sum = smoother().residual_sum(workers);
    if (!(sum.dof > kLeastDof)) return Noise{std::numeric_limits<double>::quiet_NaN(), 0};
    return Noise{std::sqrt(sum.squares / sum.dof), sum.dof};
  });
}

const std::optional<Selection>& Model::selection() const { return state_->selection; }
const Data& Model::data() const { return sample().input(); }
Index Model::rows_left_out() const { return data().y.size() - sample().rows().size(); }
const Sample& Model::sample() const { return *state_->sample; }
const Smoother& Model::smoother() const { return *state_->smoother; }

}  // namespace planish
