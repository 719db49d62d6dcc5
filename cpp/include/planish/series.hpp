#pragma once

#include <string>
#include <variant>

#include "planish/additive.hpp"
#include "planish/kernel_regression.hpp"
#include "planish/knn_regression.hpp"
#include "planish/loess.hpp"
#include "planish/rbf.hpp"
#include "planish/spline.hpp"

namespace planish {

namespace detail {
class CausalFilter;
}  // namespace detail

/// Any model, by its options.
using Method = std::variant<SmoothingSplineOptions, LoessOptions, KernelOptions, KNNOptions,
                            PenalizedSplineOptions, RBFOptions, ExactRBFOptions, AdditiveOptions>;

struct SmoothOptions {
  /// Each row's group, numbered from zero, or -1 for none. If empty, all rows are one group.
  Eigen::VectorXi groups{};
  Eigen::VectorXd weights{};            ///< Precision weights, the same for every series
  std::optional<Eigen::MatrixXd> at{};  ///< Where to evaluate, if not at the rows
  std::optional<double> level{};        ///< Asks for confidence intervals
  /// Each value is the fit to the rows up to its x. It takes LOESS with `neighbors`, a kernel with
  /// a bandwidth, or the smoothing spline with a lam.
  bool causal = false;
};

/// A column a series. With `at`, the series of the first group come first, and then those of the
/// next.
struct Smoothed {
  Eigen::MatrixXd fitted;
  Eigen::MatrixXd lower;  ///< Empty without a level, as is the next
  Eigen::MatrixXd upper;
  std::vector<Shortfall> shortfalls;
};

/// Fits each column of `y`, within each group, as if it were alone.
PLANISH_API Smoothed smooth(const MatrixView& x, const SeriesView& y, const Method& method = {},
                            const SmoothOptions& options = {}, const Execution& execution = {});

/// Gives the values of a causal `smooth` as the rows arrive. It keeps only those that can still
/// matter. Unlike a model it changes, so only one thread may use it at a time.
class PLANISH_API Stream {
 public:
  /// `state` is that of an earlier stream with this method, or empty.
  explicit Stream(const Method& method, const Eigen::VectorXd& state = {});
  Stream(Stream&&) noexcept;
  Stream& operator=(Stream&&) noexcept;
  ~Stream();

  /// Takes rows whose x never falls, and gives the fit at each to all rows so far up to its x. A
  /// missing y adds no row. If it throws, the stream stays as it was.
  Eigen::VectorXd update(const VectorView& x, const VectorView& y,
                         const Eigen::VectorXd& weights = {}, const Execution& execution = {});
  double update(double x, double y);

  [[nodiscard]] Eigen::VectorXd state() const;

 private:
  void update(const VectorView& x, const VectorView& y, const Eigen::VectorXd& weights, double* out,
              const Execution& execution);

  std::unique_ptr<detail::CausalFilter> filter_;
  double latest_x_;
};

}  // namespace planish
