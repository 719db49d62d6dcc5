#include "uncertainty/space_errors.hpp"

#include "rbf/centre_search.hpp"
#include "rbf/output_layer.hpp"
#include "uncertainty/degrees_of_freedom.hpp"

namespace planish::detail {
namespace {

std::unique_ptr<const Smoother> pilot_network(const std::shared_ptr<const NetworkDesign>& design,
                                              const Rows& rows, Workers& workers) {
  // These take the coverage of a network's own band, and of its slopes', from about 85% to 95%.
  constexpr Index kMoreCentres = 2;
  constexpr double kNarrowing = 0.8;
  constexpr double kLessRidge = 0.3;
  const auto data = std::make_shared<const NetworkResponse>(design, rows, workers);
  const auto [centres, best] = choose_centres(*data, {}, rows, workers);
  const Index count = std::min(kMoreCentres * centres.rows(), data->all.size());
  Units units = Units::alike(design->centres(count, 0, workers),
                             kNarrowing * best.spread / data->scaling.unit());
  // The rows can never show that the surface is flat, so a unit may be as large as the noise.
  const double ridge =
      std::min(kLessRidge * best.ridge, rows.total_weight() / static_cast<double>(rows.size()));
  DenseSolver layer = solve_output_layer(data->all, units, ridge, workers);
  OutputWeights output = output_of(layer.coefficients(), data->all);
  return std::make_unique<const RidgeNetwork>(data, std::move(units), std::move(layer),
                                              std::move(output));
}

/// Input rows of evenly spread sites, up to a few thousand, and evenly spread within a crowded one.
std::vector<Index> spread_rows(const RowOrder& order) {
  constexpr Index kMostSites = 4096;
  constexpr Index kMostRows = 65'536;
  const Index most_of_site = kMostRows / std::min(order.sites(), kMostSites);
  std::vector<Index> rows;
  for (Index site = 0; site < order.sites(); site += ceil_div(order.sites(), kMostSites)) {
    const Index size = order.rows_in(site, site + 1);
    const Index count = std::min(size, most_of_site);
    for (Index i = 0; i < count; ++i)
      rows.push_back(order.input_row(order.first_row(site) + (2 * i + 1) * size / (2 * count)));
  }
  return rows;
}

}  // namespace

SpaceErrors::SpaceErrors(const Smoother& fit, const std::shared_ptr<const NetworkDesign>& design,
                         const Rows& rows, Workers& workers)
    : fit_(fit),
      pilot_(pilot_network(design, rows, workers)),
      copies_(examine(design->distinct, rows).copies) {
  const std::vector<Index> picked = spread_rows(design->distinct);
  const Eigen::MatrixXd x = rows.x(picked, Eigen::indexing::all);
  const Eigen::ArrayXd weights = Eigen::ArrayXd::NullaryExpr(
      x.rows(), [&](Index i) { return weight_at(rows.weights, picked[i]); });
  Eigen::ArrayXd fitted(x.rows());
  Eigen::ArrayXd variances(x.rows());
  pilot_->evaluate({x}, {fitted.data(), variances.data()}, workers);
  constexpr double kMostLeverage = 0.999;
  const Eigen::ArrayXd leverages = (copies_ * weights * variances).min(kMostLeverage);
  const double distinct = static_cast<double>(rows.size()) / copies_;
  const double pilot_df = std::max(distinct * leverages.mean(), 1.0);
  const double fit_df = approximate_df(fit, design->distinct, rows, workers);
  df_ = std::max(fit_df, pilot_df);
  find_sizes(x, weights * (rows.response()(picked).array() - fitted).square() / (1 - leverages),
             fit_df, pilot_df, workers);
  dof_ = residual_dof(distinct, pilot_df, profile_df_);
}

void SpaceErrors::find_sizes(const Eigen::MatrixXd& x, Eigen::ArrayXd squares, double fit_df,
                             double pilot_df, Workers& workers) {
  const auto along_one = [&](double df) { return std::pow(df, 1 / static_cast<double>(x.cols())); };
  for (const auto& [j, profile] : find_profiles(x, squares, copies_, workers)) {
    sizes_.push_back({j, profile.factors(), profile.felt_by(along_one(fit_df), Variance::sampling),
                      profile.felt_by(along_one(pilot_df), Variance::posterior)});
    profile_df_ += profile.df() - 1;
  }
  variance_ = squares.mean();
}

double SpaceErrors::row_variance(const MatrixView& x, Index query) const {
  double variance = variance_;
  for (const Size& size : sizes_) variance *= size.of_row(x(query, size.predictor));
  return variance;
}

void SpaceErrors::evaluate_under_noise(const Smoother& smoother, Polyline Size::* felt,
                                       const Queries& queries, const Outputs& outputs,
                                       Workers& workers) const {
  const Index count = queries.x.rows();
  smoother.evaluate(queries, outputs, workers);
  Eigen::ArrayXd factors = Eigen::ArrayXd::Constant(count, copies_ * variance_);
  for (const Size& size : sizes_)
    factors *= queries.x.col(size.predictor).array().unaryExpr(std::cref(size.*felt));
  Eigen::Map<Eigen::ArrayXXd> variances(outputs.variance, count, outputs.size(queries) / count);
  variances = variances.abs().colwise() * factors;
}

void SpaceErrors::evaluate(Allowance allowance, const Queries& queries, const Outputs& outputs,
                           Workers& workers) const {
  evaluate_under_noise(fit_, &Size::felt_by_fit, queries, outputs, workers);
  if (allowance.bias == 0) return;
  const Index size = outputs.size(queries);
  Eigen::ArrayXd pilot(size);
  Eigen::ArrayXd doubt(size);
  evaluate_under_noise(*pilot_, &Size::felt_by_pilot, {queries.x},
                       {pilot.data(), doubt.data(), outputs.derivative}, workers);
  for (Index i = 0; i < size; ++i) {
    double& variance = outputs.variance[i];
    variance =
        squared_error(variance, doubt[i], square(outputs.value[i] - pilot[i]), allowance.bias);
    if (allowance.new_row) variance += row_variance(queries.x, i);
  }
}

}  // namespace planish::detail
