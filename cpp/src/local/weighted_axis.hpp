#pragma once

#include "local/local_spec.hpp"
#include "local/problem.hpp"
#include "support/lazy.hpp"

namespace planish::detail {

/// A response on one predictor under one set of weights, ready for fits at any window.
class WeightedAxis {
 public:
  /// Under the sample weights. `data` must outlive this.
  WeightedAxis(const AxisResponse& data, const LocalSpec& spec, Workers& workers);
  /// Under other weights, one a row.
  WeightedAxis(const AxisResponse& data, const LocalSpec& spec, Buffer<double> weights,
               Workers& workers);

  [[nodiscard]] const double* row_weights() const { return row_weights_; }

  [[nodiscard]] const Sites& sites() const { return tree_.sites(); }

  /// Builds what the request needs. Call it before `fit`, outside any parallel loop.
  void prepare(const FitRequest& request, Workers& workers) const;

  /// Fits a batch whose windows are set. `omitted` is null, or has a row for each query to leave
  /// out. A `lower_degree` takes the place of the usual one.
  void fit(const FitRequest& request, const WindowBatch& batch, const Index* omitted,
           LocalFits& fits, std::optional<int> lower_degree = {}) const;

  /// Gives up the weights' storage. Nothing else may be called afterwards.
  Buffer<double> release() { return std::move(own_weights_); }

 private:
  /// The tree of the squared weights.
  struct SquaredWeights {
    SquaredWeights(Sites squared, int count, Workers& workers)
        : sites(std::move(squared)), tree(sites, count, workers) {}

    Sites sites;
    MomentTree tree;
  };

  [[nodiscard]] const Lazy<std::unique_ptr<SquaredWeights>>& squared_weights_for(
      SquareSum squares) const;

  const AxisResponse& data_;
  LocalSpec spec_;
  Buffer<double> own_weights_;
  const double* row_weights_;
  std::optional<Sites> own_sites_;
  MomentTree tree_;
  std::array<Lazy<std::unique_ptr<SquaredWeights>>, 2> squared_weights_;
};

}  // namespace planish::detail
