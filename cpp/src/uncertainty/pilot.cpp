#include "uncertainty/pilot.hpp"

#include "noise/octaves.hpp"
#include "spline/lam_choice.hpp"
#include "spline/natural_spline.hpp"

namespace planish::detail {
namespace {

/// Runs of sites, none of which has over its share of the sites or of the range.
SiteSeries pool_into(Index blocks, const SortedAxis& axis, const Rows& rows, Workers& workers) {
  const double* x = axis.site_x();
  const double width = axis.range() / static_cast<double>(blocks);
  const Index length = ceil_div(axis.sites(), blocks);
  std::vector<Index> starts{0};
  for (Index site = 0; site < axis.sites(); starts.push_back(site))
    site =
        std::upper_bound(x + site, x + std::min(axis.sites(), site + length), x[site] + width) - x;
  const Index count = std::ssize(starts) - 1;
  SiteSeries pooled{Eigen::ArrayXd(count), Eigen::ArrayXd(count), Eigen::ArrayXd(count), count};
  const Index block_rows = ceil_div(axis.rows(), count);
  workers.for_ranges(count, ceil_div(kRowGrain, block_rows), 3.0 * static_cast<double>(block_rows),
                     [&](Index begin, Index end) {
                       for (Index block = begin; block < end; ++block)
                         pooled.set(block, axis, rows, starts[block], starts[block + 1]);
                     });
  return pooled;
}

}  // namespace

Selection rough_search(const SplineFactory& splines, const Scoring& scoring, Workers& workers) {
  SearchSpace space = splines.search_space(scoring.criterion());
  space.step = 16;
  space.effort = {.refinements = 8};
  return search(space, splines.objective(scoring, workers), scoring, workers);
}

Pilot::Pilot(const std::shared_ptr<const SortedAxis>& axis, const Rows& rows,
             const Scoring& scoring, double detail, Workers& workers) {
  constexpr double kFewestBlocks = 512;
  constexpr double kBlocksADf = 12;
  // With fewer, the scatter within the sites is most of what is known of the noise.
  constexpr Index kFewestPooledSites = 256;
  const auto blocks = static_cast<Index>(std::max(kFewestBlocks, kBlocksADf * detail));
  if (rows.size() < 3 * blocks || axis->sites() < kFewestPooledSites) {
    grid_ = Eigen::Map<const Eigen::ArrayXd>(axis->site_x(), axis->sites());
    splines_ = natural_splines(axis, rows, workers);
    choose_lam(scoring, workers);
    return;
  }
  const SiteSeries pooled = pool_into(blocks, *axis, rows, workers);
  grid_ = pooled.x;
  const Rows points{{pooled.x.data(), grid_.size(), 1},
                    pooled.y.data(),
                    pooled.weight.data(),
                    pooled.weight.data()};
  const auto order = std::make_shared<const SortedAxis>(grid_.data(), grid_.size(), workers);
  splines_ = natural_splines(order, points, workers);
  // Under Cp, pooling moves every score by the same amount.
  const Scoring of_blocks = scoring.criterion() == Criterion::cp
                                ? scoring
                                : Scoring(
                                      Criterion::automatic, Scoring::kForSmoothingSplines, points,
                                      [&]() -> const RowOrder& { return *order; }, workers);
  choose_lam(of_blocks, workers);
}

void Pilot::choose_lam(const Scoring& scoring, Workers& workers) {
  lam_ = rough_search(*splines_, scoring, workers).best_value;
  // On a smooth curve, REML already smooths less than would be best.
  undersmoothing_ = scoring.criterion() == Criterion::reml ? 1 : 3;
}

PilotFit Pilot::unbiased(Workers& workers) const {
  // The rows can never show that the curve is straight, so it keeps about 3.5 df.
  constexpr double kStiffest = 4e-4;
  const double total_weight = splines_->search_space(Criterion::reml).high;
  return at(std::min(lam_ / undersmoothing_, kStiffest * total_weight), workers);
}

PilotFit Pilot::with_df(double df, Workers& workers) const {
  const auto [least, most] = splines_->df_limits(workers);
  return at(lam_for_df(*splines_, std::clamp(df, least, most), workers), workers);
}

}  // namespace planish::detail
