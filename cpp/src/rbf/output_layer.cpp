#include "rbf/output_layer.hpp"

#include "support/dense.hpp"

namespace planish::detail {
namespace {

/// Weighted rows of the design: one, the units' answers, and y.
Eigen::MatrixXd design_rows(const TrainingSet& set, const Units& units, Index begin, Index end) {
  Eigen::MatrixXd rows(end - begin, units.size() + 2);
  rows.col(0).setOnes();
  for (Index unit = 0; unit < units.size(); ++unit)
    units.answer(unit, set.points.middleRows(begin, end - begin), rows.col(unit + 1).data());
  rows.rightCols(1) = set.y.segment(begin, end - begin);
  rows.array().colwise() *= set.roots.segment(begin, end - begin);
  return rows;
}

/// Folds blocks of `block` sites into a few partial results, which bounds the memory.
template <class Fold>
std::vector<Eigen::MatrixXd> fold_blocks(const TrainingSet& set, const Units& units, Index block,
                                         Workers& workers, const Fold& fold) {
  const Index width = units.size() + 2;
  const Index grain = block * ceil_div(ceil_div(set.size(), block), 8);
  std::vector<Eigen::MatrixXd> parts(ceil_div(set.size(), grain));
  workers.for_ranges(
      set.size(), grain, units.nanoseconds() + 0.03 * static_cast<double>(width * width),
      [&](Index begin, Index end) {
        parts[begin / grain].setZero(width, width);
        for (Index first = begin; first < end; first += block) {
          workers.checkpoint();
          fold(parts[begin / grain], design_rows(set, units, first, std::min(end, first + block)));
        }
      });
  return parts;
}

}  // namespace

OutputLayer::OutputLayer(const TrainingSet& set, const Units& units, double ridge,
                         Workers& workers) {
  // Without any ridge, units that doubles cannot tell apart, or that all but miss every row, would
  // get weights of pure rounding.
  ridge = std::max(ridge, 1e-20 * set.weights.sum());
  if (!reduce_by_products(set, units, ridge, workers))
    reduce_by_reflections(set, units, ridge, workers);
}

/// The normal equations take a quarter of the time. Returns false if they would lose digits.
bool OutputLayer::reduce_by_products(const TrainingSet& set, const Units& units, double ridge,
                                     Workers& workers) {
  constexpr double kMostLoss = 1e9;
  const Index unknowns = units.size() + 1;
  Eigen::MatrixXd products = Eigen::MatrixXd::Zero(unknowns + 1, unknowns + 1);
  const auto add = [](Eigen::MatrixXd& sum, const Eigen::MatrixXd& rows) {
    sum.selfadjointView<Eigen::Lower>().rankUpdate(rows.transpose());
  };
  for (const Eigen::MatrixXd& part : fold_blocks(set, units, units.grain(), workers, add)) {
    workers.checkpoint();
    products += part;
  }
  lower = products.topLeftCorner(unknowns, unknowns);
  lower.diagonal().tail(units.size()).array() += ridge;
  const Eigen::VectorXd sizes = lower.diagonal();
  if (!cholesky_in_place(lower, workers) ||
      !(sizes.dot(inverse_diagonal(lower, workers)) < kMostLoss))
    return false;
  target =
      lower.triangularView<Eigen::Lower>().solve(products.row(unknowns).head(unknowns).transpose());
  least_loss = products(unknowns, unknowns) - target.squaredNorm();
  return least_loss * 1e6 >= products(unknowns, unknowns);
}

void OutputLayer::reduce_by_reflections(const TrainingSet& set, const Units& units, double ridge,
                                        Workers& workers) {
  const Index unknowns = units.size() + 1;
  Eigen::MatrixXd upper = Eigen::MatrixXd::Zero(unknowns + 1, unknowns + 1);
  upper.diagonal().segment(1, units.size()).setConstant(std::sqrt(ridge));
  const auto add = [&](Eigen::MatrixXd& triangle, const Eigen::MatrixXd& rows) {
    reflect_in(triangle, rows, workers);
  };
  for (const Eigen::MatrixXd& part : fold_blocks(set, units, 1024, workers, add)) add(upper, part);
  lower = upper.topLeftCorner(unknowns, unknowns).transpose();
  target = upper.col(unknowns).head(unknowns);
  least_loss = upper(unknowns, unknowns) * upper(unknowns, unknowns);
}

Eigen::VectorXd OutputLayer::variances(const Eigen::MatrixXd& answers) const {
  Eigen::MatrixXd design(answers.rows(), answers.cols() + 1);
  design << Eigen::VectorXd::Ones(answers.rows()), answers;
  lower.transpose().triangularView<Eigen::Upper>().solveInPlace<Eigen::OnTheRight>(design);
  return design.rowwise().squaredNorm();
}

SiteFits OutputLayer::site_fits(const TrainingSet& set, const Units& units,
                                const OutputWeights& output, Workers& workers) const {
  SiteFits fits{Eigen::ArrayXd(set.size()), Eigen::ArrayXd(set.size())};
  workers.for_ranges(
      set.size(), units.grain(), 5 * units.nanoseconds(), [&](Index begin, Index end) {
        const Index count = end - begin;
        const Eigen::MatrixXd answers = units.answers(set.points.middleRows(begin, count));
        fits.residuals.segment(begin, count) = set.y.segment(begin, count) -
                                               (output.intercept - set.mean) -
                                               (answers * output.coefficients).array();
        // A leverage can round to one, where a unit serves a single row and the ridge is tiny.
        fits.others_share.segment(begin, count) =
            (1 - set.weights.segment(begin, count) * variances(answers).array()).max(1e-16);
      });
  return fits;
}

RidgeNetwork::RidgeNetwork(std::shared_ptr<const NetworkData> data, Units units, OutputLayer layer,
                           OutputWeights output)
    : Network(data->scaling, std::move(units)), data_(std::move(data)), layer_(std::move(layer)) {
  set_output(std::move(output));
}

void RidgeNetwork::diagnose(Diagnostics& rows, Workers& workers) const {
  layer_.site_fits(data_->all, units(), output(), workers).store_in(data_->all, rows);
}

ResidualSum RidgeNetwork::residual_sum(Workers& workers) const {
  const SiteFits fits = layer_.site_fits(data_->all, units(), output(), workers);
  const TrainingSet& set = data_->all;
  return {
      set.response.squares_within_sites(set.order) + (set.weights * fits.residuals.square()).sum(),
      static_cast<double>(set.order.rows() - set.size()) + fits.others_share.sum()};
}

}  // namespace planish::detail
