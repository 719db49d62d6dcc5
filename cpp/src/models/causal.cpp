#include "models/causal.hpp"

#include "models/local_models.hpp"
#include "support/sort.hpp"

namespace planish {

using namespace detail;

namespace {

double given_smoothing(const Smoothing& smoothing, std::string_view name,
                       std::string_view example) {
  if (!smoothing.is_fixed())
    fail("a causal fit must be given its ", name,
         ", since a search would look ahead; pass a number, as in ", example);
  return smoothing.values()[0];
}

bool is_ascending(const VectorView& x) {
  return x.size() < 2 || (x.tail(x.size() - 1) - x.head(x.size() - 1)).minCoeff() >= 0;
}

/// The values that are not missing in ascending order, with their places.
Sorted sort_known(const VectorView& x, Workers& workers) {
  if (!x.hasNaN()) return sort_values(x.data(), x.size(), workers);
  std::vector<Index> known;
  for (Index i = 0; i < x.size(); ++i) {
    if (!std::isnan(x[i])) known.push_back(i);
  }
  const Eigen::VectorXd values = x(known);
  Sorted sorted = sort_values(values.data(), values.size(), workers);
  for (Index i = 0; i < values.size(); ++i) sorted.order[i] = known[sorted.order[i]];
  return sorted;
}

/// The rows that have a y and a weight, by ascending x.
class UsableSortedRows {
 public:
  UsableSortedRows(const Sorted& x, const VectorView& y, const double* weights, Workers& workers)
      : x_(x.values.size()),
        y_(x_.size()),
        weights_(weights ? Buffer<double>(x_.size()) : Buffer<double>()) {
    workers.for_ranges(x_.size(), kRowGrain, 3, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) y_[i] = y[x.order[i]];
      for (Index i = begin; weights && i < end; ++i) weights_[i] = weights[x.order[i]];
    });
    for (Index i = 0; i < x_.size(); ++i) {
      if (std::isnan(y_[i]) || weight_at(weights_.data(), i) == 0) continue;
      x_[size_] = x.values[i];
      if (weights) weights_[size_] = weights_[i];
      y_[size_++] = y_[i];
    }
  }

  [[nodiscard]] SortedRows view() const {
    return {{x_.data(), static_cast<std::size_t>(size_)}, y_.data(), weights_.data()};
  }

 private:
  Buffer<double> x_;
  Buffer<double> y_;
  Buffer<double> weights_;
  Index size_ = 0;
};

}  // namespace

std::unique_ptr<CausalFilter> detail::causal_filter(const Method& method) {
  if (const auto* spline = std::get_if<SmoothingSplineOptions>(&method)) {
    const double lam =
        given_smoothing(spline->df ? automatic : spline->lam, "lam", "SmoothingSpline(lam=1000)");
    require(lam >= 0, "lam", lam, "zero or more");
    return causal_spline(lam);
  }
  if (const auto* kernel = std::get_if<KernelOptions>(&method)) {
    const double bandwidth =
        given_smoothing(kernel->bandwidth, "bandwidth", "KernelRegression(bandwidth=30)");
    require(bandwidth >= 1 / kLargestValue && bandwidth <= kLargestValue, "bandwidth", bandwidth,
            "above zero, and finite");
    check_kernel_degree(*kernel, 1);
    if (kernel->kernel != Kernel::spline)
      return causal_window({kernel->kernel, kernel->degree}, {.bandwidth = bandwidth});
    return causal_spline_kernel(bandwidth);
  }
  const auto* loess = std::get_if<LoessOptions>(&method);
  if (!loess)
    fail(
        "a causal fit must be Loess(neighbors=), KernelRegression(bandwidth=) or "
        "SmoothingSpline(lam=)");
  if (!loess->neighbors || !loess->span.is_fixed()) {
    fail(
        "a causal fit must be given its neighbors, since a span is a share of later rows too; pass "
        "a number of rows, as in Loess(neighbors=50)");
  }
  require(*loess->neighbors >= 2, "neighbors", *loess->neighbors, "at least 2");
  check_compact(loess->kernel);
  const LocalSpec spec{loess->kernel, loess->degree.value_or(2), loess->robust_iterations};
  check_degree(spec.degree, 1);
  check_robust_iterations(spec.robust_iterations);
  return causal_window(spec, {.neighbors = *loess->neighbors});
}

