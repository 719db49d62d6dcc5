#include "planish/model.hpp"

#include <cmath>
#include <cstring>
#include <limits>

#include "models/found_errors.hpp"
#include "models/option_checks.hpp"
#include "models/sample.hpp"
#include "support/check.hpp"
#include "support/distributions.hpp"
#include "support/lazy.hpp"
#include "support/smoother.hpp"
#include "uncertainty/simultaneous.hpp"

namespace planish {

using namespace detail;

struct Model::State {
  // Each of these views those before it, so it is destroyed first.
  std::shared_ptr<const Sample> sample;
  std::shared_ptr<const Smoother> smoother;
  Lazy<std::unique_ptr<const AutomaticErrors>> automatic_errors;
  Lazy<std::unique_ptr<const IndependentErrors>> independent_errors;

  std::optional<Selection> selection;
  Errors errors = Errors::automatic;
  Lazy<Diagnostics> diagnostics;
  Lazy<Noise> noise;

  void evaluate(const MatrixView& x, const Outputs& outputs, Workers& workers,
                const Evaluation& evaluation) const {
    const Rows rows = sample->rows();
    if (x.cols() != rows.predictors()) {
      fail("X must have ", rows.predictors(), " column(s), as in the fit; got ", x.cols());
    }
    const auto differs = [&](Index begin, Index end) -> Index {
      for (Index column = 0; column < x.cols(); ++column) {
        if (std::memcmp(x.col(column).data() + begin, rows.x.col(column).data() + begin,
                        (end - begin) * sizeof(double)) != 0)
          return 1;
      }
      return 0;
    };
    const bool are_rows = x.rows() == rows.size() &&
                          workers.sum_ranges(x.rows(), kRowGrain, 0.5, Index{0}, differs) == 0;
    const bool some_missing = !are_rows && check_values("X", x, workers);
    evaluate_anywhere(evaluation, {x, are_rows}, some_missing, outputs);
  }

  void evaluate(const MatrixView& x, const Outputs& outputs, Workers& workers) const {
    evaluate(x, outputs, workers, [&](const Queries& queries, const Outputs& into) {
      smoother->evaluate(queries, into, workers);
    });
  }

  void check_derivative(int order) const {
    require(order >= 1, "order", order, "at least 1");
    require(order == 1 || sample->rows().predictors() == 1, "order", order,
            "1 with several predictors");
    smoother->check_derivative(order);
  }

  [[nodiscard]] const AutomaticErrors& found_errors(const Execution& execution) const {
    return *automatic_errors.get([&] { return find_errors(*sample, *smoother, execution); });
  }

  [[nodiscard]] bool has_independent_errors() const {
    return errors == Errors::independent || sample->rows().size() < kFewestRowsForErrors;
  }

  [[nodiscard]] const ErrorModel& error_model(const Model& model,
                                              const Execution& execution) const {
    if (!has_independent_errors()) return found_errors(execution);
    const Noise residual = model.noise(execution);
    if (std::isnan(residual.sigma)) {
      fail<TooFewRows>(
          "this fit interpolates the data, and so has no residual variance; smooth more, or use "
          "errors='auto' with at least 3 rows");
    }
    return *independent_errors.get(
        [&] { return std::make_unique<const IndependentErrors>(*smoother, residual); });
  }

  /// Puts standard errors in the place of the variances.
  void estimate(const ErrorModel& source, const MatrixView& x, Allowance allowance,
                const Outputs& outputs, const Execution& execution) const {
    Workers workers(execution);
    evaluate(x, outputs, workers, [&](const Queries& queries, const Outputs& into) {
      source.evaluate(allowance, queries, into, workers);
      Eigen::Map<Eigen::ArrayXd> variances(into.variance, into.size(queries));
      variances = variances.sqrt();
    });
  }

