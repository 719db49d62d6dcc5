#include "spline/lam_choice.hpp"

#include <limits>

namespace planish::detail {

double lam_for_df(const SplineFactory& factory, double df, Workers& workers) {
  const auto [least, most] = factory.df_limits(workers);
  require_of_rows(df >= least && df <= most, df > most, "df", df, "from ", least, " to ", most,
                  " on these data");
  if (df == least) return std::numeric_limits<double>::infinity();
  if (df == most) return 0;
  // On this scale df falls almost linearly in log(lam), so false position converges in a few steps.
  const auto logit = [least = least, most = most](double value) {
    return std::log(std::max(value - least, 1e-300) / std::max(most - value, 1e-300));
  };
  const auto excess = [&](double log_lam) {
    return logit(factory.df(std::exp(log_lam), workers)) - logit(df);
  };
  const SearchSpace space = factory.search_space(Criterion::gcv);
  std::array ends{std::log(space.low), std::log(space.high)};
  std::array excesses{excess(ends[0]), excess(ends[1])};
  constexpr double kFarthest = 160;
  while (excesses[0] < 0 && ends[0] > -kFarthest) excesses[0] = excess(ends[0] -= 10);
  while (excesses[1] > 0 && ends[1] < kFarthest) excesses[1] = excess(ends[1] += 10);
  double log_lam = ends[0];
  for (int step = 0, last_moved = -1; step < 200 && ends[1] - ends[0] > 1e-12; ++step) {
    log_lam = std::lerp(ends[0], ends[1], excesses[0] / (excesses[0] - excesses[1]));
    const double found = excess(log_lam);
    if (!(std::abs(found) > 1e-12)) break;
    const int moved = found > 0 ? 0 : 1;
    // The Illinois rule keeps one end from sticking.
    if (moved == last_moved) excesses[1 - moved] /= 2;
    ends[moved] = log_lam;
    excesses[moved] = found;
    last_moved = moved;
  }
  return std::exp(log_lam);
}

ChosenSpline choose_spline(const SplineFactory& factory, const Smoothing& lam,
                           std::optional<double> df, const std::optional<Scoring>& scoring,
                           Workers& workers) {
  const double unit = factory.lam_unit();
  require(unit > 1e-250 && unit < 1e250, "the unit of lam", unit,
          "from 1e-250 to 1e250: rescale X or the weights");
  ChosenSpline chosen{};
  if (df) {
    chosen.lam = lam_for_df(factory, *df, workers) * unit;
  } else if (!scoring) {
    chosen.lam = lam.values()[0];
  } else {
    const Objective scaled = factory.objective(*scoring, workers);
    Objective objective = scaled;
    objective.exact = [&](std::span<const double> lams, Trial* out) {
      std::vector<double> in_unit(lams.begin(), lams.end());
      for (double& value : in_unit) value /= unit;
      scaled.exact(in_unit, out);
    };
    SearchSpace space = factory.search_space(scoring->criterion());
    for (double* bound : {&space.low, &space.high, &space.lower, &space.least, &space.most})
      *bound *= unit;
    chosen.selection = select(lam, space, objective, *scoring, workers);
    chosen.lam = chosen.selection->best_value;
  }
  chosen.smoother = factory.fit(chosen.lam / unit, workers);
  return chosen;
}

}  // namespace planish::detail
