#pragma once

#include "local/backend.hpp"
#include "local/weighted_axis.hpp"
#include "local/windows.hpp"
#include "support/chebyshev_cells.hpp"

namespace planish::detail {

/// A response on one predictor, with the sums that no span or bandwidth changes.
struct AxisProblem {
  AxisProblem(std::shared_ptr<const SortedAxis> axis, const Rows& rows, const LocalSpec& local_spec,
              Workers& workers)
      : spec(local_spec), data(std::move(axis), rows, workers), plain(data, spec, workers) {}

  LocalSpec spec;
  AxisResponse data;
  WeightedAxis plain;  ///< The sums under the sample weights
};

/// Local fits on one predictor, in time linear in rows plus queries. `block_fit.hpp` has the
/// method.
class AxisBackend final : public LocalBackend {
 public:
  /// On evenly spaced x, windows up to this long are one fixed convolution.
  static constexpr Index kMostTaps = 256;
  /// Rough cost of one query.
  static constexpr double kNanoseconds = 25;

  AxisBackend(std::shared_ptr<const AxisProblem> problem, Windows windows, Workers& workers);

  [[nodiscard]] const RowOrder& order() const override { return axis_; }
  [[nodiscard]] const OrderedResponse& response() const override { return problem_->data; }
  [[nodiscard]] const Windows& windows() const { return windows_; }

  Buffer<double> reweigh(Buffer<double> weights, Workers& workers) override;
  [[nodiscard]] const double* robust_weights() const override {
    return robust_ ? robust_->row_weights() : nullptr;
  }

  void evaluate(const Queries& queries, const Outputs& outputs, Workers& workers) const override;
  ErrorSums sum_over_sites(const FitRequest& request, bool subsample, const SiteTask& task,
                           Workers& workers) const override;

 private:
  class Fitter;

  void prepare(const FitRequest& request, Workers& workers) const;
  /// Fits under the robustness weights, if there are any. `omitted` is null, or has a row a query.
  void fit(const FitRequest& request, const WindowBatch& batch, const Index* omitted,
           LocalFits& fits) const;
  void retry(const FitRequest& request, const WindowBatch& batch, const Index* omitted,
             LocalFits& fits) const;

  /// On evenly spaced x, the fits away from the ends are one fixed convolution. Fills those in, if
  /// that is the faster way, and gives the range of sites that it did.
  std::pair<Index, Index> convolve_inner_sites(double* out, Workers& workers) const;

  /// Gives each query its own fit. `may_swing` says that those between rows may need steadying.
  void fit_queries(const FitRequest& request, const Queries& queries, bool may_swing,
                   const Outputs& outputs, Workers& workers) const;

  // Many queries under the Gaussian kernel; see `axis_cells.cpp`.
  /// Nothing unless cells would save time.
  [[nodiscard]] std::optional<ChebyshevCells::Grid> cells_for(const Queries& queries) const;
  /// A value is NaN where the fit may not be analytic: in a gap, or where it needs steadying.
  void fit_nodes(const FitRequest& request, const Eigen::VectorXd& nodes, const Outputs& outputs,
                 Workers& workers) const;
  /// Returns the queries that no cell could serve.
  std::vector<Index> evaluate_in_cells(const FitRequest& request, const ChebyshevCells::Grid& grid,
                                       const Queries& queries, const Outputs& outputs,
                                       Workers& workers) const;

  // Between rows; see `steadying.hpp`.
  struct Steadied {
    double value = 0;
    double deviation = 0;  ///< The square root of the variance
  };
  /// The highest degree that all the sites together support.
  [[nodiscard]] int possible_degree() const;
  /// The queries of a batch whose fits are not plainly steady.
  [[nodiscard]] std::vector<Index> doubtful_in(const WindowBatch& batch, const LocalFits& fits,
                                               double heaviest_weight) const;
  /// Nothing if the fit in the query's own window stands.
  [[nodiscard]] std::optional<Steadied> steadied(const FitRequest& request, double x) const;

  std::shared_ptr<const AxisProblem> problem_;
  const SortedAxis& axis_;
  Windows windows_;
  std::unique_ptr<WeightedAxis> robust_;
};

}  // namespace planish::detail
