#pragma once

#include "knn/neighborhoods.hpp"
#include "neighbors/space_data.hpp"

namespace planish::detail {

/// Neighbours among several predictors, from a k-d tree.
class SpaceNeighborhoods final : public Neighborhoods {
 public:
  SpaceNeighborhoods(const Rows& rows, bool scale, Workers& workers)
      : data_(rows, scale, workers), shell_of_(data_.tree, data_.response) {}

  [[nodiscard]] const RowOrder& order() const override { return data_.tree; }
  [[nodiscard]] const OrderedResponse& response() const override { return data_.response; }
  [[nodiscard]] double nanoseconds(const Depth& depth) const override;
  [[nodiscard]] Index grain(const Depth& depth) const override;

  void at_sites(std::span<const Index> sites, const Depth& depth,
                const SiteVisit& visit) const override {
    visit_points(data_.tree, sites, depth, visit);
  }
  void at_queries(const Queries& queries, const Depth& depth, const QueryVisit& visit,
                  const Answers& answers, Workers& workers) const override;

 private:
  void visit_points(const PointTree& points, std::span<const Index> sites, const Depth& depth,
                    const SiteVisit& visit) const;

  SpaceData data_;
  SiteShells shell_of_;
};

}  // namespace planish::detail
