#include "additive/additive_noise.hpp"

#include "noise/correlation.hpp"
#include "support/dense.hpp"
#include "support/median.hpp"
#include "uncertainty/noise_profile.hpp"

namespace planish::detail {
namespace {

Eigen::ArrayXd weights_of(const Observations& rows) {
  return Eigen::ArrayXd::NullaryExpr(rows.size(), [&](Index i) { return rows.weight(i); });
}

/// About the middle twentieth of the rows in time, or 30,000 if that is more.
Observations middle_stretch(const Observations& rows, Index time) {
  constexpr Index kSample = 1000;
  const Index reach = std::max<Index>(kSample / 40, 15'000 * kSample / rows.size());
  const Eigen::VectorXd times = rows.sample(kSample).x.col(time);
  const double first = order_statistic(times.data(), kSample, kSample / 2 - reach);
  const double last = order_statistic(times.data(), kSample, kSample / 2 + reach);
  std::vector<Index> picked;
  for (Index i = 0; i < rows.size(); ++i) {
    if (std::abs(rows.x(i, time) - (first + last) / 2) <= (last - first) / 2) picked.push_back(i);
  }
  return rows.subset(picked);
}

/// The columns along which the noise's size may change.
std::vector<Index> ordered_columns(const Layout& layout, std::optional<Index> time) {
  constexpr Index kMostLevelsWithSizes = 12;
  std::vector<Index> columns;
  if (time) columns.push_back(*time);
  for (const TermBasis& basis : layout.terms) {
    if (!basis.is_categorical() ||
        (basis.term.kind == TermKind::factor && basis.levels <= kMostLevelsWithSizes))
      columns.push_back(basis.term.column);
    if (basis.term.kind == TermKind::surface) columns.push_back(basis.term.second_column);
  }
  std::ranges::sort(columns);
  columns.erase(std::ranges::unique(columns).begin(), columns.end());
  return columns;
}

}  // namespace

Column NoiseSizes::at(const MatrixView& x, Index begin, Index count) const {
  Column factors = Column::Ones(count);
  for (const auto& [column, profile] : profiles)
    factors *= x.col(column).segment(begin, count).array().unaryExpr(std::cref(profile));
  return factors;
}

AdditiveNoise::AdditiveNoise(const AdditiveProblem& problem, const ReweightedFit& fit,
                             std::optional<Index> time, Workers& workers)
    : problem_(problem), time_(time) {
  constexpr Index kManyRows = 100'000;
  if (!time) return;
  // A stretch of time tells whether all the rows are worth sorting.
  if (problem.rows.size() > kManyRows) {
    examine(middle_stretch(problem.rows, *time), fit, workers);
    if (std::exchange(correlation_, 0) == 0) return;
  }
  examine(problem.rows, fit, workers);
}

void AdditiveNoise::examine(const Observations& rows, const ReweightedFit& fit, Workers& workers) {
  const SortedAxis axis(rows.x.col(time_.value_or(0)).data(), rows.size(), workers);
  if (axis.has_ties() || rows.size() < kFewestRows) return;
  std::vector<Index> order(rows.size());
  for (Index i = 0; i < rows.size(); ++i) order[i] = axis.input_row(i);

  // A trend takes up some of the noise, so the series that is examined keeps the trend.
  Eigen::VectorXd others = fit.coefficients;
  bool has_trend = false;
  for (Index term = 0; term < std::ssize(problem_.layout.terms); ++term) {
    const Term& options = problem_.layout.terms[term].term;
    if (!is_trend(options, time_) || options.by) continue;
    others(problem_.coordinates.of_term(term)).setZero();
    has_trend = true;
  }
  const Eigen::ArrayXd series = rows.y.array() - problem_.links(rows, others, workers);
  if (has_trend) {
    examine_beside_trend(axis, rows, series, workers);
  } else {
    examine_residuals((series * weights_of(rows).sqrt())(order));
  }
  if (correlation_ == 0) return;
  // No series has a faster decay than this.
  decay_ = std::clamp(decay_, std::max(2 * correlation_ - 1, 0.0),
                      1 - 1 / static_cast<double>(rows.size()));
  in_order_.emplace(std::ranges::is_sorted(order) ? rows : rows.subset(order));
}

void AdditiveNoise::examine_beside_trend(const SortedAxis& axis, const Observations& rows,
                                         const Eigen::ArrayXd& series, Workers& workers) {
  constexpr double kDfOfStiffTrend = 4;
  const Eigen::ArrayXd weights = weights_of(rows);
  const Rows along_time{{rows.x.col(time_.value_or(0)).data(), rows.size(), 1},
                        series.data(),
                        weights.data(),
                        weights.data()};
  const SerialTraits traits = examine_series(axis, along_time, workers);
  if (!traits.correlated_noise) return;
  const EffectiveNoise& noise = *traits.correlated_noise;
  correlation_ = std::min(noise.correlation(), 1 - 1 / static_cast<double>(series.size()));
  detail_ = traits.detail;
  const double inflation =
      noise.variance(kDfOfStiffTrend) / noise.variance(static_cast<double>(series.size()));
  decay_ = 1 - 2 * correlation_ / std::max(inflation - 1, 1e-3);
}

void AdditiveNoise::examine_residuals(const Eigen::ArrayXd& residuals) {
  constexpr double kBeyondChance = 3;
  constexpr Index kMostLags = 24;
  const Index size = residuals.size();
  const auto products = [&](Index lag) {
    return residuals.head(size - lag) * residuals.tail(size - lag);
  };
  if (!(products(1).sum() > kBeyondChance * std::sqrt(products(1).square().sum()))) return;
  const double variance = products(0).sum();
  const double first = products(1).sum();
  correlation_ = std::min(first / variance, 1 - 1 / static_cast<double>(size));
  // Each sum of covariances is the decay times the sum that starts one lag earlier.
  double earlier = 0;
  double later = 0;
  double covariance = first;
  for (Index lag = 2; lag <= std::min(kMostLags, size / 4) && covariance > first / 5; ++lag) {
    earlier += covariance;
    covariance = products(lag).sum();
    later += covariance;
  }
  decay_ = earlier > 0 ? later / earlier : correlation_;
}

NoiseSizes AdditiveNoise::sizes(const ReweightedFit& fit, Workers& workers) const {
  constexpr Index kRows = 4096;
  const Observations sample = problem_.rows.sample(kRows);
  const std::vector<Index> columns = ordered_columns(problem_.layout, time_);
  Eigen::ArrayXd squares =
      weights_of(sample) *
      (sample.y.array() - problem_.links(sample, fit.coefficients, workers)).square();
  const double before = squares.mean();
  const double share =
      static_cast<double>(sample.size()) / static_cast<double>(problem_.rows.size());
  const double dependence = 1 + share * 2 * correlation_ * correlation_ / (1 - decay_ * decay_);
  NoiseSizes sizes;
  for (const auto& [j, profile] :
       find_profiles(sample.x(Eigen::indexing::all, columns), squares, dependence, workers))
    sizes.profiles.emplace_back(columns[j], profile.factors());
  if (!sizes.profiles.empty()) sizes.profiles[0].second.y *= squares.mean() / before;
  return sizes;
}

Eigen::MatrixXd AdditiveNoise::score_covariance(const NoiseSizes& sizes, Workers& workers) const {
  const Observations& rows = in_order_ ? *in_order_ : problem_.rows;
  const ModelMatrix matrix(problem_.layout, rows.x);
  const auto variances = [&](const Chunk& chunk) -> Column {
    return rows.weights_in(chunk.begin, chunk.count) * sizes.at(rows.x, chunk.begin, chunk.count);
  };
  Eigen::MatrixXd products = matrix
                                 .normal_equations(
                                     [&](const Chunk& chunk) {
                                       return RowSums{Column::Zero(chunk.count), variances(chunk)};
                                     },
                                     workers)
                                 .gram;
  if (correlation_ > 0) {
    constexpr double kAboveSubnormal = 1e-200;
    Eigen::ArrayXd past = Eigen::ArrayXd::Zero(products.rows());  // The earlier rows, decayed
    Eigen::ArrayXXd lagged = Eigen::ArrayXXd::Zero(products.rows(), products.rows());
    const auto add_rows = [&](const Chunk& chunk) {
      const Column deviations = variances(chunk).sqrt();
      for (Index i = 0; i < chunk.count; ++i) {
        for (const Segment& segment : chunk.segments) {
          for (int k = 0; k < segment.width; ++k)
            lagged.col(segment.first[i] + k) += deviations[i] * segment.values(k, i) * past;
        }
        past = decay_ * past + kAboveSubnormal;
        for (const Segment& segment : chunk.segments)
          past.segment<4>(segment.first[i]) += deviations[i] * segment.values.col(i).array();
      }
    };
    matrix.for_chunks_in_order(add_rows, workers);
    products += correlation_ * (lagged + lagged.transpose()).matrix();
  }
  return problem_.coordinates.reduce_both_sides(products, workers);
}

// At REML's choice, each penalty's size over the dispersion equals its degrees of freedom, which
// the update of Wood and Fasiolo (2017) aims at. Here that size is first divided by how much more
// of it this noise would cause than independent noise.
void AdditiveNoise::adjust_lams(ReweightedFit& fit, Workers& workers) const {
  constexpr int kMostRounds = 60;
  constexpr double kSettledDf = 0.01;
  constexpr double kEagerness = 1.5;  // The plain update creeps.
  constexpr double kLongestStep = 3;
  const Penalties& penalties = problem_.coordinates.penalties();
  if (correlation_ == 0 || !penalties.is_searched()) return;
  const Eigen::MatrixXd covariance = score_covariance({}, workers);
  const LamRange range(fit.equations, penalties);
  const auto rows = static_cast<double>(problem_.rows.size());
  for (int round = 0; round < kMostRounds; ++round) {
    const PenalizedSolution solution = fit.solve(problem_, workers);
    const Eigen::MatrixXd inverse = solution.system.dense_inverse(workers);
    const Eigen::MatrixXd influence = product(inverse, covariance, workers);
    const Eigen::ArrayXd under_noise = influence.cwiseProduct(inverse).rowwise().sum();
    const Eigen::ArrayXd under_white =
        product(inverse, fit.equations.gram, workers).cwiseProduct(inverse).rowwise().sum();
    const Eigen::ArrayXd sizes = solution.coefficients.array().square();
    const Eigen::ArrayXd freedom =
        (solution.penalty > 0).select(solution.penalty.inverse() - inverse.diagonal().array(), 0);
    const double squares = solution.objective - (solution.penalty * sizes).sum();
    const double dispersion = squares / std::max(rows - influence.trace(), rows / 4);
    double change = 0;
    for (Index j = 0; j < fit.lams.size(); ++j) {
      const DiagonalPenalty& part = penalties.parts[j];
      const auto total = [&](const Eigen::ArrayXd& values) {
        return (part.weights * part.part_of(values)).sum();
      };
      const double ratio =
          dispersion * total(under_noise) / total(under_white) * total(freedom) / total(sizes);
      if (part.given || !(ratio > 0)) continue;
      const double step = std::clamp(kEagerness * std::log(ratio), -kLongestStep, kLongestStep);
      change = std::max(change, std::abs(step) * fit.lams[j] * total(freedom));
      fit.lams[j] *= std::exp(step);
    }
    fit.lams = range.clamp(fit.lams);
    if (change < kSettledDf) break;
  }
  fit.doubt.resize(0, 0);
  fit.adopt(problem_, fit.solve(problem_, workers), workers);
}

}  // namespace planish::detail
