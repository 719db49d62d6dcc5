#include "neighbors/ball_search.hpp"
#include "neighbors/kmeans.hpp"
#include "planish/rbf.hpp"
#include "rbf/spread_search.hpp"
#include "rbf/training.hpp"

namespace planish {

using namespace detail;

namespace {

constexpr Index kMostCentres = 2000;
constexpr Index kMostAutomaticCentres = 512;
/// A search fits and scores at most this many sites.
constexpr Index kMostSearchedSites = 10'000;

struct Choice {
  Eigen::MatrixXd centres;
  SpreadAndRidge tuning;
};

class CentreSearch {
 public:
  CentreSearch(const NetworkData& data, const RBFOptions& options, const Rows& rows,
               Workers& workers)
      : data_(data), options_(options), scoring_(options.criterion, rows), workers_(workers) {}

  /// Doubles the number of centres for as long as that clearly improves the score.
  [[nodiscard]] Choice run() const {
    constexpr double kClearGain = 0.01;
    if (options_.n_centers) return with(*options_.n_centers);
    const Index sites = data_.all.size();
    const Index most =
        std::min(kMostAutomaticCentres, sites <= 10 ? sites : std::max<Index>(10, sites / 2));
    const double start =
        1.5 * std::cbrt(std::min(sites, kMostSearchedSites)) * std::sqrt(data_.points.cols());
    Choice best = with(std::min(most, static_cast<Index>(start) + 2));
    while (best.centres.rows() < most) {
      Choice larger =
          with(std::min(most, 2 * best.centres.rows()), best.tuning.spread / data_.scaling.unit());
      if (!(larger.tuning.level < best.tuning.level - kClearGain)) break;
      best = std::move(larger);
    }
    return best;
  }

 private:
  /// More centres are costly to score, so their search starts near the `earlier` spread.
  [[nodiscard]] Choice with(Index count, std::optional<double> earlier = {}) const {
    Eigen::MatrixXd centres = kmeans(data_.points, data_.distinct, count, options_.seed, workers_);
    if (options_.n_centers && options_.spread.is_fixed() && options_.ridge.is_fixed()) {
      return {std::move(centres),
              {options_.spread.values()[0], options_.ridge.values()[0], 0, std::nullopt}};
    }
    const TrainingSet set = data_.subsample(kMostSearchedSites);
    const auto best_ridge = [&](double spread) {
      return RidgePath::of_features(set, Units::alike(centres, spread).answers(set.points),
                                    workers_)
          .select(options_.ridge, false, scoring_, workers_);
    };
    const double spacing = typical_spacing(PointTree(centres, workers_));
    const double cost =
        static_cast<double>(set.size() * count) * (10 + 0.1 * static_cast<double>(count));
    SpreadAndRidge tuning =
        select_spread(options_.spread, options_.ridge, best_ridge, data_.scaling,
                      earlier ? *earlier / 6 : std::min(0.15 * spacing, 0.1),
                      earlier ? *earlier : 2 * std::max(spacing, data_.scaling.extent()), cost,
                      scoring_, workers_);
    if (tuning.selection && set.step > 1) mark_estimated(*tuning.selection);
    return {std::move(centres), std::move(tuning)};
  }

  const NetworkData& data_;
  const RBFOptions& options_;
  Scoring scoring_;
  Workers& workers_;
};

void check(const RBFOptions& options) {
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

RBFNetwork RBFNetwork::fit(const MatrixView& x, const VectorView& y, const RBFOptions& options,
                           Weights weights, const Execution& execution) {
  auto sample = std::make_shared<const Sample>(x, y, std::move(weights));
  check(options);
  Workers workers(execution);
  const auto data = std::make_shared<const NetworkData>(sample->rows(), options.scale, workers);
  const TrainingSet& set = data->all;
  require(options.n_centers.value_or(1) <= set.size(), "n_centers", options.n_centers.value_or(1),
          "at most the number of distinct rows, ", set.size());
  auto [centres, tuning] = CentreSearch(*data, options, sample->rows(), workers).run();
  const double spread = tuning.spread / data->scaling.unit();
  Units units = Units::alike(std::move(centres), spread);
  OutputLayer layer(set, units, tuning.ridge, workers);
  Eigen::VectorXd unknowns = layer.best();

  const double within = set.response.squares_within_sites(set.order);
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
    converged = descend(loss, point, {options.max_iter, options.tol}, curve, workers);
    units = loss.unpack(point);
    layer = OutputLayer(set, units, tuning.ridge, workers);
    unknowns = layer.best();
  }
  if (curve.empty()) curve.push_back(layer.least_loss + within);

  // The units as `units()` reports them, so that a restored network predicts the very same.
  units = to_scaled({data->scaling.undo(units.centres), units.spreads * data->scaling.unit(), {}},
                    data->scaling);
  OutputWeights output{unknowns.tail(units.size()), set.mean + unknowns[0]};
  RBFNetwork model(std::move(sample),
                   std::make_shared<const RidgeNetwork>(data, std::move(units), std::move(layer),
                                                        std::move(output)),
                   std::move(tuning.selection), tuning.spread, tuning.ridge);
  model.loss_curve_ = std::move(curve);
  model.converged_ = converged;
  return model;
}

RBFNetwork RBFNetwork::restore(const MatrixView& x, const VectorView& y, const RBFOptions& options,
                               const RBFUnits& units, Weights weights, const Execution& execution) {
  auto sample = std::make_shared<const Sample>(x, y, std::move(weights));
  check(options);
  const Index count = units.centers.rows();
  require(options.spread.is_fixed() && options.ridge.is_fixed(), "spread and ridge", "a search",
          "fixed");
  require(count >= 1 && count <= kMostCentres && units.centers.cols() == x.cols() &&
              units.spreads.size() == count && units.coefficients.size() == count &&
              (units.spreads.array() > 0).all(),
          "units", "others", "those of a network with these predictors");
  Workers workers(execution);
  const auto data = std::make_shared<const NetworkData>(sample->rows(), options.scale, workers);
  const double ridge = options.ridge.values()[0];
  Units scaled = to_scaled(units, data->scaling);
  OutputLayer layer(data->all, scaled, ridge, workers);
  return {std::move(sample),
          std::make_shared<const RidgeNetwork>(data, std::move(scaled), std::move(layer),
                                               OutputWeights{units.coefficients, units.intercept}),
          std::nullopt, options.spread.values()[0], ridge};
}

}  // namespace planish
