#pragma once

#include "knn/neighborhoods.hpp"
#include "neighbors/space_design.hpp"

namespace planish::detail {

/// Neighbours among several predictors, from a k-d tree.
class SpaceNeighborhoods final : public Neighborhoods {
 public:
  SpaceNeighborhoods(std::shared_ptr<const SpaceDesign> design, const Rows& rows, Workers& workers)
      : data_(std::move(design), rows, workers), shell_of_(data_.tree, data_.response) {}

  [[nodiscard]] const RowOrder& order() const override { return data_.tree; }
  [[nodiscard]] const OrderedResponse& response() const override { return data_.response; }
  [[nodiscard]] double nanoseconds(const Depth& depth) const override;
  [[nodiscard]] double steps_to_rank(double k) const override;
  [[nodiscard]] Index grain(const Depth& depth) const override;

  void at_sites(std::span<const Index> sites, const Depth& depth,
                const SiteVisit& visit) const override {
    visit_points(data_.tree, sites, depth, visit);
  }
  void at_queries(const Queries& queries, const Depth& depth, const QueryVisit& visit,
                  const Outputs& outputs, Workers& workers) const override;

 private:
  /// About how many coordinates are read to find this many neighbours.
  [[nodiscard]] double coordinates_scanned(double rows) const;
  void visit_points(const PointTree& points, std::span<const Index> sites, const Depth& depth,
                    const SiteVisit& visit) const;

  SpaceResponse data_;
  SiteShells shell_of_;
};

}  // namespace planish::detail
