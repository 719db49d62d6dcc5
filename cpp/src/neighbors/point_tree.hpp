#pragma once

#include <vector>

#include "neighbors/row_order.hpp"
#include "support/lanes.hpp"

namespace planish::detail {

/// A k-d tree over distinct points. Each node is a run of sites, so nearby sites are neighbours in
/// memory.
class PointTree : public RowOrder {
 public:
  struct Node {
    Index begin;
    Index end;
    Index left = 0;  ///< The right child follows it; zero in a leaf.
  };
  static constexpr Index kLargestLeaf = 128;
  /// A column can be read this far past its last site.
  static constexpr Index kPadding = Index{4} * kLanes;

  PointTree(const Eigen::MatrixXd& points, Workers& workers);

  [[nodiscard]] Index dimension() const { return coordinates_.cols(); }
  [[nodiscard]] const double* column(Index j) const { return coordinates_.col(j).data(); }
  void copy_site(Index site, double* point) const {
    for (Index j = 0; j < dimension(); ++j) point[j] = coordinates_(site, j);
  }

  /// The root is node 0.
  [[nodiscard]] const Node& node(Index i) const { return nodes_[i]; }
  [[nodiscard]] const double* low(Index i) const { return &boxes_[2 * i * dimension()]; }
  [[nodiscard]] const double* high(Index i) const { return low(i) + dimension(); }

  /// The squared distances from a point to the nearest and the farthest corner of a node's box.
  [[nodiscard]] std::pair<double, double> squared_range(Index i, const double* point) const {
    double nearest = 0;
    double farthest = 0;
    for (Index j = 0; j < dimension(); ++j) {
      const double below = low(i)[j] - point[j];
      const double above = point[j] - high(i)[j];
      nearest += square(std::max({below, above, 0.0}));
      farthest += square(std::min(below, above));
    }
    // The margins cover rounding, which differs from that in the distances of the sites.
    return {nearest * (1 - 1e-13), farthest * (1 + 1e-13)};
  }

  /// The child of a node whose box is nearer to the point.
  [[nodiscard]] Index nearer_child(Index i, const double* point) const {
    const Index left = nodes_[i].left;
    return squared_range(left, point).first <= squared_range(left + 1, point).first ? left
                                                                                    : left + 1;
  }

  /// Some site in a leaf near the point.
  [[nodiscard]] Index site_near(const double* point) const {
    Index i = 0;
    while (nodes_[i].left != 0) i = nearer_child(i, point);
    return nodes_[i].begin;
  }

  /// Writes the squared distances of a run of sites, and up to `kPadding` more values.
  void squared_distances(Index begin, Index end, const double* point, double* out) const {
    const Index stride = coordinates_.rows();
    const Index columns = dimension();
    for (const double* x = column(0) + begin; begin < end;
         begin += kPadding, x += kPadding, out += kPadding) {
      std::array<Lanes, kPadding / kLanes> sums;
      sums.fill(0.0);
      for (Index j = 0; j < columns; ++j) {
        PLANISH_UNROLL
        for (std::size_t v = 0; v < sums.size(); ++v)
          sums[v] += square(Lanes::load(x + j * stride + v * kLanes) - point[j]);
      }
      PLANISH_UNROLL
      for (std::size_t v = 0; v < sums.size(); ++v) sums[v].store(out + v * kLanes);
    }
  }

 private:
  std::vector<Node> nodes_;
  std::vector<double> boxes_;
  Eigen::MatrixXd coordinates_;
};

}  // namespace planish::detail
