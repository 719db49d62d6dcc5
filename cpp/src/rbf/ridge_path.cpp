#include "rbf/ridge_path.hpp"

#include "support/lanes.hpp"

namespace planish::detail {
namespace {

/// Below this share of the largest eigenvalue, a ridge is lost in the rounding of the matrix.
constexpr double kLeastRidge = 1e-11;
/// Sites whose recurrences fit in the registers.
constexpr Index kStrip = Index{4} * kLanes;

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
    units.activation(pivot, set.points, column.data());
    column.noalias() -= factor.leftCols(rank) * factor.row(pivot).head(rank).transpose();
    column /= std::sqrt(largest);
    left -= column.array().square();
    left[pivot] = 0;
  }
  return std::nullopt;
}

/// The weighted constant, of length one. Projecting it out leaves the bias free.
Eigen::VectorXd constant_of(const TrainingSet& set) { return set.roots.matrix().normalized(); }

/// Some rows of the features, without the columns that are negligible there. Sites that follow each
/// other lie close together, so of narrow units that leaves few.
struct FeatureBlock {
  static constexpr Index kRows = 384;
  std::vector<Index> active;
  Eigen::MatrixXd weighted;

  FeatureBlock(const TrainingSet& set, const Eigen::MatrixXd& features, Index first) {
    // Even under the least ridge, this much changes only a fit's last few digits.
    constexpr double kNegligible = 1e-20;
    const auto rows = features.middleRows(first, std::min(kRows, set.size() - first));
    for (Index j = 0; j < rows.cols(); ++j) {
      if (j == 0 || rows.col(j).cwiseAbs().maxCoeff() > kNegligible) active.push_back(j);
    }
    weighted.resize(rows.rows(), std::ssize(active));
    for (Index k = 0; k < weighted.cols(); ++k)
      weighted.col(k) = rows.col(active[k]).array() * set.roots.segment(first, rows.rows());
  }
};

}  // namespace

RidgePath RidgePath::of_units(const TrainingSet& set, const Units& units, const GapProbes& probes,
                              Workers& workers) {
  RidgePath path = of_features(set, units.activations(set.points), probes.rises(units), workers);
  path.probes_ = &probes;
  return path;
}

RidgePath RidgePath::of_features(const TrainingSet& set, Eigen::MatrixXd features,
                                 const Eigen::MatrixXd& rises, Workers& workers) {
  const Index count = features.cols();
  const Eigen::VectorXd constant = constant_of(set);
  // Taking off a small mean would spoil a narrow unit's zeros, and doing so later loses no digits.
  Eigen::VectorXd later = Eigen::VectorXd::Zero(count);
  const double total = set.weights.sum();
  for (Index j = 0; j < count; ++j) {
    auto column = features.col(j).array();
    const double mean = (set.weights * column).sum() / total;
    if (square(mean) * total < 0.5 * (set.weights * column.square()).sum()) {
      later[j] = mean * std::sqrt(total);
    } else {
      column -= mean;
    }
  }
  std::vector<FeatureBlock> blocks;
  Eigen::MatrixXd gram = -later * later.transpose();
  for (Index first = 0; first < set.size(); first += FeatureBlock::kRows) {
    workers.checkpoint();
    const FeatureBlock& block = blocks.emplace_back(set, features, first);
    const Index active = std::ssize(block.active);
    Eigen::MatrixXd part = Eigen::MatrixXd::Zero(active, active);
    add_gram(part, block.weighted);
    for (Index b = 0; b < active; ++b) {
      for (Index a = b; a < active; ++a) gram(block.active[a], block.active[b]) += part(a, b);
    }
  }
  features.resize(0, 0);
  const Tridiagonal reduced(std::move(gram), workers);
  const Eigen::RowVectorXd later_turned = later.transpose() * reduced.q;
  RidgePath path(set, reduced, false);
  if (rises.size() > 0) path.rises_ = rises * reduced.q;
  const auto turn = [&](Index begin, Index end) {
    const FeatureBlock& block = blocks[begin / FeatureBlock::kRows];
    Eigen::MatrixXd rows = -constant.segment(begin, end - begin) * later_turned;
    rows.noalias() += block.weighted * reduced.q(block.active, Eigen::indexing::all).eval();
    return path.set_basis_rows(begin, rows);
  };
  path.projections_ =
      workers.sum_ranges(set.size(), FeatureBlock::kRows, 0.05 * static_cast<double>(count * count),
                         Eigen::VectorXd::Zero(count).eval(), turn);
  return path;
}

