#pragma once

#include <functional>
#include <vector>

#include "neighbors/sites.hpp"

namespace planish::detail {

/// About one in `stride` of some numbered items, for estimating sums over all of them. Half of the
/// picks are spread by the items' score weights, so that a few weighted items are not missed, and
/// half evenly, for the degrees of freedom.
class Subsample {
 public:
  struct Pick {
    Index item;
    double count;  ///< How many items it stands for
  };

  /// All the items.
  explicit Subsample(Index items) : items_(items) {}
  Subsample(Index items, Index stride, const std::function<double(Index)>& score_weight);

  static Subsample of_sites(const RowOrder& order, const OrderedResponse& response, Index stride);

  [[nodiscard]] bool is_whole() const { return picks_.empty(); }
  [[nodiscard]] Index size() const { return is_whole() ? items_ : std::ssize(picks_); }
  /// The picks ascend by item.
  [[nodiscard]] Pick operator[](Index i) const { return is_whole() ? Pick{i, 1} : picks_[i]; }
  /// The number of picks before an item.
  [[nodiscard]] Index picks_before(Index item) const;

 private:
  Index items_;
  std::vector<Pick> picks_;
};

}  // namespace planish::detail
