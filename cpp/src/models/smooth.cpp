#include <numeric>

#include "models/causal.hpp"
#include "models/option_checks.hpp"
#include "models/shared_design.hpp"
#include "series/spline_batch.hpp"

namespace planish {

using namespace detail;

namespace {

Model fit_model(const Design& x, const VectorView& y, const Method& method, const Weights& weights,
                const Execution& how) {
  if (const auto* options = std::get_if<LoessOptions>(&method))
    return Loess::fit(x, y, *options, weights, how);
  if (const auto* options = std::get_if<KernelOptions>(&method))
    return KernelRegression::fit(x, y, *options, weights, how);
  if (const auto* options = std::get_if<KNNOptions>(&method))
    return KNNRegression::fit(x, y, *options, weights, how);
  if (const auto* options = std::get_if<PenalizedSplineOptions>(&method))
    return PenalizedSpline::fit(x, y, *options, weights, how);
  if (const auto* options = std::get_if<RBFOptions>(&method))
    return RBFNetwork::fit(x, y, *options, weights, how);
  if (const auto* options = std::get_if<ExactRBFOptions>(&method))
    return ExactRBFNetwork::fit(x, y, *options, weights, how);
  return SmoothingSpline::fit(x, y, std::get<SmoothingSplineOptions>(method), weights, how);
}

/// The rows of each group, in their order.
class GroupRows {
 public:
  explicit GroupRows(const Eigen::VectorXi& groups)
      : starts_(std::max(groups.maxCoeff(), -1) + 3), rows_(groups.size()) {
    for (const int group : groups) {
      if (group >= 0) ++starts_[group + 2];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (Index row = 0; row < groups.size(); ++row) {
      if (groups[row] >= 0) rows_[starts_[groups[row] + 1]++] = row;
    }
  }

  [[nodiscard]] Index size() const { return std::ssize(starts_) - 2; }
  [[nodiscard]] std::vector<Index> of(Index group) const {
    return {rows_.begin() + starts_[group], rows_.begin() + starts_[group + 1]};
  }

 private:
  std::vector<Index> starts_;
  std::vector<Index> rows_;
};

/// Some rows, with the work on their x that all series share.
struct SharedRows {
  MatrixView x;
  std::optional<Design> design;
  Weights weights;
  Index group = 0;
  const std::vector<Index>* places = nullptr;  ///< Null if these are all the rows
};

class SeriesLoop {
 public:
  SeriesLoop(const MatrixView& x, const SeriesView& y, const Method& method,
             const SmoothOptions& options, const Execution& execution)
      : x_(x),
        y_(y),
        method_(method),
        options_(options),
        execution_(execution),
        workers_(execution) {}

  Smoothed run() {
    if (options_.groups.size() > 0) {
      smooth_groups();
    } else {
      allocate(1, false);
      smooth_all_rows();
    }
    std::ranges::sort(result_.shortfalls, {},
                      [](const Shortfall& one) { return std::pair(one.group, one.series); });
    return std::move(result_);
  }

 private:
  void allocate(Index groups, bool may_stay_unset) {
    for (Eigen::MatrixXd* part : {&result_.fitted, &result_.lower, &result_.upper}) {
      if (part != &result_.fitted && !options_.level) continue;
      *part = options_.at ? new_matrix(options_.at->rows(), groups * y_.cols())
                          : new_matrix(y_.rows(), y_.cols());
      if (may_stay_unset) part->setConstant(std::nan(""));
    }
  }

  [[nodiscard]] SharedRows share(const MatrixView& x, Eigen::VectorXd weights,
                                 const Execution& how) const {
    SharedRows rows{x, {}, {.sample = std::move(weights)}};
    if (!options_.causal && !std::holds_alternative<AdditiveOptions>(method_))
      rows.design.emplace(x, how);
    return rows;
  }

  /// Calls task(i, execution) for each i. With one task, that task gets the threads.
  template <class Task>
  void for_tasks(Index count, Index rows_in_task, const Task& task) {
    if (count == 1) return task(0, execution_);
    const Execution alone{.threads = 1, .should_stop = [this] {
                            workers_.checkpoint();
                            return false;
                          }};
    std::atomic<Index> done = 0;
    workers_.for_each(count, 1e4 + 100 * static_cast<double>(rows_in_task), [&](Index i) {
      task(i, alone);
      workers_.report(static_cast<double>(++done) / static_cast<double>(count));
    });
  }

  void smooth_all_rows() {
    const SharedRows rows = share(x_, options_.weights, execution_);
    std::vector<Index> series(y_.cols());
    std::iota(series.begin(), series.end(), 0);
    const auto* spline = std::get_if<SmoothingSplineOptions>(&method_);
    if (rows.design && y_.cols() > 1 && x_.cols() == 1 && x_.rows() > 2 &&
        !SharedDesign::of(*rows.design)->has_gaps()) {
      // Sorted now, on all threads, and not by each of the first series.
      const SortedAxis& axis = *SharedDesign::of(*rows.design)->axis(workers_);
      const bool is_plain =
          spline && spline->lam.is_fixed() && !spline->df && !options_.at && !options_.level;
      const bool is_ordinary = !axis.has_ties() && axis.rows() <= kMostBatchRows &&
                               axis.range() > 1e-30 && axis.range() < 1e30;
      if (is_plain && is_ordinary && spline->lam.values()[0] > 0 &&
          (options_.weights.size() == 0 || options_.weights.any()))
        series = smooth_in_lanes(axis, y_, data_or_null(options_.weights), spline->lam.values()[0],
                                 result_.fitted, workers_);
    }
    for_tasks(std::ssize(series), x_.rows(), [&](Index i, const Execution& how) {
      smooth_series(rows, y_.col(series[i]), series[i], how);
    });
  }

