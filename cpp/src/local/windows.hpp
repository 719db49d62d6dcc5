#pragma once

#include "local/batch.hpp"
#include "local/reach.hpp"
#include "neighbors/sorted_axis.hpp"
#include "planish/kernel.hpp"

namespace planish::detail {

/// Finds the windows of queries on one axis.
class Windows {
 public:
  /// For a compact kernel. The axis must outlive this.
  Windows(const SortedAxis& axis, const Reach& reach) : axis_(&axis), reach_(reach) {}

  /// For the Gaussian kernel: rows count until their weight is exp(-`depth`) times that of the
  /// last site that a polynomial of this degree needs.
  Windows(const SortedAxis& axis, const Reach& reach, int degree, double depth)
      : axis_(&axis), reach_(reach), needed_sites_(degree + 1), depth_(depth) {}

  [[nodiscard]] Windows widened(Index times) const {
    return {*axis_, reach_.widened(times, axis_->rows())};
  }

  /// Stores the windows of all sites, for many series or many passes to share.
  void remember(Workers& workers);

  /// Makes the sites from `begin` to `end` the batch's queries, with their windows.
  void at_sites(Index begin, Index end, Batch& batch) const;

  /// Sets the windows of the batch's queries. With `leave_out`, those are sites that each lose a
  /// row.
  void at_queries(Batch& batch, bool leave_out = false) const;

 private:
  struct Stored {
    Buffer<double> h;
    Buffer<std::uint32_t> lo;
    Buffer<std::uint32_t> hi;
  };

  void set_edges(Batch& batch, bool leave_out) const;
  void set_gaussian_edges(Batch& batch, bool leave_out) const;
  void find_gaussian_edges(const double* queries, Index count, Index needed, Index* lo,
                           Index* hi) const;
  void trim_runs(Batch& batch) const;
  void use_nearest(Batch& batch, Index j, bool without_own) const;

  const SortedAxis* axis_;
  Reach reach_;
  int needed_sites_ = 0;  ///< Zero for a compact kernel
  double depth_ = 0;
  std::shared_ptr<const Stored> stored_;
};

}  // namespace planish::detail
