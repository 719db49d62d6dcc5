#pragma once

#include <vector>

#include "local/power_sums.hpp"

namespace planish::detail {

/// The total weight of some sites and their weighted means.
struct Summary {
  double weight = 0;
  double x = 0;
  double y = 0;
};

/// Power sums over any run of sites in logarithmic time.
///
/// Sums are only ever added, so a huge y or weight outside a run leaves no rounding in it. Each
/// node keeps its sums about its own weighted means, which bounds the cancellation in a shift.
class MomentTree {
 public:
  /// A node: these four fields, then `count` sums of x and `count` of y in units of its radius.
  enum Field : std::uint8_t { kCentre, kRadius, kYOrigin, kWeight, kFields };

  /// Nodes that wait to be added together, one a lane.
  class NodeGroup;

  /// `sites` must outlive the tree. Without nodes it costs nothing, and a run takes linear time.
  MomentTree(const Sites& sites, int count, Workers& workers, bool without_nodes = false);

  [[nodiscard]] const Sites& sites() const { return *sites_; }
  /// How many sums it keeps: a multiple of `kLanes`.
  [[nodiscard]] int count() const { return count_; }

  /// A run without weight gets its first x.
  [[nodiscard]] Summary summarize(Index begin, Index end) const;

  /// Writes `count()` sums each to `x` and `y`.
  void sums(Index begin, Index end, const Frame& frame, double* x, double* y) const;

  /// Covers a run with the largest nodes that pass `accept`, and with plain sites elsewhere.
  template <class Accept, class OnNode, class OnSites>
  void cover(Index begin, Index end, const Accept& accept, const OnNode& on_node,
             const OnSites& on_sites) const {
    Index loose = begin;
    for (Index at = ceil_div(begin, kLeaf) * kLeaf; at + kLeaf <= end && heights_ > 0;) {
      int height = 0;
      const auto fits = [&](Index size) { return (at & (size - 1)) == 0 && at + size <= end; };
      while (height + 1 < heights_ && fits(node_size(height + 1))) ++height;
      while (height >= 0 && !accept(node(height, at))) --height;
      if (height < 0) {
        at += kLeaf;
        continue;
      }
      if (loose < at) on_sites(loose, at);
      on_node(node(height, at));
      loose = at += node_size(height);
    }
    if (loose < end) on_sites(loose, end);
  }

 private:
  static constexpr int kLeafBits = 6;
  static constexpr int kFanBits = 2;
  static constexpr Index kLeaf = Index{1} << kLeafBits;

  static constexpr Index node_size(int height) { return kLeaf << (kFanBits * height); }
  [[nodiscard]] Index offset(int height, Index first_site) const {
    return (height_start_[height] + (first_site >> (kLeafBits + kFanBits * height))) *
           (kFields + 2 * count_);
  }
  [[nodiscard]] const double* node(int height, Index first_site) const {
    return &nodes_[offset(height, first_site)];
  }
  void build_node(int height, Index first_site);

  const Sites* sites_;
  int count_;
  int heights_ = 0;  ///< The layers of nodes that are built so far
  std::vector<Index> height_start_;
  Buffer<double> nodes_;
};

class MomentTree::NodeGroup {
 public:
  /// Returns whether the group is now full.
  bool add(const double* node) {
    nodes_[size_++] = node;
    return size_ == kLanes;
  }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  /// Empties the group into lanes, with `count` sums in the unit 1 / `inverse_unit`.
  void unpack(int count, double inverse_unit) {
    const Lanes used = Lanes::ramp(0) < static_cast<double>(size_);
    std::fill(nodes_.begin() + size_, nodes_.end(), nodes_[0]);
    size_ = 0;
    centre = Lanes::generate([&](int lane) { return nodes_[lane][kCentre]; });
    y_origin = Lanes::generate([&](int lane) { return nodes_[lane][kYOrigin]; });
    const Lanes scale =
        Lanes::generate([&](int lane) { return nodes_[lane][kRadius]; }) * inverse_unit;
    for (const double*& node : nodes_) node += kFields;
    load_records(nodes_, count, x.data());
    for (const double*& node : nodes_) node += count;
    load_records(nodes_, count, y.data());
    Lanes power = used & 1.0;
    for (int k = 0; k < count; ++k, power *= scale) {
      x[k] *= power;
      y[k] *= power;
    }
  }

  Lanes centre;
  Lanes y_origin;
  PowerSums::Sums x;
  PowerSums::Sums y;

 private:
  std::array<const double*, kLanes> nodes_;
  int size_ = 0;
};

}  // namespace planish::detail
