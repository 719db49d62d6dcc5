#include "selection/data_traits.hpp"

#include <numeric>

#include "support/lanes.hpp"

namespace planish::detail {
namespace {

/// The most sites in one divided difference.
constexpr Index kLongestRun = 9;

/// The rows of one site that share a value of y.
struct EqualRows {
  double y;
  Index count;
};

/// Ascending by y. Empty for a site so large that it needs no care, and would be slow to sort.
std::vector<EqualRows> equal_rows(const RowOrder& order, const Rows& rows, Index site) {
  constexpr Index kLargestSite = 2048;
  if (order.rows_in(site, site + 1) > kLargestSite) return {};
  std::vector<double> values;
  order.for_rows(site, site + 1, [&](Index /*site*/, Index row) {
    values.push_back(rows.y[order.input_row(row)]);
  });
  std::ranges::sort(values);
  std::vector<EqualRows> groups;
  for (const double value : values) {
    if (groups.empty() || groups.back().y != value) groups.push_back({value, 0});
    ++groups.back().count;
  }
  return groups;
}

/// How often rows agree in y, within a site and between neighbouring sites.
class Agreement {
 public:
  void add(const std::vector<EqualRows>& site, const std::vector<EqualRows>& next_site) {
    double size = 0;
    double last_count = 0;
    for (const auto& [y, whole_count] : site) {
      const auto count = static_cast<double>(whole_count);
      common_factor_ = std::gcd(common_factor_, whole_count);
      ++groups_;
      size += count;
      squared_counts_ += count * count;
      next_to_equal_ += count * last_count;
      last_count = count;
      const auto match = std::ranges::lower_bound(next_site, y, {}, &EqualRows::y);
      if (match != next_site.end() && match->y == y)
        equal_across_ += count * static_cast<double>(match->count);
    }
    rows_ += size;
    squared_sizes_ += size * size;
    for (const EqualRows& group : next_site)
      pairs_across_ += size * static_cast<double>(group.count);
  }

  [[nodiscard]] bool is_constant_within_sites() const { return next_to_equal_ == 0; }

  /// Counts and rounded values agree by chance, and then they do so about as often with the next
  /// value, or with the next site.
  [[nodiscard]] double copies() const {
    // Chance makes this many counts all even once in 4,000 times.
    constexpr Index kGroupsToShowFactor = 12;
    constexpr double kBeyondChance = 3;
    const double factor = groups_ >= kGroupsToShowFactor ? static_cast<double>(common_factor_) : 1;
    // The pairs that remain once that factor is taken out.
    const auto pairs = [&](double squares) {
      return (squares / square(factor) - rows_ / factor) / 2;
    };
    const double rate_across = pairs_across_ > 0 ? equal_across_ / pairs_across_ : 0;
    const double by_chance =
        std::max(rate_across * pairs(squared_sizes_), next_to_equal_ / square(factor));
    const bool is_beyond_chance = pairs(squared_counts_) >= kBeyondChance * (by_chance + 1);
    return is_beyond_chance ? squared_counts_ / rows_ : factor;
  }

