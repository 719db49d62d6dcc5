#include "noise/octaves.hpp"

#include <numbers>

#include "support/lanes.hpp"

namespace planish::detail {
namespace {

/// The noise's local size is taken over stretches of at least this many differences. Of a longer
/// stretch, no more are looked at.
constexpr Index kStretchLength = 48;
constexpr Index kMostStretches = 40;

/// The squared third differences from block `first` on, of which `count` are wanted. Their
/// coefficients are tilted so that a line gives zero on any x. A divided difference would see only
/// the closest pair of random x.
PLANISH_INLINE Lanes squared_differences(const SiteSeries& series, Index first, Index count) {
  const auto load = [&](const Eigen::ArrayXd& values, int k) {
    return Lanes::load(&values[first + k], count, k + 1);
  };
  constexpr std::array kEven{-1.0, 3.0, -3.0, 1.0};
  const Lanes start = load(series.x, 0);
  const Lanes inverse_length = 1.0 / (load(series.x, 3) - start);
  std::array<Lanes, 4> offsets{0.0, (load(series.x, 1) - start) * inverse_length,
                               (load(series.x, 2) - start) * inverse_length, 1.0};
  const Lanes centre = 0.25 * (offsets[1] + offsets[2] + 1.0);
  Lanes along = 0.0;
  Lanes spread = 0.0;
  for (int k = 0; k < 4; ++k) {
    offsets[k] -= centre;
    along += kEven[k] * offsets[k];
    spread += square(offsets[k]);
  }
  const Lanes tilt = along / spread;
  Lanes difference = 0.0;
  Lanes norm = 0.0;
  for (int k = 0; k < 4; ++k) {
    const Lanes coefficient = kEven[k] - tilt * offsets[k];
    difference += coefficient * (load(series.y, k) - load(series.y, 0));
    norm += square(coefficient) / load(series.weight, k);
  }
  return difference / norm * difference;
}

/// Some of the squared differences at the series' present length of block.
class Differences {
 public:
  /// `blocks` is how many of the series' elements are in use, and `run` how many make a run.
  Differences(const SiteSeries& series, Index blocks, Index run, Index stretches)
      : squares_(std::min(blocks, stretches * 2 * kStretchLength) + kLanes), ends_(stretches) {
    const Index most = stretches < kMostStretches ? 2 * kStretchLength : kStretchLength;
    // A difference belongs to the stretch that holds its middle.
    const auto start_of = [&](Index stretch) {
      return std::max<Index>(stretch * blocks / stretches - 2, 0);
    };
    Index count = 0;
    for (Index stretch = 0; stretch < stretches; ++stretch) {
      const Index end = std::min(start_of(stretch + 1), start_of(stretch) + most);
      for (Index first = start_of(stretch); first < end; first += run - first % run) {
        const Index last = std::min(end, first - first % run + run - 3);
        for (Index i = first; i < last; i += kLanes)
          squared_differences(series, i, last - i).store(&squares_[count + i - first]);
        count += std::max<Index>(last - first, 0);
      }
      ends_[stretch] = count;
    }
  }

  [[nodiscard]] Index size() const { return ends_.back(); }
  [[nodiscard]] auto all() const { return squares_.head(size()); }
  [[nodiscard]] auto in(Index stretch) const {
    const Index begin = stretch > 0 ? ends_[stretch - 1] : 0;
    return squares_.segment(begin, ends_[stretch] - begin);
  }

