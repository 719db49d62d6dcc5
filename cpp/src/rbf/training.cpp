#include "rbf/training.hpp"

namespace planish::detail {

DifferentiableLoss output_loss(const DenseSolver& layer, double constant) {
  return [&layer, constant](const Eigen::VectorXd& point, Eigen::VectorXd& gradient) {
    const Eigen::VectorXd misfit =
        layer.lower.transpose().triangularView<Eigen::Upper>() * point - layer.target;
    gradient = layer.lower.triangularView<Eigen::Lower>() * (2 * misfit);
    return misfit.squaredNorm() + layer.least_loss + constant;
  };
}

Eigen::VectorXd UnitLoss::pack(const Units& units) const {
  Eigen::MatrixXd table(units.size(), units.centres.cols() + 1);
  table << units.centres / step_, units.spreads.log().matrix();
  return table.reshaped();
}

Units UnitLoss::unpack(const Eigen::VectorXd& point) const {
  const Index columns = set_.points.cols();
  const Eigen::MatrixXd table = point.reshaped(point.size() / (columns + 1), columns + 1);
  return {table.leftCols(columns) * step_, table.col(columns).array().max(-100.0).min(100.0).exp()};
}

// The output weights are at their best, so their own change adds nothing to the gradient.
double UnitLoss::operator()(const Eigen::VectorXd& point, Eigen::VectorXd& gradient) const {
  const Units units = unpack(point);
  const DenseSolver layer = solve_output_layer(set_, units, ridge_, workers_);
  const Eigen::VectorXd best = layer.coefficients();
  const auto coefficients = best.tail(units.size());
  const Index columns = set_.points.cols();
  const Eigen::MatrixXd none = Eigen::MatrixXd::Zero(units.size(), columns + 1);
  const auto task = [&](Index begin, Index end) {
    const Index count = end - begin;
    const auto points = set_.points.middleRows(begin, count);
    const Eigen::MatrixXd activations = units.activations(points);
    const Eigen::ArrayXd pull =
        set_.weights.segment(begin, count) *
        (set_.y.segment(begin, count) - best[0] - (activations * coefficients).array());
    Eigen::MatrixXd part = none;
    for (Index unit = 0; unit < units.size(); ++unit) {
      for (Index j = 0; j < columns; ++j) {
        const auto offset = points.col(j).array() - units.centres(unit, j);
        part(unit, j) = step_ * (pull * activations.col(unit).array() * offset).sum();
        part(unit, columns) += (pull * activations.col(unit).array() * offset.square()).sum();
      }
      part.row(unit) *= -4 * coefficients[unit] * units.rate(unit);
    }
    return part;
  };
  // A fixed number of partial sums keeps memory independent of rows times units.
  constexpr Index kParts = 64;
  const Index grain = units.grain();
  const auto part_of = [&](Index begin, Index end) {
    Eigen::MatrixXd part = none;
    for (; begin < end; begin += grain) {
      workers_.checkpoint();
      part += task(begin, std::min(end, begin + grain));
    }
    return part;
  };
  gradient = workers_
                 .sum_ranges(set_.size(), grain * ceil_div(set_.size(), kParts * grain),
                             2 * units.nanoseconds(), none, part_of)
                 .reshaped();
  return layer.least_loss + constant_;
}

}  // namespace planish::detail
