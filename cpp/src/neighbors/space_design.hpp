#pragma once

#include <optional>

#include "neighbors/point_tree.hpp"
#include "neighbors/scaling.hpp"
#include "neighbors/sites.hpp"
#include "support/smoother.hpp"

namespace planish::detail {

/// Several predictors, scaled and in the order of their tree.
struct SpaceDesign {
  SpaceDesign(const MatrixView& x, bool scale, Workers& workers)
      : scaling(x, scale, workers), tree(scaling.apply(x, workers), workers) {}

  Scaling scaling;
  PointTree tree;
};

/// A response in the order of such a design.
struct SpaceResponse {
  SpaceResponse(std::shared_ptr<const SpaceDesign> shared_design, const Rows& rows,
                Workers& workers)
      : design(std::move(shared_design)), response(tree, rows, workers) {}

  std::shared_ptr<const SpaceDesign> design;
  const Scaling& scaling = design->scaling;
  const PointTree& tree = design->tree;
  OrderedResponse response;
};

/// Queries as distinct scaled points, in an order that keeps nearby ones together.
class SpaceQueries {
 public:
  SpaceQueries(const Queries& queries, const SpaceDesign& data, Workers& workers)
      : data_(data.tree) {
    if (!queries.are_rows) own_.emplace(data.scaling.apply(queries.x, workers), workers);
  }

  [[nodiscard]] const PointTree& points() const { return own_ ? *own_ : data_; }

 private:
  const PointTree& data_;
  std::optional<PointTree> own_;
};

}  // namespace planish::detail