 private:
  Eigen::ArrayXd squares_;
  std::vector<Index> ends_;
};

/// Each stretch's variance, from the sizes of its differences, which one outlier moves little.
Eigen::ArrayXd local_variances(const Differences& differences, Index stretches) {
  constexpr double kQuietest = 1e-4;
  Eigen::ArrayXd variances(stretches);
  for (Index stretch = 0; stretch < stretches; ++stretch)
    variances[stretch] = std::numbers::pi / 2 * square(differences.in(stretch).sqrt().mean());
  return variances.max(kQuietest * variances.mean());
}

/// Puts each site that is far from both of its neighbours, on one side of them, level with the
/// nearer. That leaves steps alone. Returns the variance that it takes away.
double level_spikes(SiteSeries& series, const Eigen::ArrayXd& local) {
  constexpr double kSpike = 30;  // In variances
  const Index size = series.y.size();
  double* y = series.y.data();
  double removed = 0;
  for (Index stretch = 0; stretch < local.size(); ++stretch) {
    const Index end = std::min(size - 1, (stretch + 1) * size / local.size());
    const double limit = kSpike * local[stretch];
    for (Index i = std::max<Index>(1, stretch * size / local.size()); i < end; ++i) {
      if (series.weight[i] * (y[i] - y[i - 1]) * (y[i] - y[i + 1]) <= limit) [[likely]]
        continue;
      const double level =
          std::clamp(y[i], std::min(y[i - 1], y[i + 1]), std::max(y[i - 1], y[i + 1]));
      const double excess = series.weight[i] * square(y[i] - level);
      if (excess <= limit) continue;
      removed += excess;
      y[i] = level;
    }
  }
  return removed / static_cast<double>(size);
}

struct Trimmed {
  double ratio;  ///< The mean square over the local variance
  double kept;   ///< The number of differences that it rests on
};

/// Starts from a guess at the ratio, since half of the differences may hold a feature.
Trimmed trim(const Differences& differences, const Eigen::ArrayXd& local, double ratio) {
  constexpr double kCut = 2.7 * 2.7;
  constexpr double kShareOfNormalVariance = 0.935;  // What that cut leaves, once it has settled
  constexpr double kLeastKeptShare = 0.4;
  constexpr int kRounds = 4;
  double kept = 0;
  for (int round = 0; round < kRounds; ++round) {
    const double kept_before = std::exchange(kept, 0);
    Lanes squares = 0.0;
    double expected = 0;
    for (Index stretch = 0; stretch < local.size(); ++stretch) {
      const auto values = differences.in(stretch);
      const double limit = kCut * ratio * local[stretch];
      Lanes count = 0.0;
      for (Index i = 0; i < values.size(); i += kLanes) {
        const Lanes value = Lanes::load(values.data() + i, values.size() - i, HUGE_VAL);
        squares += (value < limit) & value;
        count += (value < limit) & 1.0;
      }
      kept += sum(count);
      expected += sum(count) * local[stretch];
    }
    const auto size = static_cast<double>(differences.size());
    if (kept < kLeastKeptShare * size) return {differences.all().mean() / local.mean(), size};
    ratio = sum(squares) / expected / kShareOfNormalVariance;
    if (kept == kept_before) break;
  }
  return {ratio, kept};
}

/// Pools the first `blocks` elements in pairs, in place.
void pool_pairs(SiteSeries& series, Index blocks) {
  for (Index i = 0; i < blocks / 2; ++i) {
    const double weight = series.weight[2 * i] + series.weight[2 * i + 1];
    const double share = series.weight[2 * i + 1] / weight;
    series.x[i] = series.x[2 * i] + share * (series.x[2 * i + 1] - series.x[2 * i]);
    series.y[i] = series.y[2 * i] + share * (series.y[2 * i + 1] - series.y[2 * i]);
    series.weight[i] = weight;
  }
}

}  // namespace

void SiteSeries::set(Index i, const RowOrder& order, const Rows& rows, Index begin, Index end) {
  const Index leading = order.input_row(order.first_row(begin));
  x[i] = rows.x(leading, 0);
  y[i] = rows.y[leading];
  weight[i] = weight_at(rows.weights, leading);
  if (order.rows_in(begin, end) == 1) return;
  Eigen::Array3d sums(0, 0, weight[i]);
  for (Index ordered = order.first_row(begin) + 1; ordered < order.first_row(end); ++ordered) {
    const Index row = order.input_row(ordered);
    sums +=
        weight_at(rows.weights, row) * Eigen::Array3d(rows.x(row, 0) - x[i], rows.y[row] - y[i], 1);
  }
  weight[i] = sums[2];
  x[i] += sums[0] / weight[i];
  y[i] += sums[1] / weight[i];
}

SiteSeries SiteSeries::of(const RowOrder& order, const Rows& rows, Index runs, Index length,
                          Workers& workers) {
  const Index size = runs * length;
  SiteSeries series{Eigen::ArrayXd(size), Eigen::ArrayXd(size), Eigen::ArrayXd(size), length};
  for (Index run = 0; run < runs; ++run) {
    const Index first = (order.sites() - length) * run / std::max<Index>(runs - 1, 1);
    workers.for_ranges(length, kRowGrain, 4, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i)
        series.set(run * length + i, order, rows, first + i, first + i + 1);
    });
  }
  if (rows.silent == 0) return series;
  std::vector<Index> heard;
  for (Index i = 0; i < size; ++i) {
    if (series.weight[i] > kSilentWeight * static_cast<double>(rows.size())) heard.push_back(i);
  }
  return {series.x(heard), series.y(heard), series.weight(heard), std::ssize(heard)};
}

