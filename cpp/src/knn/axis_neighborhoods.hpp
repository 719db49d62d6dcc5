#pragma once

#include "knn/neighborhoods.hpp"
#include "knn/rank_means.hpp"
#include "local/weighted_axis.hpp"

namespace planish::detail {

/// Neighbours on one predictor, by walking outward from the query. Where ranks weigh the same, the
/// local engine sums the inside of the window, at a cost that does not grow with k.
class AxisNeighborhoods final : public Neighborhoods {
 public:
  AxisNeighborhoods(std::shared_ptr<const SortedAxis> axis, const Rows& rows, Workers& workers);

  [[nodiscard]] const RowOrder& order() const override { return *data_.axis; }
  [[nodiscard]] const OrderedResponse& response() const override { return data_; }
  [[nodiscard]] bool sums_flat_ranks() const override { return true; }
  [[nodiscard]] const RankMeans* rank_means(Workers& workers) const override;
  [[nodiscard]] double nanoseconds(const Depth& depth) const override {
    return depth.flat_ranks > 0 ? 40 : 20 + 3 * static_cast<double>(depth.rows);
  }

  [[nodiscard]] double steps_to_rank(double k) const override { return k + 7; }

  [[nodiscard]] Index grain(const Depth& depth) const override;
  void at_sites(std::span<const Index> sites, const Depth& depth,
                const SiteVisit& visit) const override;
  void at_queries(const Queries& queries, const Depth& depth, const QueryVisit& visit,
                  const Outputs& outputs, Workers& workers) const override;

 private:
  struct Walk;

  template <class Visit>
  void visit_batch(WindowBatch& batch, const Depth& depth, const Visit& visit) const;
  [[nodiscard]] Walk start(const WindowBatch& batch, Index j, const LocalFits* flat,
                           Shell* shells) const;

  AxisResponse data_;
  SiteShells shell_of_;
  WeightedAxis uniform_;
  Lazy<std::optional<RankMeans>> rank_means_;
};

}  // namespace planish::detail
