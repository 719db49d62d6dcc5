// Causal fits that need only a few numbers of the past: the smoothing spline's left filter, and the
// spline kernel's sweep from the left.

#include <complex>

#include "local/spline_kernel.hpp"
#include "series/causal_filter.hpp"
#include "spline/kalman_filter.hpp"

namespace planish::detail {
namespace {

/// `Step` has `add(state, gap, weight, y)` and `value(state, gap)`, for y less that of the first
/// row.
template <class Step>
class CausalRecursion final : public CausalFilter {
 public:
  explicit CausalRecursion(Step step) : step_(step) {}

  void advance(const SortedRows& rows, std::span<const double> queries, double* out,
               Workers& workers) override {
    Past past = past_;
    Index row = 0;
    const auto take_rows_up_to = [&](double x) {
      for (; row < rows.size() && rows.x[row] <= x; ++row) {
        if (row % kRowGrain == kRowGrain - 1) workers.checkpoint();
        if (std::isnan(past.x)) past = {rows.x[row], rows.y[row], Step::start()};
        step_.add(past.numbers, rows.x[row] - past.x, weight_at(rows.weights, row),
                  rows.y[row] - past.y_origin);
        past.x = rows.x[row];
      }
    };
    for (const double query : queries) {
      take_rows_up_to(query);
      *out++ =
          std::isnan(past.x) ? past.x : past.y_origin + step_.value(past.numbers, query - past.x);
    }
    take_rows_up_to(HUGE_VAL);
    past_ = past;
  }

  [[nodiscard]] std::vector<double> state() const override {
    std::vector<double> all(past_.numbers.begin(), past_.numbers.end());
    all.push_back(past_.x);
    all.push_back(past_.y_origin);
    return all;
  }

  void resume(std::span<const double> state) override {
    const std::size_t count = past_.numbers.size();
    require(state.size() == count + 2, "state", "other numbers",
            "that of a stream with this method");
    past_ = {state[count], state[count + 1]};
    std::copy_n(state.begin(), count, past_.numbers.begin());
  }

 private:
  struct Past {
    double x = std::numeric_limits<double>::quiet_NaN();  ///< That of the last row
    double y_origin = 0;
    Step::Numbers numbers{};
  };

  Step step_;
  Past past_;
};

struct SplineStep {
  using Numbers = std::array<double, 5>;

  static Numbers numbers_of(const FilterState& state) {
    return {state.variance[0], state.lever[0], state.mean[0], state.slope_precision[0],
            state.slope_information[0]};
  }
  static Numbers start() { return numbers_of(FilterState::diffuse()); }

  void add(Numbers& numbers, double gap, double weight, double y) const {
    FilterState state{numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]};
    state.predict(gap, q);
    state.update(weight, y);
    numbers = numbers_of(state);
  }
  [[nodiscard]] static double value(const Numbers& numbers, double gap) {
    const auto [variance, lever, mean, slope_precision, slope_information] = numbers;
    return mean + (lever + gap) * (slope_information / slope_precision);
  }

  double q;
};

struct SplineKernelStep {
  using Numbers = SweepSums;

  static Numbers start() { return {}; }

  /// Turns the two complex sums as far as a gap does. Their decay is left to the caller.
  [[nodiscard]] Numbers turned(const Numbers& sums, double gap) const {
    const std::complex<double> turn = std::polar(1.0, gap * rate);
    const std::complex<double> weights = turn * std::complex(sums[0], sums[1]);
    const std::complex<double> moments = turn * std::complex(sums[2], sums[3]);
    return {weights.real(), weights.imag(), moments.real(), moments.imag(), sums[4], sums[5]};
  }
  void add(Numbers& sums, double gap, double weight, double y) const {
    sums = turned(sums, gap);
    const double decay = std::exp(-gap * rate);
    for (double& sum : sums) sum *= decay;
    for (const int k : {0, 4}) sums[k] += weight;
    for (const int k : {2, 5}) sums[k] += weight * y;
  }
  [[nodiscard]] double value(const Numbers& sums, double gap) const {
    return SplineKernelFit(gap > 0 ? turned(sums, gap) : sums, {}, 0).value;
  }

  double rate;
};

}  // namespace

std::unique_ptr<CausalFilter> causal_spline(double lam) {
  return std::make_unique<CausalRecursion<SplineStep>>(
      SplineStep{std::min(1 / lam, kInterpolatingQ)});
}

std::unique_ptr<CausalFilter> causal_spline_kernel(double bandwidth) {
  return std::make_unique<CausalRecursion<SplineKernelStep>>(
      SplineKernelStep{1 / (std::numbers::sqrt2 * bandwidth)});
}

}  // namespace planish::detail