RidgePath RidgePath::of_kernel(const TrainingSet& set, double spread, const GapProbes& probes,
                               Workers& workers) {
  const Units units = Units::alike(set.points, spread);
  const auto as_kernel = [&](RidgePath path) {
    path.is_kernel_ = true;
    path.probes_ = &probes;
    path.rises_ = probes.rises(units);
    return path;
  };
  if (auto factor = low_rank_factor(set, units, set.size() / 2, workers))
    return as_kernel(of_features(set, std::move(*factor), {}, workers));
  Eigen::MatrixXd kernel = set.roots.matrix().asDiagonal() * units.activations(set.points) *
                           set.roots.matrix().asDiagonal();
  // Projects the constant out of both sides, and gives it an ordinary eigenvalue of its own.
  const Eigen::VectorXd constant = constant_of(set);
  Eigen::VectorXd image = kernel * constant;
  image -= 0.5 * (image.dot(constant) + set.weights.mean()) * constant;
  kernel.selfadjointView<Eigen::Lower>().rankUpdate(constant, image, -1);
  Tridiagonal reduced(std::move(kernel), workers);
  reduced.q -= constant * (constant.transpose() * reduced.q).eval();
  RidgePath path(set, reduced, true);
  path.projections_ = path.set_basis_rows(0, reduced.q);
  return as_kernel(std::move(path));
}

RidgePath::RidgePath(const TrainingSet& set, const Tridiagonal& reduced, bool complete)
    : set_(&set),
      complete_(complete),
      basis_(new_matrix(kStrip * ceil_div(set.size(), kStrip), reduced.diagonal.size())),
      diagonal_(reduced.diagonal),
      below_(reduced.below) {
  // Very wide units are all nearly the constant, whose rounding then sets the scale.
  size_ = std::max((diagonal_ + 2 * below_.cwiseAbs()).maxCoeff(), 1e-4 * set_->weights.sum());
}

/// Returns their part in the projections of y.
Eigen::VectorXd RidgePath::set_basis_rows(Index first, const Eigen::MatrixXd& rows) {
  for (Index row = 0; row < rows.rows(); row += kStrip) {
    Eigen::Map<Eigen::Matrix<double, kStrip, Eigen::Dynamic>> strip(
        basis_.data() + (first + row) * basis_.cols(), kStrip, basis_.cols());
    const Index count = std::min(kStrip, rows.rows() - row);
    strip.topRows(count) = rows.middleRows(row, count);
    strip.bottomRows(kStrip - count).setZero();
  }
  return rows.transpose() * (set_->roots * set_->y).segment(first, rows.rows()).matrix();
}

/// With T + ridge = L D L', the columns of basis / L' follow one from another.
struct RidgePath::Recurrence {
  Eigen::ArrayXd link;     ///< The elements below the diagonal of L
  Eigen::ArrayXd inverse;  ///< The diagonal of the inverse of D
  Eigen::ArrayXd share;    ///< Each column's share in the solution

  /// The weights of the turned features.
  [[nodiscard]] Eigen::VectorXd solution() const {
    Eigen::VectorXd weights = share;
    for (Index j = weights.size() - 1; j > 0; --j) weights[j - 1] -= link[j] * weights[j];
    return weights;
  }
};

/// Nothing if the ridge is lost in rounding.
auto RidgePath::recurrence(double ridge) const -> std::optional<Recurrence> {
  const double least = kLeastRidge * size_;
  if (!complete_ && ridge < least) return std::nullopt;
  const Eigen::ArrayXd zeros = Eigen::ArrayXd::Zero(basis_.cols());
  Recurrence steps{zeros, zeros, zeros};
  double link = 0;
  double projection = 0;
  double shifted_pivot = 1;
  for (Index j = 0; j < basis_.cols(); ++j) {
    const double coupling = j > 0 ? below_[j - 1] : 0;
    // By Sturm's rule, this stays positive only if every eigenvalue is well above rounding.
    shifted_pivot = diagonal_[j] + ridge - least / 2 - coupling * coupling / shifted_pivot;
    if (!(shifted_pivot > 0)) return std::nullopt;
    projection = projections_[j] - link * projection;
    steps.link[j] = link;
    steps.inverse[j] = 1 / (diagonal_[j] + ridge - link * coupling);
    steps.share[j] = projection * steps.inverse[j];
    link = below_[j] * steps.inverse[j];
  }
  return steps;
}

