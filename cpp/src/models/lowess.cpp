#include "local/axis_smoother.hpp"
#include "models/local_checks.hpp"
#include "planish/loess.hpp"

namespace planish {

using namespace detail;

namespace {

constexpr ArgumentNames kNames{.x = "x", .weights = "weights"};

/// Smooths series on one x. Those without gaps share its order and its windows.
class SeriesSmoother {
 public:
  SeriesSmoother(const VectorView& x, const LowessOptions& options, Index series, Workers& workers)
      : x_(x),
        options_(options),
        spec_{Kernel::tricube, options.degree, options.robust_iterations},
        at_(options.at ? VectorView(*options.at) : x),
        workers_(workers) {
    const bool x_gaps = check_values(kNames.x, x);
    const bool zero_weights = check_weights(kNames.weights, options.weights, x.size());
    at_gaps_ = options.at ? check_values("at", at_) : x_gaps;
    if (x_gaps || zero_weights || x.size() < kFewestRows) return;
    axis_ = std::make_shared<SortedAxis>(x.data(), x.size(), workers);
    windows_.emplace(*axis_, reach(x.size()));
    if (series > 1) windows_->remember(workers);
  }

  [[nodiscard]] Index queries() const { return at_.size(); }

  void smooth(const VectorView& y, double* out) const {
    if (windows_ && !check_values("y", y)) {
      const double* weights = data_or_null(options_.weights);
      const Rows rows{{x_.data(), x_.size(), 1}, y.data(), weights, weights};
      const auto design = std::make_shared<const AxisDesign>(spec_, workers_, axis_, rows);
      return evaluate({design, *windows_, workers_}, !options_.at, out);
    }
    const Sample sample(x_, y, {.sample = options_.weights}, workers_, kNames);
    const auto design = std::make_shared<const AxisDesign>(spec_, workers_, sample.rows());
    const SortedAxis& axis = *design->data.axis;
    evaluate({design, {axis, reach(axis.rows())}, workers_}, false, out);
  }

 private:
  [[nodiscard]] Reach reach(Index rows) const {
    if (!options_.neighbors) return Reach::of_span(options_.span, rows);
    check_neighbors(*options_.neighbors, rows);
    return {.neighbors = *options_.neighbors};
  }

  void evaluate(const AxisSmoother& smoother, bool at_rows, double* out) const {
    evaluate_anywhere(smoother, {at_, at_rows}, at_gaps_, {.value = out}, workers_);
  }

  const VectorView& x_;
  const LowessOptions& options_;
  LocalSpec spec_;
  VectorView at_;
  bool at_gaps_;
  Workers& workers_;
  std::shared_ptr<const SortedAxis> axis_;
  std::optional<Windows> windows_;  ///< Unset if some row is unusable in every series
};

}  // namespace

Eigen::MatrixXd lowess(const VectorView& x, const SeriesView& y, const LowessOptions& options,
                       const Execution& execution) {
  check_positive("span", options.span);
  check_degree(options.degree, 1);
  check_robust_iterations(options.robust_iterations);
  if (x.size() != y.rows())
    fail("x and y must have the same length; got ", x.size(), " and ", y.rows());
  require(y.cols() > 0, "y", "no columns", "at least one series");
  Workers workers(execution);
  const SeriesSmoother smoother(x, options, y.cols(), workers);
  Eigen::MatrixXd smoothed = new_matrix(smoother.queries(), y.cols());
  const double cost =
      AxisSmoother::kNanoseconds * static_cast<double>(x.size()) * (1 + options.robust_iterations);
  workers.for_each(y.cols(), cost, [&](Index series) {
    try {
      smoother.smooth(y.col(series), smoothed.col(series).data());
    } catch (const InvalidArgument& error) {
      if (y.cols() == 1) throw;
      fail(error.what(), " (column ", series, " of y)");
    }
  });
  return smoothed;
}

}  // namespace planish