void detail::advance_filter(CausalFilter& filter, const VectorView& x, const VectorView& y,
                            const Eigen::VectorXd& weights, const VectorView& queries, double* out,
                            Workers& workers) {
  require(y.size() == x.size(), "y", y.size(), "of the same length as x, ", x.size());
  const auto span_of = [](const auto& values) {
    return std::span<const double>(values.data(), values.size());
  };
  const bool is_x_in_order = !check_values("x", x) && is_ascending(x);
  const bool lacks_y = check_values("y", y);
  const bool are_rows_ready =
      !check_weights("weights", weights, x.size()) && !lacks_y && is_x_in_order;
  const bool are_at_rows = queries.data() == x.data() && queries.size() == x.size();
  const bool are_queries_ready =
      are_at_rows ? is_x_in_order : !check_values("at", queries) && is_ascending(queries);
  SortedRows rows{span_of(x), y.data(), data_or_null(weights)};
  Sorted sorted;
  std::optional<UsableSortedRows> usable;
  if (!are_rows_ready) {
    sorted = sort_known(x, workers);
    rows = usable.emplace(sorted, y, rows.weights, workers).view();
  }
  if (are_queries_ready) return filter.advance(rows, span_of(queries), out, workers);
  if (!are_at_rows) sorted = sort_known(queries, workers);
  Buffer<double> values(sorted.values.size());
  filter.advance(rows, span_of(sorted.values), values.data(), workers);
  // No checkpoint may follow, since a stream that has taken the rows must not throw.
  if (values.size() < queries.size()) std::fill_n(out, queries.size(), std::nan(""));
  for (Index i = 0; i < values.size(); ++i) out[sorted.order[i]] = values[i];
}

Stream::Stream(const Method& method, const Eigen::VectorXd& state)
    : filter_(causal_filter(method)), latest_x_(-HUGE_VAL) {
  if (state.size() == 0) return;
  latest_x_ = state[0];
  filter_->resume(std::span(state.data(), state.size()).subspan(1));
}

Stream::Stream(Stream&&) noexcept = default;
Stream& Stream::operator=(Stream&&) noexcept = default;
Stream::~Stream() = default;

void Stream::update(const VectorView& x, const VectorView& y, const Eigen::VectorXd& weights,
                    double* out, const Execution& execution) {
  double latest = latest_x_;
  for (Index i = 0; i < x.size(); ++i) {
    if (x[i] < latest)
      fail("x must not be older than the row before it, but it is by ", latest - x[i], " in row ",
           i);
    if (x[i] > latest) latest = x[i];
  }
  Workers workers(execution);
  advance_filter(*filter_, x, y, weights, x, out, workers);
  latest_x_ = latest;
}

Eigen::VectorXd Stream::update(const VectorView& x, const VectorView& y,
                               const Eigen::VectorXd& weights, const Execution& execution) {
  Eigen::VectorXd values = new_vector(x.size());
  update(x, y, weights, values.data(), execution);
  return values;
}

double Stream::update(double x, double y) {
  double value = 0;
  update(Eigen::VectorXd::Map(&x, 1), Eigen::VectorXd::Map(&y, 1), {}, &value, {});
  return value;
}

Eigen::VectorXd Stream::state() const {
  std::vector<double> numbers = filter_->state();
  numbers.insert(numbers.begin(), latest_x_);
  return Eigen::VectorXd::Map(numbers.data(), std::ssize(numbers));
}

}  // namespace planish
