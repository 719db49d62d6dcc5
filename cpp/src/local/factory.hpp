#pragma once

#include "local/axis_design.hpp"
#include "local/local_smoother.hpp"
#include "neighbors/space_design.hpp"

namespace planish::detail {

/// Which rows a search scores.
enum class Scored : std::uint8_t {
  all,
  subsample_first,  ///< On large data a subsample finds the basins. All rows decide.
  subsample_only,
};

/// Makes the local smoothers of one data set, which share all work that no window changes.
///
/// The rows and the workers must outlive a factory, but only the rows its smoothers.
struct LocalFactory {
  /// With `will_recur`, the design keeps the windows for other responses.
  std::function<std::shared_ptr<const RowSmoother>(const WindowSize&, bool will_recur)> make;
  double nanoseconds;  ///< Rough cost of one fit at every row
  Effort effort;
  Scored scored;
  const RowOrder* order;
  double extent;                    ///< The size of the data
  std::function<double()> spacing;  ///< A typical distance between neighbouring sites

  static LocalFactory on_axis(const std::shared_ptr<const AxisDesign>& design, const Rows& rows,
                              const LocalSpec& spec, Workers& workers);
  static LocalFactory in_space(const std::shared_ptr<const SpaceDesign>& design, const Rows& rows,
                               const LocalSpec& spec, Workers& workers);

  /// Whether single sites that enter a compact window leave visible kinks in the score.
  [[nodiscard]] bool has_few_sites() const { return order->sites() < 20'000; }

  [[nodiscard]] Scoring scoring(Criterion criterion, const Rows& rows, Workers& workers) const {
    return {criterion, Scoring::kForLocalFits, rows, [this]() -> const RowOrder& { return *order; },
            workers};
  }

  /// Chooses among the smoothers whose windows have the size window_of(value).
  [[nodiscard]] Selection select(const Smoothing& smoothing, SearchSpace space,
                                 const std::function<WindowSize(double)>& window_of,
                                 const Scoring& scoring, Workers& workers) const;
};

}  // namespace planish::detail
