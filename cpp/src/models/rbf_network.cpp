#include "models/option_checks.hpp"
#include "models/sample.hpp"
#include "planish/rbf.hpp"
#include "rbf/centre_search.hpp"
#include "rbf/training.hpp"

namespace planish {

using namespace detail;

namespace {

constexpr Index kMostCentres = 2000;

void check_network(const RBFOptions& options) {
  check_spread_and_ridge(options.spread, options.ridge, options.criterion);
  if (options.n_centers) require_between("n_centers", *options.n_centers, 1, kMostCentres);
  require(options.max_iter >= 1, "max_iter", options.max_iter, "at least 1");
  require(options.tol >= 0 && std::isfinite(options.tol), "tol", options.tol,
          "zero or more, and finite");
}

Units to_scaled(const RBFUnits& units, const Scaling& scaling) {
  return {scaling.apply(units.centers), units.spreads / scaling.unit()};
}

}  // namespace

RBFUnits RBFModel::units() const {
  const auto& network = dynamic_cast<const Network&>(smoother());
  return {network.scaling().undo(network.units().centres),
          network.units().spreads * network.scaling().unit(), network.output().coefficients,
          network.output().intercept};
}

Eigen::VectorXd RBFNetwork::scales() const {
  const Scaling& scaling = dynamic_cast<const Network&>(smoother()).scaling();
  const Index count = data().x.cols();
  const Eigen::MatrixXd corners = scaling.undo(Eigen::Vector2d(0, 1).replicate(1, count));
  return (corners.row(1) - corners.row(0)) / scaling.unit();
}

Eigen::MatrixXd RBFNetwork::precision_factor() const {
  return dynamic_cast<const RidgeNetwork&>(smoother()).layer().lower.triangularView<Eigen::Lower>();
}

RBFNetwork RBFNetwork::fit(const Design& x, const VectorView& y, const RBFOptions& options,
                           Weights weights, const Execution& execution) {
  Workers workers(execution);
  auto sample = std::make_shared<const Sample>(x, y, std::move(weights), workers);
  check_network(options);
  const auto data = std::make_shared<const NetworkResponse>(
      sample->design().network(options.scale, workers), sample->rows(), workers);
  const TrainingSet& set = data->all;
  require_of_rows(options.n_centers.value_or(1) <= set.size(), true, "n_centers",
                  options.n_centers.value_or(1), "at most the number of distinct rows, ",
                  set.size());
  auto [centres, tuning] = choose_centres(*data, options, sample->rows(), workers);
  const double spread = tuning.spread / data->scaling.unit();
  Units units = Units::alike(std::move(centres), spread);
  DenseSolver layer = solve_output_layer(set, units, tuning.ridge, workers);
  Eigen::VectorXd unknowns = layer.coefficients();

  const double within = set.squares_within_sites;
  std::vector<double> curve;
  bool converged = true;
  if (options.solver == Solver::gradient) {
    unknowns.setZero();
    // Exact fits would otherwise chase a share of a loss that is only rounding.
    const double least = layer.least_loss + within + 1e-22 * layer.target.squaredNorm();
    converged = descend(output_loss(layer, within), unknowns,
                        {options.max_iter, options.tol, least}, curve, workers);
  }
  if (options.train_units) {
    const UnitLoss loss(set, tuning.ridge, units.spreads[0], within, workers);
    Eigen::VectorXd point = loss.pack(units);
    converged = descend(loss, point, {options.max_iter, options.tol}, curve, workers) && converged;
    units = loss.unpack(point);
    layer = solve_output_layer(set, units, tuning.ridge, workers);
    unknowns = layer.coefficients();
  }
  if (curve.empty()) curve.push_back(layer.least_loss + within);

  // The units as `units()` reports them, so that a restored network predicts the very same.
  units = to_scaled({data->scaling.undo(units.centres), units.spreads * data->scaling.unit(), {}},
                    data->scaling);

  RBFNetwork model(std::move(sample),
                   std::make_shared<const RidgeNetwork>(data, std::move(units), std::move(layer),
                                                        output_of(unknowns, set)),
                   std::move(tuning.selection), options.errors, tuning.spread, tuning.ridge);
  model.loss_curve_ = std::move(curve);
  model.converged_ = converged;
  return model;
}

RBFNetwork RBFNetwork::restore(const Design& x, const VectorView& y, const RBFOptions& options,
                               const RBFUnits& units, Weights weights, const Execution& execution) {
  Workers workers(execution);
  auto sample = std::make_shared<const Sample>(x, y, std::move(weights), workers);
  check_network(options);
  const Index count = units.centers.rows();
  require(options.spread.is_fixed() && options.ridge.is_fixed(), "spread and ridge", "a search",
          "fixed");
  require(count >= 1 && count <= kMostCentres && units.centers.cols() == x.x().cols() &&
              units.spreads.size() == count && units.coefficients.size() == count &&
              (units.spreads.array() > 0).all(),
          "units", "others", "those of a network with these predictors");
  const auto data = std::make_shared<const NetworkResponse>(
      sample->design().network(options.scale, workers), sample->rows(), workers);
  const double ridge = options.ridge.values()[0];
  Units scaled = to_scaled(units, data->scaling);
  DenseSolver layer = solve_output_layer(data->all, scaled, ridge, workers);
  return {std::move(sample),
          std::make_shared<const RidgeNetwork>(data, std::move(scaled), std::move(layer),
                                               OutputWeights{units.coefficients, units.intercept}),
          std::nullopt,
          options.errors,
          options.spread.values()[0],
          ridge};
}

}  // namespace planish
