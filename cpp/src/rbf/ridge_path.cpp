#include "rbf/ridge_path.hpp"

#include "support/dense.hpp"

namespace planish::detail {
namespace {

/// Below this share of the largest eigenvalue, a ridge is lost in the rounding of the matrix.
constexpr double kLeastRidge = 1e-11;

/// Columns F with F F' equal to the kernel matrix up to rounding, if at most `most` are needed.
std::optional<Eigen::MatrixXd> low_rank_factor(const TrainingSet& set, const Units& units,
                                               Index most, Workers& workers) {
  constexpr double kRounding = 2e-15;
  Eigen::MatrixXd factor(set.size(), most);
  Eigen::ArrayXd left = Eigen::ArrayXd::Ones(set.size());
  for (Index rank = 0; rank < most; ++rank) {
    workers.checkpoint();
    Index pivot = 0;
    const double largest = left.maxCoeff(&pivot);
    if (largest < kRounding) return factor.leftCols(rank);
    auto column = factor.col(rank);
    units.answer(pivot, set.points, column.data());
    column.noalias() -= factor.leftCols(rank) * factor.row(pivot).head(rank).transpose();
    column /= std::sqrt(largest);
    left -= column.array().square();
    left[pivot] = 0;
  }
  return std::nullopt;
}

/// The weighted constant, of length one. Projecting it out leaves the bias free.
Eigen::VectorXd constant_of(const TrainingSet& set) { return set.roots.matrix().normalized(); }

}  // namespace

bool is_sound(const TrainingSet& set, const Eigen::VectorXd& coefficients, double tolerance) {
  return std::numeric_limits<double>::epsilon() * coefficients.stableNorm() <=
         tolerance * set.y.matrix().stableNorm() / std::sqrt(set.size());
}

RidgePath RidgePath::of_features(const TrainingSet& set, Eigen::MatrixXd features,
                                 Workers& workers) {
  const Eigen::VectorXd constant = constant_of(set);
  features.array().colwise() *= set.roots;
  features -= constant * (constant.transpose() * features).eval();
  Eigen::MatrixXd gram = Eigen::MatrixXd::Zero(features.cols(), features.cols());
  constexpr Index kRows = 1024;
  for (Index first = 0; first < set.size(); first += kRows) {
    workers.checkpoint();
    gram.selfadjointView<Eigen::Lower>().rankUpdate(
        features.middleRows(first, std::min(kRows, set.size() - first)).transpose());
  }
  Tridiagonal reduced(std::move(gram), workers);
  workers.for_ranges(
      set.size(), kRows, 0.05 * static_cast<double>(reduced.q.size()),
      [&](Index begin, Index end) { features.middleRows(begin, end - begin) *= reduced.q; });
  RidgePath path(set, false);
  path.finish(std::move(features), std::move(reduced.diagonal), std::move(reduced.below));
  return path;
}

RidgePath RidgePath::of_kernel(const TrainingSet& set, double spread, Workers& workers) {
  const Units units = Units::alike(set.points, spread);
  if (auto factor = low_rank_factor(set, units, set.size() / 2, workers)) {
    RidgePath path = of_features(set, std::move(*factor), workers);
    path.is_kernel_ = true;
    return path;
  }
  Eigen::MatrixXd kernel =
      set.roots.matrix().asDiagonal() * units.answers(set.points) * set.roots.matrix().asDiagonal();
  // Projects the constant out of both sides, and gives it an ordinary eigenvalue of its own.
  const Eigen::VectorXd constant = constant_of(set);
  Eigen::VectorXd image = kernel * constant;
  image -= 0.5 * (image.dot(constant) + set.weights.mean()) * constant;
  kernel.selfadjointView<Eigen::Lower>().rankUpdate(constant, image, -1);
  Tridiagonal reduced(std::move(kernel), workers);
  reduced.q -= constant * (constant.transpose() * reduced.q).eval();
  RidgePath path(set, true);
  path.is_kernel_ = true;
  path.finish(std::move(reduced.q), std::move(reduced.diagonal), std::move(reduced.below));
  return path;
}

void RidgePath::finish(Eigen::MatrixXd basis, Eigen::VectorXd diagonal, Eigen::VectorXd below) {
  basis_ = std::move(basis);
  diagonal_ = std::move(diagonal);
  below_ = std::move(below);
  projections_ = basis_.transpose() * (set_->roots * set_->y).matrix();
  // Very wide units are all nearly the constant, whose rounding then sets the scale.
  size_ = std::max((diagonal_ + 2 * below_.cwiseAbs()).maxCoeff(), 1e-4 * set_->weights.sum());
}

std::optional<SiteFits> RidgePath::at(double ridge) const {
  const TrainingSet& set = *set_;
  const double least = kLeastRidge * size_;
  if (!complete_ && ridge < least) return std::nullopt;
  // With T + ridge = L D L', the columns of basis / L' follow one from another.
  Eigen::ArrayXd column = Eigen::ArrayXd::Zero(set.size());
  Eigen::ArrayXd product = column;
  Eigen::ArrayXd diagonal = column;
  double link = 0;
  double projection = 0;
  double shifted_pivot = 1;
  for (Index j = 0; j < basis_.cols(); ++j) {
    const double coupling = j > 0 ? below_[j - 1] : 0;
    const double pivot = diagonal_[j] + ridge - link * coupling;
    // By Sturm's rule, this stays positive only if every eigenvalue is well above rounding.
    shifted_pivot = diagonal_[j] + ridge - least / 2 - coupling * coupling / shifted_pivot;
    if (!(shifted_pivot > 0)) return std::nullopt;
    projection = projections_[j] - link * projection;
    const double inverse = 1 / pivot;
    const double share = projection * inverse;
    const double* basis = basis_.col(j).data();
    for (Index i = 0, size = set.size(); i < size; ++i) {
      const double entry = column[i] = basis[i] - link * column[i];
      product[i] += share * entry;
      diagonal[i] += inverse * entry * entry;
    }
    link = below_[j] * inverse;
  }
  product /= set.roots;
  SiteFits fits = complete_
                      ? SiteFits{product, diagonal, ridge}
                      : SiteFits{set.y - product, 1 - set.weights / set.weights.sum() - diagonal};
  if (is_kernel_ && !is_sound(set, set.weights * fits.residuals / (complete_ ? 1 : ridge), 1e-8))
    return std::nullopt;
  return fits;
}

Selection RidgePath::select(const Smoothing& ridge, bool may_interpolate, const Scoring& scoring,
                            Workers& workers) const {
  const auto score = [&](double value) {
    const auto fits = at(may_interpolate ? value : std::max(value, kLeastRidge * size_));
    return fits ? fits->score(*set_, scoring) : kUnusable;
  };
  const Objective objective{
      .exact = Objective::one_at_a_time(score),
      .nanoseconds = 0.3 * static_cast<double>(basis_.size() + 20 * basis_.rows()),
      .reports_progress = false};
  const SearchSpace space{.low = 2 * kLeastRidge * size_,
                          .high = 10 * size_,
                          .step = 10,
                          .most = 1e6 * size_,
                          .with_zero = may_interpolate,
                          .thorough = false};
  return detail::select(ridge, space, objective, scoring, workers);
}

}  // namespace planish::detail