  void smooth_groups() {
    const GroupRows groups(options_.groups);
    allocate(groups.size(), !options_.at && options_.groups.minCoeff() < 0);
    // With few groups, their series are shared out too, and each then makes its own design.
    constexpr Index kManyGroups = 64;
    const Index parts = groups.size() < kManyGroups ? std::clamp<Index>(y_.cols(), 1, 16) : 1;
    for_tasks(groups.size() * parts, x_.rows() / std::max<Index>(groups.size(), 1),
              [&](Index task, const Execution& how) {
                const std::vector<Index> places = groups.of(task / parts);
                const Eigen::MatrixXd x = x_(places, Eigen::indexing::all);
                SharedRows rows = share(
                    x, options_.weights.size() > 0 ? options_.weights(places) : Eigen::VectorXd(),
                    how);
                rows.group = task / parts;
                rows.places = &places;
                for (Index series = task % parts; series < y_.cols(); series += parts) {
                  workers_.checkpoint();
                  smooth_series(rows, y_(places, series), series, how);
                }
              });
  }

  void smooth_series(const SharedRows& rows, const VectorView& y, Index series,
                     const Execution& how) {
    const MatrixView at = options_.at ? MatrixView(*options_.at) : rows.x;
    const Index column = options_.at ? rows.group * y_.cols() + series : series;
    const bool is_scattered = rows.places && !options_.at;
    const auto write = [&](Eigen::MatrixXd& part, const Eigen::VectorXd& values) {
      if (is_scattered) {
        part(*rows.places, column) = values;
      } else {
        part.col(column) = values;
      }
    };
    const auto write_interval = [&](const Interval& ends) {
      write(result_.lower, ends.lower);
      write(result_.upper, ends.upper);
    };
    try {
      if (options_.causal) {
        Workers workers(how);
        Eigen::VectorXd values(is_scattered ? at.rows() : 0);
        double* out = is_scattered ? values.data() : result_.fitted.col(column).data();
        advance_filter(*causal_filter(method_), rows.x.col(0), y, rows.weights.sample, at.col(0),
                       out, workers);
        if (is_scattered) write(result_.fitted, values);
      } else if (rows.design) {
        const Model model = fit_model(*rows.design, y, method_, rows.weights, how);
        write(result_.fitted, model.predict(at, how));
        if (options_.level)
          write_interval(model.interval(at, *options_.level, IntervalKind::confidence, how));
      } else {
        const auto model = AdditiveModel::fit(rows.x, y, std::get<AdditiveOptions>(method_),
                                              {rows.weights.sample}, how);
        write(result_.fitted, model.predict(at, {}, how));
        if (options_.level)
          write_interval(model.interval(at, *options_.level, IntervalKind::confidence, {}, how));
      }
    } catch (const TooFewRows& error) {
      const Eigen::VectorXd nothing = Eigen::VectorXd::Constant(at.rows(), std::nan(""));
      write(result_.fitted, nothing);
      if (options_.level) write_interval({nothing, nothing});
      const std::scoped_lock lock(mutex_);
      result_.shortfalls.push_back({series, rows.group, error.what()});
    } catch (const InvalidArgument& error) {
      if (y_.cols() == 1 && !rows.places) throw;
      fail(error.what(), " (series ", series,
           rows.places ? text(", in group ", rows.group, ")") : ")");
    }
  }

  const MatrixView& x_;
  const SeriesView& y_;
  const Method& method_;
  const SmoothOptions& options_;
  const Execution& execution_;
  Workers workers_;
  std::mutex mutex_;
  Smoothed result_;
};

}  // namespace

Smoothed smooth(const MatrixView& x, const SeriesView& y, const Method& method,
                const SmoothOptions& options, const Execution& execution) {
  require(y.rows() == x.rows(), "y", y.rows(), "of the same length as x, ", x.rows());
  require(options.groups.size() == 0 || options.groups.size() == x.rows(), "by",
          options.groups.size(), "of the same length as x, ", x.rows());
  require(!options.at || options.at->cols() == x.cols(), "at", "another number of columns",
          "as wide as x");
  check_weights("weights", options.weights, x.rows());
  if (options.level) check_level(*options.level);
  if (options.causal) {
    if (options.level)
      fail(
          "a causal fit must not be given a level, since its band would use the noise of later "
          "rows; leave it out, or use Forecaster's forecast_interval");
    require(x.cols() == 1, "x", x.cols(), "one column for a causal fit");
    causal_filter(method);
  }
  return SeriesLoop(x, y, method, options, execution).run();
}

}  // namespace planish
