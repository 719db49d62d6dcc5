#include "selection/subsample.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace planish::detail {

Subsample::Subsample(Index items, Index stride, const std::function<double(Index)>& score_weight)
    : items_(items) {
  if (stride == 1) return;
  double mean_weight = 0;
  for (Index item = 0; item < items; ++item)
    mean_weight += score_weight(item) / static_cast<double>(items);
  // The items' chances lie end to end, with one mark in each unit. Golden-ratio offsets keep the
  // marks out of step with any period in the data.
  Index units = 0;
  const auto next_mark = [&units] {
    const auto end = static_cast<double>(++units);
    return end - 1 + std::fmod(end * std::numbers::phi, 1.0);
  };
  double position = 0;
  double mark = next_mark();
  for (Index item = 0; item < items; ++item) {
    const double chance =
        (1 + score_weight(item) / mean_weight) / (2 * static_cast<double>(stride));
    if (chance >= 1) {
      picks_.push_back({item, 1});
      continue;
    }
    position += chance;
    const Index before = units;
    while (mark < position) mark = next_mark();
    if (units > before) picks_.push_back({item, static_cast<double>(units - before) / chance});
  }
}

Subsample Subsample::of_sites(const RowOrder& order, const OrderedResponse& response,
                              Index stride) {
  return {order.sites(), stride, [&](Index site) {
            double weight = 0;
            order.for_rows(site, site + 1, [&](Index /*site*/, Index row) {
              weight += response.score_weight(row);
            });
            return weight;
          }};
}

Index Subsample::picks_before(Index item) const {
  if (is_whole()) return item;
  return std::ranges::lower_bound(picks_, item, {}, &Pick::item) - picks_.begin();
}

}  // namespace planish::detail
