#pragma once

#include "knn/neighborhoods.hpp"
#include "local/weighting.hpp"

namespace planish::detail {

/// Neighbours on one predictor, by walking outward from the query. Where ranks weigh the same, the
/// local engine sums the inside of the window, at a cost that does not grow with k.
class AxisNeighborhoods final : public Neighborhoods {
 public:
  AxisNeighborhoods(const Rows& rows, Workers& workers);

  [[nodiscard]] const RowOrder& order() const override { return *data_.axis; }
  [[nodiscard]] const OrderedResponse& response() const override { return data_; }
  [[nodiscard]] double nanoseconds(const Depth& depth) const override {
    return depth.flat_ranks > 0 ? 40 : 20 + 4 * static_cast<double>(depth.rows);
  }

  void at_sites(Index begin, Index end, const Depth& depth, const SiteVisit& visit) const override;
  void at_queries(const Queries& queries, const Depth& depth, const QueryVisit& visit,
                  const Answers& answers, Workers& workers) const override;

 private:
  template <class Visit>
  void visit_batch(const double* x, Index count, const Depth& depth, const Visit& visit) const;
  Index walk(double x, Index lo, Index hi, double level, Index rows, Shell* shells) const;

  AxisData data_;
  SiteShells shell_of_;
  Weighting uniform_;
};

}  // namespace planish::detail
