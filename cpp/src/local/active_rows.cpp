#include "local/active_rows.hpp"

#include "support/median.hpp"

namespace planish::detail {
namespace {

/// Neighbouring rows, and the median deviation of their y, which a few outliers cannot move.
struct Stretch {
  std::vector<Index> rows;
  double spread = 0;
};

/// Whole sites are taken, so that the order of tied rows does not matter.
Stretch stretch_of(const RowOrder& order, const double* y, Index begin, Index end,
                   Workers& workers) {
  constexpr Index kSampledSites = 128;
  Stretch stretch;
  std::vector<double> values;
  for (Index site = begin; site < end; site += ceil_div(end - begin, kSampledSites)) {
    order.for_rows(site, site + 1, [&](Index /*site*/, Index row) {
      stretch.rows.push_back(row);
      values.push_back(y[row]);
    });
  }
  const double centre = median(values.data(), std::ssize(values), workers);
  for (double& value : values) value = std::abs(value - centre);
  stretch.spread = median(values.data(), std::ssize(values), workers);
  return stretch;
}

}  // namespace

std::vector<Index> active_rows(const RowOrder& order, const double* y, Workers& workers) {
  constexpr Index kMostStretches = 20;
  constexpr Index kFewestStretches = 4;
  constexpr Index kFewestRowsInStretch = 5;
  constexpr double kFlatShare = 0.1;
  const Index count =
      std::min({kMostStretches, order.rows() / kFewestRowsInStretch, order.sites()});
  if (count < kFewestStretches) return {};
  std::vector<Stretch> stretches;
  stretches.reserve(count);
  for (Index i = 0; i < count; ++i) {
    stretches.push_back(
        stretch_of(order, y, i * order.sites() / count, (i + 1) * order.sites() / count, workers));
  }
  // One stretch alone may be a burst of outliers, so the second liveliest sets the bar.
  std::ranges::sort(stretches, std::greater(), &Stretch::spread);
  const double bar = kFlatShare * stretches[1].spread;
  std::vector<Index> active;
  Index all = 0;
  for (const Stretch& stretch : stretches) {
    all += std::ssize(stretch.rows);
    if (stretch.spread >= bar)
      active.insert(active.end(), stretch.rows.begin(), stretch.rows.end());
  }
  return 4 * std::ssize(active) <= 3 * all ? active : std::vector<Index>();
}

}  // namespace planish::detail
