#pragma once

#include "local/batch.hpp"
#include "local/window_size.hpp"
#include "neighbors/sorted_axis.hpp"
#include "planish/kernel.hpp"

namespace planish::detail {

/// Finds the windows of queries on one axis.
class Windows {
 public:
  /// For a compact kernel. The axis must outlive this.
  Windows(const SortedAxis& axis, const WindowSize& size) : axis_(&axis), size_(size) {}

  /// For the Gaussian kernel: rows count until their weight is exp(-`cutoff`) times that of the
  /// last site that a polynomial of this degree needs.
  Windows(const SortedAxis& axis, const WindowSize& size, int degree, double cutoff)
      : axis_(&axis), size_(size), needed_sites_(degree + 1), cutoff_(cutoff) {}

  [[nodiscard]] const WindowSize& size() const { return size_; }

  [[nodiscard]] Windows widened(Index times) const {
    return {*axis_, size_.widened(times, axis_->rows())};
  }

  /// The same kernel at a fixed h.
  [[nodiscard]] Windows with_width(double h) const {
    Windows fixed(*axis_, {.bandwidth = h});
    fixed.needed_sites_ = needed_sites_;
    fixed.cutoff_ = cutoff_;
    return fixed;
  }

  /// The h that follows from the size, whether or not any row lies within it.
  [[nodiscard]] double width_at(double x) const;

  /// Stores the windows of all sites, for many series or many passes to share.
  void remember(Workers& workers);

  /// Makes the sites from `begin` to `end` the batch's queries, with their windows.
  void at_sites(Index begin, Index end, WindowBatch& batch) const;

  /// Sets the windows of the batch's queries. With `leave_out`, those are sites that each lose a
  /// row.
  void at_queries(WindowBatch& batch, bool leave_out = false) const;

  /// For a compact kernel: the half-width of the window around `x`, and its weight at each point.
  [[nodiscard]] std::pair<double, Eigen::VectorXd> describe(double x, Kernel kernel,
                                                            const VectorView& points) const;

 private:
  struct Stored {
    Buffer<double> h;
    Buffer<std::uint32_t> lo;
    Buffer<std::uint32_t> hi;
  };

  /// Sets h. With a number of neighbours, it also sets `lo` to the first of those.
  void set_widths(WindowBatch& batch) const;
  void set_edges(WindowBatch& batch, bool leave_out) const;
  void set_gaussian_edges(WindowBatch& batch, bool leave_out) const;
  void find_gaussian_edges(const double* queries, Index count, Index needed, Index* lo,
                           Index* hi) const;
  void trim_runs(WindowBatch& batch) const;
  void use_nearest(WindowBatch& batch, Index j, bool without_own) const;

  const SortedAxis* axis_;
  WindowSize size_;
  int needed_sites_ = 0;  ///< The sites that a Gaussian window must reach; zero if compact
  double cutoff_ = 0;
  std::shared_ptr<const Stored> stored_;
};

}  // namespace planish::detail