 private:
  Index groups_ = 0;
  Index common_factor_ = 0;
  double rows_ = 0;
  double squared_counts_ = 0;
  double squared_sizes_ = 0;
  double next_to_equal_ = 0;  ///< Pairs within a site whose values are adjacent there
  double equal_across_ = 0;
  double pairs_across_ = 0;
};

Agreement agreement_of(const RowOrder& order, const Rows& rows) {
  constexpr Index kSampledRows = 2048;
  constexpr Index kFewestSampledSites = 12;
  const Index stride = std::max<Index>(
      1, std::min(order.rows() / kSampledRows, order.sites() / kFewestSampledSites));
  Agreement agreement;
  std::vector<EqualRows> next;
  for (Index site = 0; site < order.sites(); site += stride) {
    const auto own = site > 0 && stride == 1 ? std::move(next) : equal_rows(order, rows, site);
    next = site + 1 < order.sites() ? equal_rows(order, rows, site + 1) : std::vector<EqualRows>();
    agreement.add(own, next);
  }
  return agreement;
}

/// The size of the divided difference of some points, scaled so that noise keeps its size in it.
double scaled_difference(const double* x, const double* y, Index count) {
  const double inverse_length = 1 / (x[count - 1] - x[0]);
  double difference = 0;
  double norm = 0;
  for (Index i = 0; i < count; ++i) {
    double product = 1;
    for (Index j = 0; j < count; ++j) product *= j == i ? 1 : (x[i] - x[j]) * inverse_length;
    const double coefficient = 1 / product;
    difference += coefficient * (y[i] - y[0]);
    norm += square(coefficient);
  }
  return std::isfinite(norm) ? std::abs(difference) / std::sqrt(norm) : 0;
}

struct RunTest {
  double most_noise;   ///< The largest share of a run's bend that its highest difference may have
  double least_share;  ///< The share of the runs that must pass
  Index fewest_runs;
};
constexpr RunTest kStrictTest{0.05, 0.66, 3};
/// A few long runs overlap so much that noise would pass in all of them at once.
constexpr RunTest kStrictestTest{0.015, 0.66, 3};
/// Noise passes in one run of eight, which many runs can tell from one of two.
constexpr RunTest kLooseTest{0.15, 0.5, 8};

/// Noise is as large in differences of a high order as in those of the second, while a smooth
/// function all but vanishes from them.
bool has_smooth_runs(const RowOrder& order, const Rows& rows, Index length) {
  constexpr Index kMostRuns = 21;
  constexpr Index kManyRuns = 15;
  constexpr Index kOverlappingRun = 8;
  constexpr double kRounding = 1e-12;
  const Index starts = order.sites() - length + 1;
  const Index runs = std::min(starts, kMostRuns);
  const RunTest test = runs >= kManyRuns           ? kLooseTest
                       : length >= kOverlappingRun ? kStrictestTest
                                                   : kStrictTest;
  Index varying = 0;
  Index smooth = 0;
  for (Index run = 0; run < runs; ++run) {
    std::array<double, kLongestRun> x{};
    std::array<double, kLongestRun> y{};
    for (Index i = 0; i < length; ++i) {
      const Index row = order.input_row(order.first_row(run * (starts - 1) / (runs - 1) + i));
      x[i] = rows.x(row, 0);
      y[i] = rows.y[row];
    }
    const auto [low, high] = std::minmax_element(y.begin(), y.begin() + length);
    if (*low == *high) continue;  // Rare events are constant in most runs.
    double bend = 0;
    for (Index i = 0; i + 3 <= length; ++i) bend += scaled_difference(&x[i], &y[i], 3);
    bend /= static_cast<double>(length - 2);
    ++varying;
    smooth += static_cast<Index>(scaled_difference(x.data(), y.data(), length) <=
                                 test.most_noise * bend + kRounding * std::max(-*low, *high));
  }
  return smooth >= std::min(test.fewest_runs, runs) &&
         static_cast<double>(smooth) >= test.least_share * static_cast<double>(varying);
}

/// Long runs see through a coarse sample, and short ones fit between kinks.
bool is_noiseless(const RowOrder& order, const Rows& rows) {
  constexpr Index kShortRun = 5;
  constexpr Index kSitesForThreeRuns = 10;
  const Index sites = order.sites();
  if (sites <= kShortRun) return false;
  const Index long_run = std::min(kLongestRun, sites - (sites < kSitesForThreeRuns ? 1 : 2));
  return has_smooth_runs(order, rows, long_run) || has_smooth_runs(order, rows, kShortRun);
}

bool looks_evenly_spaced(const RowOrder& order, const Rows& rows) {
  constexpr Index kSampledSteps = 64;
  if (rows.predictors() > 1 || order.has_ties()) return false;
  const auto x = [&](Index site) { return rows.x(order.input_row(site), 0); };
  const Index steps = order.sites() - 1;
  const double step = (x(steps) - x(0)) / static_cast<double>(steps);
  for (Index site = 0; site < steps; site += ceil_div(steps, kSampledSteps)) {
    if (std::abs(x(site + 1) - x(site) - step) > 1e-6 * step) return false;
  }
  return true;
}

}  // namespace

DataTraits examine(const RowOrder& order, const Rows& rows) {
  const Agreement agreement = order.has_ties() ? agreement_of(order, rows) : Agreement();
  if (rows.predictors() == 1 && agreement.is_constant_within_sites() && is_noiseless(order, rows))
    return {.noiseless = true};
  return {.copies = agreement.copies(), .is_grid = looks_evenly_spaced(order, rows)};
}

}  // namespace planish::detail
