#include "local/moment_tree.hpp"

namespace planish::detail {
namespace {

bool any_node(const double* /*node*/) { return true; }

}  // namespace

MomentTree::MomentTree(const Sites& sites, int count, Workers& workers, bool without_nodes)
    : sites_(&sites), count_(whole_lanes(count)) {
  if (without_nodes) return;
  Index total = 0;
  for (int height = 0; node_size(height) <= sites.size; ++height) {
    height_start_.push_back(total);
    total += sites.size / node_size(height);
  }
  nodes_ = Buffer<double>(total * (kFields + 2 * count_));
  // Each layer of nodes is summed from those below it.
  for (; heights_ < std::ssize(height_start_); ++heights_) {
    const Index size = node_size(heights_);
    workers.for_ranges(sites.size / size, 32, 8.0 * count_, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) build_node(heights_, i * size);
    });
  }
}

void MomentTree::build_node(int height, Index first_site) {
  const Index end = first_site + node_size(height);
  const Summary summary = summarize(first_site, end);
  const double radius = std::max(summary.x - sites_->x[first_site], sites_->x[end - 1] - summary.x);
  double* node = &nodes_[offset(height, first_site)];
  node[kCentre] = summary.x;
  node[kRadius] = radius;
  node[kYOrigin] = summary.y;
  node[kWeight] = summary.weight;
  sums(first_site, end, {summary.x, radius, summary.y}, node + kFields, node + kFields + count_);
}

Summary MomentTree::summarize(Index begin, Index end) const {
  const Sites& sites = *sites_;
  const double first_x = sites.x[begin];
  Summary nodes;
  Lanes weight = 0.0;
  Lanes x = 0.0;
  Lanes y = 0.0;
  cover(
      begin, end, any_node,
      [&](const double* node) {
        nodes.weight += node[kWeight];
        nodes.x += node[kWeight] * (node[kCentre] - first_x);
        nodes.y += node[kWeight] * node[kYOrigin];
      },
      [&](Index i, Index last) {
        for (; i + kLanes <= last; i += kLanes) {
          const Lanes w = Lanes::load(sites.weight + i);
          weight += w;
          x += w * (Lanes::load(sites.x + i) - first_x);
          y += w * Lanes::load(sites.y + i);
        }
        for (; i < last; ++i) {
          nodes.weight += sites.weight[i];
          nodes.x += sites.weight[i] * (sites.x[i] - first_x);
          nodes.y += sites.weight[i] * sites.y[i];
        }
      });
  const double total = nodes.weight + sum(weight);
  if (total == 0) return {0, first_x, 0};
  return {total, first_x + (nodes.x + sum(x)) / total, (nodes.y + sum(y)) / total};
}

void MomentTree::sums(Index begin, Index end, const Frame& frame, double* x, double* y) const {
  PowerSums sums(frame, count_);
  NodeGroup group;
  const auto flush = [&] {
    group.unpack(count_, sums.inverse_unit());
    sums.add_shifted(group.x, group.y, group.centre, group.y_origin);
  };
  cover(
      begin, end, any_node,
      [&](const double* node) {
        if (group.add(node)) flush();
      },
      [&](Index first, Index last) {
        sums.add_sites(*sites_, first, last, [](Lanes /*x*/) { return Lanes(1.0); });
      });
  if (!group.empty()) flush();
  sums.store(x, y);
}

}  // namespace planish::detail
