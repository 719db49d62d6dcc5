#include "uncertainty/noise_profile.hpp"

#include <numbers>

#include "spline/natural_spline.hpp"
#include "uncertainty/pilot.hpp"

namespace planish::detail {
namespace {

/// Runs of rows that never part a tie.
class RowBlocks {
 public:
  explicit RowBlocks(const Eigen::ArrayXd& x) {
    constexpr Index kMostBlocks = 64;
    constexpr Index kFewestRowsInBlock = 4;
    const Index rows = std::max(kFewestRowsInBlock, ceil_div(x.size(), kMostBlocks));
    for (Index row = 1; 2 * (x.size() - row) >= rows; ++row) {
      if (row - starts_.back() >= rows && x[row] > x[row - 1]) starts_.push_back(row);
    }
    starts_.push_back(x.size());
  }

  [[nodiscard]] Index size() const { return std::ssize(starts_) - 1; }
  [[nodiscard]] Eigen::ArrayXd counts() const {
    return Eigen::ArrayXd::NullaryExpr(size(), [this](Index block) {
      return static_cast<double>(starts_[block + 1] - starts_[block]);
    });
  }
  [[nodiscard]] Eigen::ArrayXd means(const Eigen::ArrayXd& values) const {
    return Eigen::ArrayXd::NullaryExpr(size(), [&](Index block) {
      return values.segment(starts_[block], starts_[block + 1] - starts_[block]).mean();
    });
  }

 private:
  std::vector<Index> starts_{0};
};

/// Neyman's smooth test (Ledwina 1994), on ever more cosines. `deviations` are the blocks' means
/// less the overall one, in standard deviations of one row.
bool is_uneven(const Eigen::ArrayXd& deviations, const Eigen::ArrayXd& ranks,
               const Eigen::ArrayXd& counts) {
  constexpr Index kMostCosines = 12;
  // Even noise passes once in 150 samples.
  constexpr double kCostOfCosine = 2.5;
  constexpr double kBeyondChance = 6;
  const Eigen::ArrayXd first = (std::numbers::pi * ranks).cos();
  Eigen::ArrayXd cosine = first;
  Eigen::ArrayXd previous = Eigen::ArrayXd::Ones(ranks.size());
  double evidence = 0;
  for (Index k = 1; k <= std::min(kMostCosines, ranks.size() - 1); ++k) {
    evidence += square((counts * cosine * deviations).sum()) / (counts * cosine.square()).sum();
    evidence -= kCostOfCosine;
    if (evidence > kBeyondChance) return true;
    previous = 2 * first * cosine - previous;
    previous.swap(cosine);
  }
  return false;
}

}  // namespace

NoiseProfile::NoiseProfile(const Eigen::ArrayXd& x, const Eigen::ArrayXd& squares,
                           double dependence, Workers& workers) {
  const RowBlocks blocks(x);
  if (blocks.size() < 2 || !std::isnormal(squares.mean())) return;
  const Eigen::ArrayXd relative = squares / squares.mean();
  counts_ = blocks.counts();
  const auto rows = static_cast<double>(x.size());
  ranks_ = blocks.means(Eigen::ArrayXd::LinSpaced(x.size(), 0.5, rows - 0.5)) / rows;

  // Sizes, unlike squares, are not ruled by a few outliers.
  const Eigen::ArrayXd sizes = relative.sqrt();
  // Residuals that are all alike, as those of 0/1 outcomes can be, would make any trifle evidence.
  constexpr double kLeastVarianceOfSizes = 0.1;
  const double variance = std::max(1 - square(sizes.mean()), kLeastVarianceOfSizes) * dependence;
  if (!is_uneven((blocks.means(sizes) - sizes.mean()) / std::sqrt(variance), ranks_, counts_))
    return;

  constexpr double kQuietest = 1e-6;
  constexpr double kNormalDispersion = 2;
  constexpr double kLongestStep = 3;
  constexpr int kRounds = 4;
  const Eigen::ArrayXd means = blocks.means(relative).max(kQuietest);
  const Eigen::ArrayXd scatter = (blocks.means(relative.square()) - means.square()) * counts_;
  const auto axis = std::make_shared<const SortedAxis>(ranks_.data(), ranks_.size(), workers);
  Eigen::ArrayXd factors = means;
  for (int round = 0; round < kRounds; ++round) {
    const double dispersion =
        std::max(kNormalDispersion, (scatter / factors.square()).sum() / (counts_ - 1).sum());
    const Eigen::ArrayXd working = factors.log() + (means / factors - 1).min(kLongestStep);
    const Rows points{
        {ranks_.data(), ranks_.size(), 1}, working.data(), counts_.data(), counts_.data()};
    const auto splines = natural_splines(axis, points, workers);
    const Selection found =
        rough_search(*splines, Scoring(EffectiveNoise(dispersion * dependence), points), workers);
    splines->fit(found.best_value, workers)->evaluate({points.x, true}, {factors.data()}, workers);
    factors = factors.exp();
    df_ = found.best_df;
  }
  factors_ = {blocks.means(x - x[0]) + x[0], factors};
}

Polyline NoiseProfile::felt_by(double df, Variance kind) const {
  if (!varies()) return factors_;
  // A local line under a Gaussian kernel stands for any fit. Its df is about 0.4 / width + 1.7.
  const double width = 0.4 / std::max(df - 1.7, 0.2);
  Polyline felt = factors_;
  for (Index block = 0; block < ranks_.size(); ++block) {
    const Eigen::ArrayXd t = (ranks_ - ranks_[block]) / width;
    const Eigen::ArrayXd kernel = (-0.5 * t.square()).max(-30.0).exp();
    const Eigen::ArrayXd shares =
        kernel * ((counts_ * kernel * t.square()).sum() - (counts_ * kernel * t).sum() * t);
    felt.y[block] =
        (counts_ * shares.square() * factors_.y).sum() / (counts_ * shares.square()).sum();
  }
  constexpr double kShareOfBias = 0.15;
  if (kind == Variance::posterior)
    felt.y = felt.y.max((1 - kShareOfBias) * felt.y + kShareOfBias * factors_.y.mean());
  return felt;
}

std::vector<std::pair<Index, NoiseProfile>> find_profiles(const Eigen::MatrixXd& x,
                                                          Eigen::ArrayXd& squares,
                                                          double dependence, Workers& workers) {
  std::vector<std::pair<Index, NoiseProfile>> profiles;
  for (Index j = 0; j < x.cols(); ++j) {
    workers.checkpoint();
    const SortedAxis axis(x.col(j).data(), x.rows(), workers);
    const Buffer<double> ordered = axis.gather(squares.data(), workers);
    using View = Eigen::Map<const Eigen::ArrayXd>;
    NoiseProfile profile(View(axis.row_x(), axis.rows()), View(ordered.data(), axis.rows()),
                         dependence, workers);
    if (!profile.varies()) continue;
    squares /= x.col(j).array().unaryExpr(std::cref(profile.factors()));
    profiles.emplace_back(j, std::move(profile));
  }
  return profiles;
}

}  // namespace planish::detail
