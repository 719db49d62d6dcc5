#include "additive/additive_noise.hpp"

#include "noise/correlation.hpp"
#include "support/dense.hpp"
#include "support/median.hpp"

namespace planish::detail {
namespace {

Observations with_known_time(const Observations& rows, Index time) {
  if (!rows.x.col(time).hasNaN()) return rows;
  std::vector<Index> known;
  for (Index i = 0; i < rows.size(); ++i) {
    if (!std::isnan(rows.x(i, time))) known.push_back(i);
  }
  return rows.subset(known);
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

}  // namespace

AdditiveNoise::AdditiveNoise(const AdditiveProblem& problem, const ReweightedFit& fit,
                             std::optional<Index> time, Workers& workers)
    : problem_(problem), time_(time) {
  constexpr Index kManyRows = 100'000;
  if (!time) return;
  const Observations rows = with_known_time(problem.rows, *time);
  if (rows.size() < kFewestRows) return;
  // A stretch of time tells whether all the rows are worth sorting, unless it has few times.
  if (rows.size() > kManyRows) {
    constexpr Index kEnoughTimes = 1000;
    examine(middle_stretch(rows, *time), fit, workers);
    if (!in_order_ && times_ >= kEnoughTimes) return;
  }
  examine(rows, fit, workers);
}

void AdditiveNoise::examine(const Observations& rows, const ReweightedFit& fit, Workers& workers) {
  // Fewer are doses or waves of a survey, whose means a curve may miss with no noise to blame.
  constexpr Index kFewestRepeatedTimes = 30;
  in_order_.reset();
  correlation_ = decay_ = 0;
  sharing_ = {};
  const SortedAxis axis(rows.x.col(time_.value_or(0)).data(), rows.size(), workers);
  times_ = axis.sites();
  if (times_ < (axis.has_ties() ? kFewestRepeatedTimes : kFewestRows)) return;

  // A trend takes up some of the noise, so the series that is examined keeps the trend.
  Eigen::VectorXd others = fit.coefficients;
  bool has_trend = false;
  for (Index term = 0; term < std::ssize(problem_.layout.terms); ++term) {
    const Term& options = problem_.layout.terms[term].term;
    if (!is_trend(options, time_) || options.by) continue;
    others(problem_.coordinates.of_term(term)).setZero();
    has_trend = true;
  }
  const Eigen::ArrayXd weights = rows.all_weights();
  const auto by_time = [&](const Eigen::VectorXd& coefficients) {
    const Eigen::ArrayXd left = rows.y.array() - problem_.links(rows, coefficients, workers);
    const Rows along_time{{rows.x.col(time_.value_or(0)).data(), rows.size(), 1},
                          left.data(),
                          weights.data(),
                          weights.data()};
    return OrderedResponse(axis, along_time, workers);
  };
  const auto standardized = [](const Sites& means) -> Eigen::ArrayXd {
    return Eigen::ArrayXd::Map(means.y, means.size) *
           Eigen::ArrayXd::Map(means.weight, means.size).sqrt();
  };
  const OrderedResponse series = by_time(others);
  if (has_trend) {
    examine_beside_trend(axis, series.sites, workers);
  } else {
    examine_residuals(standardized(series.sites));
  }
  // No series has a faster decay than this.
  decay_ =
      std::clamp(decay_, std::max(2 * correlation_ - 1, 0.0), 1 - 1 / static_cast<double>(times_));
  if (axis.has_ties()) {
    const OrderedResponse residuals = by_time(fit.coefficients);
    examine_sharing(standardized(residuals.sites), residuals.squares_within_sites(axis),
                    rows.size());
  }
  if (correlation_ == 0 && sharing_.of_mean == 1) return;
  std::vector<Index> order(rows.size());
  for (Index i = 0; i < rows.size(); ++i) order[i] = axis.input_row(i);
  in_order_.emplace(std::ranges::is_sorted(order) ? rows : rows.subset(order));
}

void AdditiveNoise::examine_beside_trend(const SortedAxis& axis, const Sites& means,
                                         Workers& workers) {
  constexpr double kDfOfStiffTrend = 4;
  const Rows series{{axis.site_x(), times_, 1}, means.y, means.weight, means.weight};
  const SerialTraits traits =
      examine_series(SortedAxis(axis.site_x(), times_, workers), series, workers);
  if (!traits.correlated_noise) return;
  const EffectiveNoise& noise = *traits.correlated_noise;
  correlation_ = std::min(noise.correlation(), 1 - 1 / static_cast<double>(times_));
  detail_ = traits.detail;
  const double inflation =
      noise.variance(kDfOfStiffTrend) / noise.variance(static_cast<double>(times_));
  decay_ = 1 - 2 * correlation_ / std::max(inflation - 1, 1e-3);
}

void AdditiveNoise::examine_sharing(const Eigen::ArrayXd& means, double squares_within,
                                    Index rows) {
  constexpr double kBeyondChance = 3;
  constexpr double kLargestRatio = 1e8;
  const auto times = static_cast<double>(times_);
  const double repeats = static_cast<double>(rows) - times;
  // Steps keep what a smooth term has taken out of the residuals themselves.
  const double between = std::max(
      means.square().mean(),
      (means.tail(times_ - 1) - means.head(times_ - 1)).square().mean() / (2 - 2 * correlation_));
  const double ratio = std::min(between / (squares_within / repeats), kLargestRatio);
  if (!(std::log(ratio) > kBeyondChance * std::sqrt(3 / times + 2 / repeats))) return;
  const double rows_a_time = static_cast<double>(rows) / times;
  const double own = 1 / (1 + (ratio - 1) / rows_a_time);
  sharing_ = {.own = own, .of_mean = own * ratio};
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
  Eigen::ArrayXd squares =
      sample.all_weights() *
      (sample.y.array() - problem_.links(sample, fit.coefficients, workers)).square();
  const double before = squares.mean();
  const double share =
      static_cast<double>(sample.size()) / static_cast<double>(problem_.rows.size());
  const double dependence = 1 + share * 2 * correlation_ * correlation_ / (1 - decay_ * decay_);
  const bool has_all_times = time_ && !problem_.rows.x.col(*time_).hasNaN();
  NoiseSizes sizes = NoiseSizes::find(problem_.layout, has_all_times ? time_ : std::nullopt,
                                      sample.x, squares, dependence, workers);
  if (!sizes.profiles.empty()) sizes.profiles[0].second.y *= squares.mean() / before;
  return sizes;
}

Eigen::MatrixXd AdditiveNoise::score_covariance(const NoiseSizes& sizes, Workers& workers) const {
  const auto compute = [&] {
    const Observations& rows = problem_.rows;
    const auto work = [&](const Chunk& chunk) {
      return RowSums{Column::Zero(chunk.count), rows.weights_in(chunk.begin, chunk.count) *
                                                    sizes.at(rows.x, chunk.begin, chunk.count)};
    };
    Eigen::MatrixXd products = sharing_.own * problem_.matrix.normal_equations(work, workers).gram;
    if (in_order_) products += products_along_time(*in_order_, sizes, workers);
    return problem_.coordinates.reduce_both_sides(products, workers);
  };
  return sizes.profiles.empty() ? even_score_covariance_.get(compute) : compute();
}

// With u the sum of one time's rows over the root of their weight, that is the sum over the times
// of u u' times what the rows share, and of u u' across times under the correlation.
Eigen::MatrixXd AdditiveNoise::products_along_time(const Observations& rows,
                                                   const NoiseSizes& sizes,
                                                   Workers& workers) const {
  constexpr double kAboveSubnormal = 1e-200;
  const ModelMatrix matrix(problem_.layout, rows.x);
  const double* time = rows.x.col(time_.value_or(0)).data();
  const double shared = sharing_.of_mean - sharing_.own;
  const Index size = problem_.layout.dense;
  Eigen::ArrayXXd half = Eigen::ArrayXXd::Zero(size, size);
  Eigen::ArrayXd past = Eigen::ArrayXd::Zero(size);  // The earlier times' u, decayed
  Eigen::ArrayXd present = past;
  std::vector<Index> touched;  // The elements of the present u that are not zero
  double weight = 0;
  const auto close_time = [&] {
    const double scale = 1 / std::sqrt(weight);
    const double lagged = sharing_.of_mean * correlation_;
    for (const Index k : touched) present[k] *= scale;
    for (const Index k : touched) {
      half.col(k) += present[k] * lagged * past;
      if (shared > 0) half.col(k) += present[k] * shared / 2 * present;
    }
    past = decay_ * past + kAboveSubnormal;
    for (const Index k : touched) past[k] += std::exchange(present[k], 0);
    touched.clear();
    weight = 0;
  };
  const auto add_rows = [&](const Chunk& chunk) {
    const Column weights = rows.weights_in(chunk.begin, chunk.count);
    const Column pulls = weights * sizes.at(rows.x, chunk.begin, chunk.count).sqrt();
    for (Index i = 0, row = chunk.begin; i < chunk.count; ++i, ++row) {
      weight += weights[i];
      for (const Segment& segment : chunk.segments) {
        for (int k = 0; k < segment.width; ++k) {
          const Index column = segment.first[i] + k;
          if (present[column] == 0) touched.push_back(column);
          present[column] += pulls[i] * segment.values(k, i);
          // A sum that is exactly zero must still count as touched.
          if (present[column] == 0) present[column] = kAboveSubnormal;
        }
      }
      if (row + 1 == rows.size() || time[row + 1] != time[row]) close_time();
    }
  };
  matrix.for_chunks_in_order(add_rows, workers);
  return half + half.transpose();
}

double AdditiveNoise::correlation() const {
  if (!in_order_) return 0;
  const double rows_a_time = static_cast<double>(in_order_->size()) / static_cast<double>(times_);
  return std::max(correlation_, (sharing_.of_mean - sharing_.own) / rows_a_time);
}

double AdditiveNoise::independent_stretches() const {
  return static_cast<double>(times_) * (1 - correlation_) / (correlation_ > 0 ? 20 : 1);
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
  if (!in_order_ || !penalties.is_searched()) return;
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
