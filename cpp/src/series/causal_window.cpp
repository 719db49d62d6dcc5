// Local fits whose window ends at its query. Many queries go through the local engine, a stretch of
// rows at a time. A few, as in a stream, and robust or Gaussian ones visit their rows.

#include "local/robustness.hpp"
#include "local/weighted_axis.hpp"
#include "local/window_polynomial.hpp"
#include "neighbors/ties.hpp"
#include "series/causal_filter.hpp"
#include "support/median.hpp"
#include "support/scratch.hpp"

namespace planish::detail {
namespace {

/// The rows from `lo` to `hi`, under a kernel of width h.
struct PastWindow {
  Index lo = 0;
  Index hi = 0;
  double h = 1;
};

class CausalWindow final : public CausalFilter {
 public:
  CausalWindow(const LocalSpec& spec, const WindowSize& size) : spec_(spec), size_(size) {}

  void advance(const SortedRows& rows, std::span<const double> queries, double* out,
               Workers& workers) override {
    if (x_.empty()) {
      evaluate(rows, queries, out, workers);
      if (rows.size() > 0) append(rows, first_needed(rows));
      return;
    }
    const std::size_t before = x_.size();
    try {
      append(rows, 0);
      evaluate(kept(), queries, out, workers);
    } catch (...) {
      for (std::vector<double>* column : {&x_, &y_, &weights_})
        column->resize(std::min(column->size(), before));
      throw;
    }
    // Only now and then, so that a row costs no shift of all the others.
    constexpr std::size_t kSpareRows = 64;
    if (x_.size() < 2 * rows_after_trimming_ + kSpareRows) return;
    const Index unneeded = first_needed(kept());
    for (std::vector<double>* column : {&x_, &y_, &weights_})
      *column = std::vector(column->begin() + unneeded, column->end());
    rows_after_trimming_ = x_.size();
  }

  [[nodiscard]] std::vector<double> state() const override {
    std::vector<double> numbers;
    const Index first = x_.empty() ? 0 : first_needed(kept());
    for (const std::vector<double>* column : {&x_, &y_, &weights_})
      numbers.insert(numbers.end(), column->begin() + first, column->end());
    return numbers;
  }

  void resume(std::span<const double> state) override {
    const std::size_t count = state.size() / 3;
    require(state.size() % 3 == 0 && std::ranges::is_sorted(state.first(count)), "state",
            "other numbers", "that of a stream with this method");
    append({state.first(count), state.data() + count, state.data() + 2 * count}, 0);
  }

 private:
  [[nodiscard]] SortedRows kept() const { return {x_, y_.data(), weights_.data()}; }

  void append(const SortedRows& rows, Index first) {
    for (Index i = first; i < rows.size(); ++i) {
      x_.push_back(rows.x[i]);
      y_.push_back(rows.y[i]);
      weights_.push_back(weight_at(rows.weights, i));
    }
  }

  /// The first row that has the x of this one.
  static Index first_tied(const SortedRows& rows, Index row) {
    if (row == 0 || rows.x[row - 1] < rows.x[row]) return row;
    return std::lower_bound(rows.x.begin(), rows.x.begin() + row, rows.x[row]) - rows.x.begin();
  }

  /// The window of a query that has `hi` rows up to it. `guess` is near its first row.
  [[nodiscard]] PastWindow window_at(const SortedRows& rows, double query, Index hi,
                                     Index guess) const {
    const double* x = rows.x.data();
    double h = size_.bandwidth;
    double reach = 0;
    if (is_compact(spec_.kernel)) {
      if (size_.neighbors > 0) h = query - x[guess = std::max<Index>(hi - size_.neighbors, 0)];
      reach = h - tie_tolerance(query, h, 0);
    } else {
      // Past this, a Gaussian weight is below exp(-70) times that of the sites which the degree
      // needs.
      constexpr double kBandwidths = 11.9;
      Index needed = first_tied(rows, hi - 1);
      for (int k = 0; k < spec_.degree && needed > 0; ++k) needed = first_tied(rows, needed - 1);
      reach = std::hypot((query - x[needed]) * (1 + 1e-9), kBandwidths * h);
    }
    const auto is_outside = [&](double site) { return query - site >= reach; };
    Index lo = std::min(guess, hi);
    for (int step = 0; step < 3 && lo < hi && is_outside(x[lo]); ++step) ++lo;
    if ((lo < hi && is_outside(x[lo])) || (lo > 0 && !is_outside(x[lo - 1])))
      lo = std::partition_point(x, x + hi, is_outside) - x;
    if (lo < hi) return {lo, hi, h};
    return {first_tied(rows, hi - 1), hi, query > x[hi - 1] ? kFlatWidth * (query - x[hi - 1]) : 1};
  }

  [[nodiscard]] Index first_needed(const SortedRows& rows) const {
    const Index first = window_at(rows, rows.x.back(), rows.size(), 0).lo;
    return size_.neighbors > 0 ? std::min(first, std::max<Index>(rows.size() - size_.neighbors, 0))
                               : first;
  }

  /// Calls visit(i, window) for each query. Those before the first row have an empty one.
  template <class Visit>
  void for_windows(const SortedRows& rows, std::span<const double> queries,
                   const Visit& visit) const {
    PastWindow window{.hi = std::ranges::upper_bound(rows.x, queries[0]) - rows.x.begin()};
    for (Index i = 0; i < std::ssize(queries); ++i) {
      while (window.hi < rows.size() && rows.x[window.hi] <= queries[i]) ++window.hi;
      if (window.hi > 0) window = window_at(rows, queries[i], window.hi, window.lo);
      visit(i, window);
    }
  }

