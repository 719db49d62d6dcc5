#pragma once

#include "local/local_smoother.hpp"
#include "local/problem.hpp"
#include "support/lazy.hpp"

namespace planish::detail {

/// What a pass over some queries must deliver besides their values.
struct Request {
  int derivative = 0;
  bool influence = false;
  bool leave_out = false;
  std::optional<SquareSum> squares{};
};

/// A series on one predictor under one set of weights, ready for fits at any window.
class Weighting {
 public:
  /// Under the sample weights. `data` must outlive this.
  Weighting(const AxisData& data, const LocalSpec& spec, Workers& workers);
  /// Under other weights, one a row.
  Weighting(const AxisData& data, const LocalSpec& spec, Buffer<double> weights, Workers& workers);

  [[nodiscard]] double row_weight(Index row) const { return weight_at(row_weights_, row); }

  [[nodiscard]] const double* row_weights() const { return row_weights_; }

  /// Builds what the request needs. Call it before `fit`, outside any parallel loop.
  void prepare(const Request& request, Workers& workers) const;

  /// Fits a batch whose windows are set.
  void fit(const Request& request, Batch& batch) const;

  /// Gives up the weights' storage. Nothing else may be called afterwards.
  Buffer<double> release() { return std::move(own_weights_); }

 private:
  /// The tree of the squared weights.
  struct Noise {
    Noise(Sites squared, int count, Workers& workers)
        : sites(std::move(squared)), tree(sites, count, workers) {}

    Sites sites;
    MomentTree tree;
  };

  [[nodiscard]] const Lazy<std::unique_ptr<Noise>>& noise_for(SquareSum squares) const;
  void describe_rest(Batch& batch) const;

  const AxisData& data_;
  LocalSpec spec_;
  Buffer<double> own_weights_;
  const double* row_weights_;
  std::optional<Sites> own_sites_;
  MomentTree tree_;
  std::array<Lazy<std::unique_ptr<Noise>>, 2> noise_;
};

}  // namespace planish::detail