Octaves measure_octaves(SiteSeries series) {
  constexpr Index kFewestBlocks = 7;
  // Neighbouring differences share blocks, so this many are worth one that is independent.
  constexpr double kOverlap = 2.31;
  // The local variances of even noise scatter by this much.
  constexpr double kChanceUnevenness = 1.15;
  constexpr double kMostShareCut = 0.07;
  constexpr double kMostCutByChance = 5;
  constexpr double kMostLostByChance = 2;
  constexpr int kSpikeRounds = 2;

  Index blocks = series.x.size();
  Index run = series.run_length;
  const Index stretches = std::clamp<Index>(blocks / kStretchLength, 1, kMostStretches);
  Differences differences(series, blocks, run, stretches);
  Eigen::ArrayXd local;
  Octaves octaves;
  // A large spike inflates its stretch's variance, and so hides smaller ones.
  for (int round = 0;; ++round) {
    local = local_variances(differences, stretches);
    if (!std::isnormal(local.minCoeff()) || !std::isfinite(local.sum())) return {};
    const double removed = round < kSpikeRounds ? level_spikes(series, local) : 0;
    if (removed == 0) break;
    octaves.outlier_variance += removed;
    differences = Differences(series, blocks, run, stretches);
  }
  // Where the noise is uneven, its loudest stretches count for most.
  const double evenness = std::min(1.0, kChanceUnevenness / (local / local.mean()).square().mean());

  for (double guess = 1;;) {
    const auto [ratio, kept] = trim(differences, local, guess);
    const auto size = static_cast<double>(differences.size());
    Octave octave{ratio * local.mean(), differences.all().mean(), evenness * kept / kOverlap + 0.5};
    octave.has_features = size - kept > std::max(kMostShareCut * size, kMostCutByChance) &&
                          octave.plain_variance > kMostLostByChance * octave.variance;
    if (!std::isnormal(octave.variance) || !std::isnormal(octave.plain_variance)) break;
    if (octaves.by_length.empty()) {
      octaves.outlier_variance += std::max(octave.plain_variance - octave.variance, 0.0);
    } else {
      // Heavy tails lose less to the cut in longer blocks, which would look like correlation.
      const Octave& first = octaves.by_length[0];
      octave.variance = std::min(octave.variance,
                                 octave.plain_variance * (first.variance / first.plain_variance));
    }
    octaves.by_length.push_back(octave);
    if (run / 2 < kFewestBlocks) break;
    pool_pairs(series, blocks);
    blocks /= 2;
    run /= 2;
    guess = 2 * ratio;
    differences = Differences(series, blocks, run, stretches);
  }
  return octaves;
}

}  // namespace planish::detail