  [[nodiscard]] Interval interval(const Model& model, const MatrixView& x, int derivative,
                                  double level, IntervalKind kind,
                                  const Execution& execution) const {
    check_level(level);
    const ErrorModel& source = error_model(model, execution);
    const bool new_row = kind == IntervalKind::prediction;
    double critical = student_t_critical_value(level, source.dof(new_row));
    // A bias is measured, so it needs no heavy tails, and a little less than the noise does
    // to hold for a whole curve.
    double for_bias = student_t_critical_value(level, HUGE_VAL);
    if (kind == IntervalKind::simultaneous) {
      const double df =
          has_independent_errors() ? model.df(execution) : found_errors(execution).df();
      critical = simultaneous_critical_value(level, source.dof(false), df,
                                             static_cast<double>(x.cols()), derivative);
      for_bias = std::lerp(for_bias, critical, 0.75);
    }
    Eigen::VectorXd value = new_vector(x.rows());
    Eigen::VectorXd error = new_vector(x.rows());
    estimate(source, x, {square(for_bias / critical), new_row},
             {value.data(), error.data(), derivative}, execution);
    error *= critical;
    // In place, since fresh memory costs more than the arithmetic.
    for (Index i = 0; i < value.size(); ++i)
      error[i] += std::exchange(value[i], value[i] - error[i]);
    return {std::move(value), std::move(error)};
  }
};

Model::Model(std::shared_ptr<const Sample> sample, std::shared_ptr<const Smoother> smoother,
             std::optional<Selection> selection, Errors errors)
    : state_(std::make_shared<State>()) {
  state_->sample = std::move(sample);
  state_->smoother = std::move(smoother);
  state_->selection = std::move(selection);
  state_->errors = errors;
}

Eigen::VectorXd Model::predict(const MatrixView& x, const Execution& execution) const {
  Workers workers(execution);
  Eigen::VectorXd value = new_vector(x.rows());
  state_->evaluate(x, {.value = value.data()}, workers);
  return value;
}

Estimate Model::estimate(const MatrixView& x, const Execution& execution) const {
  Estimate both{new_vector(x.rows()), new_vector(x.rows())};
  state_->estimate(state_->error_model(*this, execution), x, {},
                   {both.value.data(), both.standard_error.data()}, execution);
  return both;
}

Interval Model::interval(const MatrixView& x, double level, IntervalKind kind,
                         const Execution& execution) const {
  return state_->interval(*this, x, 0, level, kind, execution);
}

Eigen::MatrixXd Model::derivative(const MatrixView& x, int order,
                                  const Execution& execution) const {
  state_->check_derivative(order);
  Workers workers(execution);
  Eigen::MatrixXd value = new_matrix(x.rows(), x.cols());
  state_->evaluate(x, {.value = value.data(), .derivative = order}, workers);
  return value;
}

DerivativeEstimate Model::estimate_derivative(const MatrixView& x, int order,
                                              const Execution& execution) const {
  state_->check_derivative(order);
  DerivativeEstimate both{new_matrix(x.rows(), x.cols()), new_matrix(x.rows(), x.cols())};
  state_->estimate(state_->error_model(*this, execution), x, {.bias = 1},
                   {both.value.data(), both.standard_error.data(), order}, execution);
  return both;
}

Interval Model::derivative_interval(const MatrixView& x, int order, double level, IntervalKind kind,
                                    const Execution& execution) const {
  state_->check_derivative(order);
  require(data().x.cols() == 1, "X", data().x.cols(), "one column for an interval of a derivative");
  require(kind != IntervalKind::prediction, "kind", "'prediction'",
          "'confidence' or 'simultaneous' for a derivative");
  return state_->interval(*this, x, order, level, kind, execution);
}

NoiseStructure Model::noise_structure(const Execution& execution) const {
  return state_->found_errors(execution).structure();
}

Eigen::VectorXd Model::noise_sd(const MatrixView& x, const Execution& execution) const {
  const AutomaticErrors& found = state_->found_errors(execution);
  Workers workers(execution);
  Eigen::VectorXd sd = new_vector(x.rows());
  state_->evaluate(
      x, {.value = sd.data()}, workers, [&](const Queries& queries, const Outputs& into) {
        workers.for_ranges(queries.x.rows(), kRowGrain, 10, [&](Index begin, Index end) {
          for (Index i = begin; i < end; ++i)
            into.value[i] = std::sqrt(found.row_variance(queries.x, i));
        });
      });
  return sd;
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
