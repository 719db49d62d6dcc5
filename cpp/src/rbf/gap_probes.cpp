#include "rbf/gap_probes.hpp"

#include <numeric>

namespace planish::detail {
namespace {

constexpr Index kProbedGaps = 6;
/// The start, one near each end, five between, and the end.
constexpr Index kProbesInGap = 9;

double range_of(const Eigen::Ref<const Eigen::ArrayXd>& values) {
  return values.maxCoeff() - values.minCoeff();
}

}  // namespace

GapProbes GapProbes::for_search(const TrainingSet& set, const Scoring& scoring) {
  GapProbes probes;
  if (!scoring.traits() || range_of(set.y) == 0) return probes;
  if (set.points.cols() == 1) {
    probes.add_gaps_on_axis(set);
  } else {
    probes.add_gaps_in_space(set);
  }
  return probes;
}

/// The allowance follows how much y varies around the gap, so that a true peak may lie in it.
void GapProbes::add_gaps_on_axis(const TrainingSet& set) {
  constexpr double kShareOfNearbyRange = 0.1;
  constexpr double kShareOfWholeRange = 0.01;
  const double* x = set.points.data();
  std::vector<Index> starts(set.size() - 1);
  std::iota(starts.begin(), starts.end(), 0);
  const Index count = std::min(kProbedGaps, std::ssize(starts));
  // Rounded, so that the gaps of a grid tie in any unit, and the first of those are taken.
  const auto by_width = [x](Index i) { return std::pair(-std::round(1e9 * (x[i + 1] - x[i])), i); };
  std::ranges::partial_sort(starts, starts.begin() + count, {}, by_width);
  for (const Index start : std::span(starts).first(count)) {
    const double reach = 0.51 * (x[start + 1] - x[start]);
    Index first = std::max<Index>(start - 1, 0);
    Index last = std::min(start + 2, set.size() - 1);
    while (first > 0 && x[first - 1] > x[start] - reach) --first;
    while (last + 1 < set.size() && x[last + 1] < x[start + 1] + reach) ++last;
    gaps_.push_back(
        {set.points.row(start), set.points.row(start + 1),
         std::max(kShareOfNearbyRange * range_of(set.y.segment(first, last - first + 1)),
                  kShareOfWholeRange * range_of(set.y))});
  }
}

/// Joins the site that is farthest from those taken so far to the nearest of them. Such a line may
/// cross any part of the surface, so only a swing as large as y itself counts.
void GapProbes::add_gaps_in_space(const TrainingSet& set) {
  const double allowance = range_of(set.y);
  const auto distances_to = [](const auto& points, const Eigen::RowVectorXd& point) {
    return (points.rowwise() - point).rowwise().squaredNorm().eval();
  };
  Eigen::MatrixXd taken(kProbedGaps + 1, set.points.cols());
  taken.row(0) = set.points.row(0);
  Eigen::VectorXd distances = distances_to(set.points, taken.row(0));
  for (Index count = 1; count <= kProbedGaps; ++count) {
    Index farthest = 0;
    Index nearest = 0;
    distances.maxCoeff(&farthest);
    taken.row(count) = set.points.row(farthest);
    distances_to(taken.topRows(count), taken.row(count)).minCoeff(&nearest);
    gaps_.push_back({taken.row(nearest), taken.row(count), allowance});
    distances = distances.cwiseMin(distances_to(set.points, taken.row(count)));
  }
}

Eigen::MatrixXd GapProbes::rises(const Units& units) const {
  if (gaps_.empty()) return Eigen::MatrixXd(0, units.size());
  Eigen::MatrixXd points(kProbesInGap * std::ssize(gaps_), units.centres.cols());
  Index row = 0;
  for (const Gap& gap : gaps_) {
    // Narrow units swing about one spread beyond the last row, and then die away.
    const double near = std::min(0.05, units.spreads[0] / (gap.end - gap.start).norm());
    for (const double share : {0.0, near, 0.1, 0.3, 0.5, 0.7, 0.9, 1 - near, 1.0})
      points.row(row++) = gap.start + share * (gap.end - gap.start);
  }
  Eigen::MatrixXd rises = units.activations(points);
  for (row = rises.rows() - 1; row >= 0; --row)
    rises.row(row) -= rises.row(row - row % kProbesInGap);
  return rises;
}

double GapProbes::cost(const Eigen::VectorXd& rises) const {
  // A slight overshoot tips the choice between fits that the rows cannot tell apart. Its cost
  // levels off, since a true peak has one too; only past the allowance does the cost soar.
  constexpr double kSlightShare = 0.3;
  constexpr double kCostOfSlightOvershoot = 3;
  constexpr double kCostOfOneAllowance = 2;
  double total = 0;
  for (Index i = 0; i < std::ssize(gaps_); ++i) {
    const auto along = rises.segment(i * kProbesInGap, kProbesInGap);
    const double end = along[kProbesInGap - 1];
    const double overshoot =
        std::max(along.maxCoeff() - std::max(end, 0.0), std::min(end, 0.0) - along.minCoeff());
    const double allowances = overshoot / gaps_[i].allowance;
    total += kCostOfSlightOvershoot * std::log1p(square(allowances / kSlightShare)) +
             kCostOfOneAllowance * square(std::max(allowances - 1, 0.0));
  }
  return total;
}

}  // namespace planish::detail