  void evaluate(const SortedRows& rows, std::span<const double> queries, double* out,
                Workers& workers) {
    constexpr Index kFewQueries = 16;
    const Index early = rows.size() == 0
                            ? std::ssize(queries)
                            : std::ranges::lower_bound(queries, rows.x[0]) - queries.begin();
    out = std::fill_n(out, early, std::numeric_limits<double>::quiet_NaN());
    queries = queries.subspan(early);
    const Index count = std::ssize(queries);
    if (count == 0) return;
    if (count <= kFewQueries) return visit_rows(rows, queries, out, polynomial_, workers);
    const PastWindow last = window_at(
        rows, queries.back(), std::ranges::upper_bound(rows.x, queries.back()) - rows.x.begin(), 0);
    const bool visits = spec_.robust_iterations > 0 || !is_compact(spec_.kernel);
    // Each stretch sums its first window anew, so it should be longer than that.
    const Index grain = visits ? 256 : std::max(kRowGrain, 2 * (last.hi - last.lo));
    workers.for_ranges(count, grain, visits ? 1000 : 30, [&](Index begin, Index end) {
      if (!visits)
        return use_engine(rows, queries.subspan(begin, end - begin), out + begin, workers);
      WindowPolynomial polynomial;
      visit_rows(rows, queries.subspan(begin, end - begin), out + begin, polynomial, workers);
    });
  }

  void visit_rows(const SortedRows& rows, std::span<const double> queries, double* out,
                  WindowPolynomial& polynomial, Workers& workers) const {
    constexpr Index kManyRows = 4096;
    for_windows(rows, queries, [&](Index i, const PastWindow& window) {
      if (i > 0 && queries[i] == queries[i - 1]) {
        out[i] = out[i - 1];
        return;
      }
      if (window.hi - window.lo > kManyRows) workers.checkpoint();
      polynomial.set_window(&rows.x[window.lo], rows.weights ? rows.weights + window.lo : nullptr,
                            window.hi - window.lo, queries[i], spec_.kernel, window.h);
      out[i] = robust_value(polynomial, rows.y + window.lo);
    });
  }

  /// It stops where the residuals are rounding, or where the weights would cost the window a
  /// degree.
  [[nodiscard]] double robust_value(WindowPolynomial& polynomial, const double* y) const {
    const int degree = polynomial.factorise(spec_.degree);
    double value = polynomial.value(y);
    if (spec_.robust_iterations == 0) return value;
    const Eigen::ArrayXd plain = polynomial.weights();
    const Index count = plain.size();
    const auto values = Eigen::ArrayXd::Map(y, count);
    const double negligible = 1e-12 * values.abs().maxCoeff();
    for (int iteration = 0; iteration < spec_.robust_iterations; ++iteration) {
      const Eigen::ArrayXd sizes = polynomial.residuals(y).abs();
      const double middle = median(sizes.data(), count);
      const double typical = middle > negligible ? middle : sizes.mean();
      if (typical <= negligible) break;
      polynomial.weights() = plain * bisquare(sizes / (kOutlierCutoff * typical));
      if (polynomial.factorise(spec_.degree) < degree) break;
      value = polynomial.value(y);
    }
    return value;
  }

  void use_engine(const SortedRows& rows, std::span<const double> queries, double* out,
                  Workers& workers) const {
    std::vector<PastWindow> windows(queries.size());
    Index first = rows.size();
    for_windows(rows, queries, [&](Index i, const PastWindow& window) {
      windows[i] = window;
      first = std::min(first, window.lo);
    });
    const Index count = windows.back().hi - first;
    const double* weights = rows.weights ? rows.weights + first : nullptr;
    const auto axis = std::make_shared<const SortedAxis>(&rows.x[first], count, workers);
    const AxisResponse data(axis, {{&rows.x[first], count, 1}, rows.y + first, weights, weights},
                            workers);
    const WeightedAxis sums(data, spec_, workers);
    const Scratch<WindowBatch> batch;
    const Scratch<LocalFits> fits;
    for (Index begin = 0; begin < std::ssize(queries); begin += kBatchSize) {
      workers.checkpoint();
      batch->size = std::min(kBatchSize, std::ssize(queries) - begin);
      for (Index j = 0; j < batch->size; ++j) {
        const auto& [lo, hi, h] = windows[begin + j];
        batch->x[j] = queries[begin + j];
        batch->h[j] = h;
        batch->lo[j] = axis->site_of(lo - first);
        batch->mid[j] = batch->hi[j] = axis->site_of(hi - 1 - first) + 1;
      }
      sums.fit({.one_sided = true}, *batch, nullptr, *fits);
      std::copy_n(fits->value.begin(), batch->size, out + begin);
    }
  }

  LocalSpec spec_;
  WindowSize size_;
  std::vector<double> x_;
  std::vector<double> y_;
  std::vector<double> weights_;
  std::size_t rows_after_trimming_ = 0;
  WindowPolynomial polynomial_;
};

}  // namespace

std::unique_ptr<CausalFilter> causal_window(const LocalSpec& spec, const WindowSize& size) {
  return std::make_unique<CausalWindow>(spec, size);
}

}  // namespace planish::detail
