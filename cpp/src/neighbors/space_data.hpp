#pragma once

#include <optional>

#include "neighbors/point_tree.hpp"
#include "neighbors/scaling.hpp"
#include "neighbors/sites.hpp"
#include "support/smoother.hpp"

namespace planish::detail {

/// Rows with several predictors, scaled and in the order of their tree.
struct SpaceData {
  SpaceData(const Rows& rows, bool scale, Workers& workers)
      : scaling(rows.x, scale, workers),
        tree(scaling.apply(rows.x, workers), workers),
        response(tree, rows, workers) {}

  Scaling scaling;
  PointTree tree;
  OrderedResponse response;
};

/// Queries as distinct scaled points, in an order that keeps nearby ones together.
class SpaceQueries {
 public:
  SpaceQueries(const Queries& queries, const SpaceData& data, Workers& workers) : data_(data.tree) {
    if (!queries.are_rows) own_.emplace(data.scaling.apply(queries.x, workers), workers);
  }

  [[nodiscard]] const PointTree& points() const { return own_ ? *own_ : data_; }

 private:
  const PointTree& data_;
  std::optional<PointTree> own_;
};

}  // namespace planish::detail
