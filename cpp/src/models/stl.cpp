#include "series/stl.hpp"

#include "support/check.hpp"

namespace planish {

using namespace detail;

namespace {

void check_stl_window(std::string_view name, std::optional<Index> window) {
  if (window) require(*window >= 3 && *window % 2 == 1, name, *window, "an odd number from 3 up");
}

void check_stl(const StlOptions& options, Index rows) {
  require(!options.seasons.empty(), "period", "none", "given");
  Index shorter = 1;
  for (const Season& season : options.seasons) {
    require(season.period > shorter, "period", season.period,
            shorter == 1 ? "at least 2 rows"
                         : "a list whose lengths are all different, shortest first");
    require(2 * season.period <= rows, "y", rows, "at least two periods long, ", 2 * season.period,
            " rows; give a shorter period, or use lowess for the trend alone");
    check_stl_window("seasonal", season.window);
    shorter = season.period;
  }
  check_stl_window("trend", options.trend);
  check_stl_window("low_pass", options.low_pass);
}

}  // namespace

Decomposition stl(const SeriesView& y, const StlOptions& options, const Execution& execution) {
  check_stl(options, y.rows());
  Workers workers(execution);
  Decomposition parts{new_matrix(y.rows(), y.cols()), {}, {}};
  std::generate_n(std::back_inserter(parts.seasonals), options.seasons.size(),
                  [&] { return new_matrix(y.rows(), y.cols()); });
  const Index needed = 2 * options.seasons.back().period;
  std::vector<Index> known(y.cols());
  workers.for_each(y.cols(), 100 * static_cast<double>(y.rows()), [&](Index series) {
    const Eigen::ArrayXd values = y.col(series);
    known[series] = check_values("y", values.matrix()) ? (!values.isNaN()).count() : y.rows();
    // Gaps may take some of the two periods, but not most.
    if (2 * known[series] > needed) return decompose(values, options, series, parts, workers);
    parts.trend.col(series).setConstant(std::nan(""));
    for (Eigen::MatrixXd& seasonal : parts.seasonals)
      seasonal.col(series) = parts.trend.col(series);
  });
  for (Index series = 0; series < y.cols(); ++series) {
    if (2 * known[series] <= needed)
      parts.shortfalls.push_back({series, 0,
                                  text("y must have more than a period of values, ", needed / 2,
                                       ", that are not missing; got ", known[series])});
  }
  return parts;
}

}  // namespace planish
