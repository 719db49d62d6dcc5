#pragma once

#include "local/backend.hpp"
#include "local/space/mesh.hpp"
#include "local/space/point_fit.hpp"
#include "selection/subsample.hpp"
#include "support/lazy.hpp"

namespace planish::detail {

/// The sites' sums of squared weights: plain, and each over its sample weight.
using SquaredWeights = std::array<Lazy<Buffer<double>>, 2>;

/// A response on several predictors, with what no span or bandwidth changes.
struct SpaceProblem {
  SpaceProblem(std::shared_ptr<const SpaceDesign> design, const Rows& rows,
               const LocalSpec& local_spec, Workers& workers);

  /// Rough cost of a fit whose window holds this many sites.
  [[nodiscard]] double nanoseconds(double sites) const;

  LocalSpec spec;
  SpaceResponse data;
  double cutoff;                 ///< The `gaussian_cutoff`; zero for a compact kernel
  Index score_stride;            ///< A search scores one in so many sites.
  Lazy<Subsample> scored_sites;  ///< The sites that a search scores
  SquaredWeights squared_weights;
};

/// Local fits among several predictors: exact ones, or blends of those on a mesh.
class SpaceBackend final : public LocalBackend {
 public:
  SpaceBackend(std::shared_ptr<const SpaceProblem> problem, const WindowSize& size);

  [[nodiscard]] const RowOrder& order() const override { return data_.tree; }
  [[nodiscard]] const OrderedResponse& response() const override { return data_.response; }

  Buffer<double> reweigh(Buffer<double> weights, Workers& workers) override;
  [[nodiscard]] const double* robust_weights() const override {
    return robust_ ? robust_->weights.data() : nullptr;
  }

  void evaluate(const Queries& queries, const Outputs& outputs, Workers& workers) const override;
  ErrorSums sum_over_sites(const FitRequest& request, bool subsample, const SiteTask& task,
                           Workers& workers) const override;

 private:
  class Pass;
  class Fitter;

  /// The response under robustness weights.
  struct Robust {
    Robust(const SpaceResponse& data, Buffer<double> row_weights, Workers& workers)
        : weights(std::move(row_weights)),
          sites(data.tree, data.response.y.data(), weights.data(), workers) {}

    Buffer<double> weights;
    Sites sites;
    Lazy<Mesh> mesh;
    SquaredWeights squared_weights;
  };

  void evaluate_at(const PointTree& points, const FitRequest& request, bool may_swing,
                   const Outputs& outputs, Workers& workers) const;
  [[nodiscard]] const Mesh& mesh(Workers& workers) const;

  std::shared_ptr<const SpaceProblem> problem_;
  const SpaceResponse& data_;
  WindowSize size_;
  double nanoseconds_;
  Index grain_;
  std::unique_ptr<Robust> robust_;
  Lazy<Mesh> plain_mesh_;
};

}  // namespace planish::detail
