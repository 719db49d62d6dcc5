#pragma once

#include "local/weighting.hpp"
#include "local/windows.hpp"

namespace planish::detail {

/// The part of a local fit on one predictor that no span or bandwidth changes.
struct AxisDesign {
  template <class... DataArguments>
  AxisDesign(const LocalSpec& local_spec, Workers& workers, const DataArguments&... arguments)
      : spec(local_spec), data(arguments..., workers), plain(data, spec, workers) {}

  LocalSpec spec;
  AxisData data;
  Weighting plain;
};

/// Local polynomial regression on one predictor, in time linear in rows plus queries.
class AxisSmoother final : public LocalSmoother {
 public:
  /// Runs the robustness iterations.
  AxisSmoother(std::shared_ptr<const AxisDesign> design, Windows windows, Workers& workers);

  void evaluate(const Queries& queries, const Answers& answers, Workers& workers) const override;
  [[nodiscard]] ResidualSum residual_sum(Workers& workers) const override;
  [[nodiscard]] std::optional<Eigen::VectorXd> robustness_weights() const override;

  /// Rough cost of one query.
  static constexpr double kNanoseconds = 25;

 private:
  ErrorSums visit_rows(const Visit& visit, Workers& workers) const override;

  void prepare(const Request& request, Workers& workers) const;
  /// Fits a batch whose windows are set, under the robustness weights if there are any.
  void fit(const Request& request, Batch& batch) const;
  void rescue_thinned_windows(const Request& request, Batch& batch) const;
  Batch& fit_sites(const Request& request, Index begin, Index end) const;
  [[nodiscard]] double leverage(const Batch& batch, Index j, Index row) const;

  std::shared_ptr<const AxisDesign> design_;
  const AxisData& data_;
  const SortedAxis& axis_;
  Windows windows_;
  std::unique_ptr<Weighting> robust_;
};

}  // namespace planish::detail
