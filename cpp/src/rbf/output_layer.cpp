#include "rbf/output_layer.hpp"

namespace planish::detail {
namespace {

/// A constant, and then the units' activations at the sites.
class UnitBasis final : public DenseBasis {
 public:
  UnitBasis(const TrainingSet& set, const Units& units) : set_(set), units_(units) {}

  [[nodiscard]] Index rows() const override { return set_.size(); }
  [[nodiscard]] Index size() const override { return units_.size() + 1; }
  [[nodiscard]] Index grain() const override { return units_.grain(); }
  [[nodiscard]] double nanoseconds() const override { return units_.nanoseconds(); }

  void write(Index begin, Eigen::Ref<Eigen::MatrixXd> out) const override {
    out.col(0).setOnes();
    for (Index unit = 0; unit < units_.size(); ++unit)
      units_.activation(unit, set_.points.middleRows(begin, out.rows()), out.col(unit + 1).data());
  }

 private:
  const TrainingSet& set_;
  const Units& units_;
};

Eigen::VectorXd variances_of(const DenseSolver& layer, const Eigen::MatrixXd& activations,
                             double bias) {
  Eigen::MatrixXd basis_rows(activations.rows(), activations.cols() + 1);
  basis_rows.col(0).setConstant(bias);
  basis_rows.rightCols(activations.cols()) = activations;
  return layer.variances(std::move(basis_rows));
}

}  // namespace

DenseSolver solve_output_layer(const TrainingSet& set, const Units& units, double ridge,
                               Workers& workers) {
  // Without any ridge, units that doubles cannot tell apart, or that all but miss every row, would
  // get weights of pure rounding.
  ridge = std::max(ridge, 1e-20 * set.weights.sum());
  return {UnitBasis(set, units), set.y, set.roots, {.order = 0, .first = 1}, ridge, workers};
}

SiteFits site_fits_of(const DenseSolver& layer, const TrainingSet& set, const Units& units,
                      const OutputWeights& output, Workers& workers) {
  SiteFits fits{Eigen::ArrayXd(set.size()), Eigen::ArrayXd(set.size())};
  workers.for_ranges(
      set.size(), units.grain(), 5 * units.nanoseconds(), [&](Index begin, Index end) {
        const Index count = end - begin;
        const Eigen::MatrixXd activations = units.activations(set.points.middleRows(begin, count));
        fits.residuals.segment(begin, count) = set.y.segment(begin, count) -
                                               (output.intercept - set.mean) -
                                               (activations * output.coefficients).array();
        // A leverage can round to one, where a unit serves a single row and the ridge is tiny.
        fits.others_share.segment(begin, count) =
            (1 - set.weights.segment(begin, count) * variances_of(layer, activations, 1).array())
                .max(1e-16);
      });
  return fits;
}

RidgeNetwork::RidgeNetwork(std::shared_ptr<const NetworkResponse> data, Units units,
                           DenseSolver layer, OutputWeights output)
    : Network(data->scaling, std::move(units)), data_(std::move(data)), layer_(std::move(layer)) {
  set_output(std::move(output));
}

Eigen::VectorXd RidgeNetwork::variances(const Eigen::MatrixXd& activations, double bias,
                                        Workers& /*workers*/) const {
  return variances_of(layer_, activations, bias);
}

ErrorSums RidgeNetwork::visit_rows(const Visit& visit, Workers& workers) const {
  return site_fits_of(layer_, data_->all, units(), output(), workers).visit(data_->all, visit);
}

}  // namespace planish::detail