/// From the reduced equations alone.
Trial RidgePath::likelihood(const Recurrence& steps, double ridge, const Scoring& scoring) const {
  if (ridge == 0) return kUnusable;
  const TrainingSet& set = *set_;
  const double total = (set.weights * set.y.square()).sum();
  const double quadratic = (steps.share.square() / steps.inverse).sum();
  // The difference is good to about this share of the total.
  constexpr double kCancellation = 1e-13;
  const double squares =
      complete_ ? ridge * quadratic : std::max(total - quadratic, kCancellation * total);
  double log_determinant = -(ridge * steps.inverse).log().sum();
  // A complete basis holds the constant too, which is not random.
  if (complete_) log_determinant -= std::log1p(set.weights.mean() / ridge);
  return scoring.reml(squares + set.squares_within_sites, log_determinant, 1);
}

/// The ridges take turns on each strip of the basis, which is then read from memory only once.
void RidgePath::score(std::span<const double> ridges, const Scoring& scoring, Trial* out) const {
  const TrainingSet& set = *set_;
  std::vector<std::optional<Recurrence>> steps;
  for (const double ridge : ridges) steps.push_back(recurrence(ridge));
  const bool by_likelihood = scoring.criterion() == Criterion::reml;
  // A kernel's soundness, and its weights, come from the residuals.
  const Index visited_rows = is_kernel_ || !by_likelihood ? basis_.rows() : 0;
  Eigen::ArrayXXd products(visited_rows, std::ssize(ridges));
  Eigen::ArrayXXd diagonals(visited_rows, std::ssize(ridges));
  for (Index first = 0; first < visited_rows; first += kStrip) {
    for (Index r = 0; r < std::ssize(ridges); ++r) {
      if (!steps[r]) continue;
      const auto& [link, inverse, share] = *steps[r];
      using Strip = Eigen::Array<double, kStrip, 1>;
      Strip column = Strip::Zero();
      Strip product = column;
      Strip diagonal = column;
      const double* basis = basis_.data() + first * basis_.cols();
      for (Index j = 0; j < basis_.cols(); ++j, basis += kStrip) {
        column = Eigen::Map<const Strip>(basis) - link[j] * column;
        product += share[j] * column;
        diagonal += inverse[j] * column * column;
      }
      products.col(r).segment<kStrip>(first) = product;
      diagonals.col(r).segment<kStrip>(first) = diagonal;
    }
  }
  for (Index r = 0; r < std::ssize(ridges); ++r) {
    out[r] = kUnusable;
    if (!steps[r]) continue;
    const auto site_fits = [&] {
      const auto product = products.col(r).head(set.size()) / set.roots;
      const auto diagonal = diagonals.col(r).head(set.size());
      return complete_ ? SiteFits{product, diagonal, ridges[r]}
                       : SiteFits{set.y - product, 1 - set.weights / set.weights.sum() - diagonal};
    };
    const SiteFits fits = visited_rows > 0 ? site_fits() : SiteFits{};
    const Eigen::VectorXd weights =
        is_kernel_ ? (set.weights * fits.residuals / (complete_ ? 1 : ridges[r])).matrix().eval()
                   : steps[r]->solution();
    if (is_kernel_ && !is_sound(set, weights, 1e-8)) continue;
    out[r] = by_likelihood
                 ? likelihood(*steps[r], ridges[r], scoring.for_share(set.share_of_rows()))
                 : fits.score(set, scoring);
    if (rises_.size() > 0)
      out[r].score = scoring.with_cost(out[r].score, probes_->cost(rises_ * weights));
  }
}

Selection RidgePath::select(const Smoothing& ridge, bool may_interpolate, const Scoring& scoring,
                            Workers& workers,
                            const std::function<Trial(double)>& score_tiny) const {
  constexpr Index kAtOnce = 8;
  const auto score_some = [&](std::span<const double> values, Trial* out) {
    score(values, scoring, out);
    if (scoring.criterion() == Criterion::reml) return;
    for (Index i = 0; score_tiny && i < std::ssize(values) && values[i] < kLeastRidge * size_; ++i)
      out[i] = score_tiny(values[i]);
  };
  const Objective objective{
      .exact = score_some,
      .width = kAtOnce,
      .nanoseconds = 0.2 * kAtOnce * static_cast<double>(basis_.size() + 20 * basis_.rows()),
      .reports_progress = false};
  const SearchSpace space{
      .low = 2 * kLeastRidge * size_,
      .high = 10 * size_,
      .step = 10,
      .effort = {.refinements = 320},
      .most = 1e6 * size_,
      .with_zero = may_interpolate,
      .tolerance = set_->picks.is_whole() ? std::nullopt : std::optional(kSubsampleTolerance)};
  return detail::select(ridge, space, objective, scoring, workers);
}

}  // namespace planish::detail
