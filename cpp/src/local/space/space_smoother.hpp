#pragma once

#include "local/space/mesh.hpp"
#include "local/space/point_fit.hpp"
#include "selection/subsample.hpp"
#include "support/lazy.hpp"

namespace planish::detail {

/// The part of a local fit among several predictors that no span or bandwidth changes.
struct SpaceDesign {
  SpaceDesign(const Rows& rows, const LocalSpec& local_spec, bool scale, Workers& workers);

  /// Rough cost of a fit whose window holds this many sites.
  [[nodiscard]] double nanoseconds(double sites) const;

  LocalSpec spec;
  SpaceData data;
  double depth;                  ///< Of a Gaussian window
  Index score_stride;            ///< A search scores one in so many sites,
  Lazy<Subsample> scored_sites;  ///< which are these.
};

/// Local polynomial regression with several predictors.
class SpaceSmoother final : public LocalSmoother {
 public:
  /// Runs the robustness iterations.
  SpaceSmoother(std::shared_ptr<const SpaceDesign> design, const Reach& reach, Workers& workers);

  void evaluate(const Queries& queries, const Answers& answers, Workers& workers) const override;
  [[nodiscard]] ResidualSum residual_sum(Workers& workers) const override;
  [[nodiscard]] std::optional<Eigen::VectorXd> robustness_weights() const override;

 private:
  class Pass;
  class Task;

  struct Robust {
    Robust(const SpaceData& data, Buffer<double> row_weights, Workers& workers)
        : weights(std::move(row_weights)),
          sites(data.tree, data.response.y.data(), weights.data(), workers) {}

    Buffer<double> weights;
    Sites sites;
    Lazy<Mesh> mesh;
  };

  ErrorSums visit_rows(const Visit& visit, Workers& workers) const override;
  [[nodiscard]] const Mesh& mesh(Workers& workers) const;
  [[nodiscard]] double leverage(const PointFit& fit, Index row) const;

  std::shared_ptr<const SpaceDesign> design_;
  const SpaceData& data_;
  Reach reach_;
  double nanoseconds_;
  Index grain_;
  std::unique_ptr<Robust> robust_;
  Lazy<Mesh> plain_mesh_;
};

}  // namespace planish::detail
