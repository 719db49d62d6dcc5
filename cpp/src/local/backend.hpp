#pragma once

#include <functional>
#include <span>

#include "local/batch.hpp"
#include "local/local_spec.hpp"
#include "neighbors/sites.hpp"
#include "selection/criteria.hpp"
#include "support/smoother.hpp"

namespace planish::detail {

struct RowOfSite {
  Index site;
  Index row;
};

/// Fits at the data's own sites. One serves one task.
class SiteFitter {
 public:
  /// Fits at up to `kBatchSize` consecutive sites.
  virtual void fit_sites(Index begin, Index end, LocalFits& fits) = 0;
  /// Fits at up to `kBatchSize` ascending sites, each without one of its rows. Sets only the
  /// values.
  virtual void fit_without(std::span<const RowOfSite> omitted, LocalFits& fits) = 0;

 protected:
  ~SiteFitter() = default;
};

/// The arithmetic of local fits at one size of window, which `LocalSmoother` drives.
class LocalBackend {
 public:
  using SiteTask = std::function<ErrorSums(SiteFitter&, Index begin, Index end)>;

  LocalBackend() = default;
  LocalBackend(const LocalBackend&) = delete;
  LocalBackend& operator=(const LocalBackend&) = delete;
  virtual ~LocalBackend() = default;

  [[nodiscard]] virtual const RowOrder& order() const = 0;
  [[nodiscard]] virtual const OrderedResponse& response() const = 0;

  /// From now on, fits use these weights of the rows, which include the sample weights. Zeros leave
  /// the windows as they are. Gives back the storage of the earlier ones.
  virtual Buffer<double> reweigh(Buffer<double> weights, Workers& workers) = 0;
  /// The weights last given to `reweigh`, or null.
  [[nodiscard]] virtual const double* robust_weights() const = 0;

  virtual void evaluate(const Queries& queries, const Outputs& outputs, Workers& workers) const = 0;
  /// Adds up a task over ranges of all the sites, or estimates that sum from a subsample.
  virtual ErrorSums sum_over_sites(const FitRequest& request, bool subsample, const SiteTask& task,
                                   Workers& workers) const = 0;
};

}  // namespace planish::detail
