#include "rbf/centre_search.hpp"

#include "neighbors/ball_search.hpp"
#include "rbf/output_layer.hpp"
#include "selection/missed_signal.hpp"

namespace planish::detail {
namespace {

constexpr Index kMostAutomaticCentres = 512;
/// A search fits and scores up to about this many sites.
constexpr Index kMostSearchedSites = 10'000;
constexpr double kClearGain = 0.01;

struct Candidate {
  ChosenCentres chosen;
  SpreadSearch spreads;
  double spacing;  ///< The typical scaled distance between the centres
};

class CentreSearch {
 public:
  CentreSearch(const NetworkResponse& data, const RBFOptions& options, const Rows& rows,
               Workers& workers)
      : data_(data),
        options_(options),
        set_(data.subsample(kMostSearchedSites, workers)),
        scoring_(data.scoring(options.criterion, options.ridge, rows, workers)),
        probes_(GapProbes::for_search(set_, scoring_)),
        workers_(workers) {}

  [[nodiscard]] ChosenCentres run() const {
    Candidate best = options_.n_centers ? with(*options_.n_centers) : double_centres();
    tune(best, std::nullopt);
    return std::move(best.chosen);
  }

 private:
  /// Goes on for as long as the score clearly improves, which a rough search of the spread can
  /// tell, or the residuals show a signal that is finer than the centres.
  [[nodiscard]] Candidate double_centres() const {
    constexpr double kRough = kClearGain / 3;
    const Index sites = data_.all.size();
    constexpr Index kFewSites = 10;
    const Index most =
        std::min(kMostAutomaticCentres, std::max(std::min(sites, kFewSites), sites / 2));
    const double start =
        1.5 * std::cbrt(std::min(sites, kMostSearchedSites)) * std::sqrt(set_.points.cols());
    // A likelihood loses nothing to spare centres, and a few doses each need their own.
    const bool takes_all = sites <= kFewSites && scoring_.criterion() == Criterion::reml;
    Candidate best = with(takes_all ? sites : std::min(most, static_cast<Index>(start) + 2));
    tune(best, kRough);
    for (Index count = best.chosen.centres.rows(); count < most;) {
      const bool follows_best = count == best.chosen.centres.rows();
      count = std::min(most, 2 * count);
      Candidate larger = with(count);
      // More centres are costly to score, so their search starts near the earlier spread. After a
      // doubling that gained nothing, it starts near their own spacing.
      larger.spreads.widest =
          follows_best ? best.chosen.tuning.spread / data_.scaling.unit() : 3 * larger.spacing;
      larger.spreads.narrowest = larger.spreads.widest / 6;
      tune(larger, kRough);
      if (larger.chosen.tuning.log_score < best.chosen.tuning.log_score - kClearGain) {
        best = std::move(larger);
      } else if (follows_best && !misses_signal(best.chosen)) {
        break;
      }
    }
    return best;
  }

  [[nodiscard]] SiteFits fits_of(const Units& units, double ridge) const {
    const DenseSolver layer = solve_output_layer(set_, units, ridge, workers_);
    return site_fits_of(layer, set_, units, output_of(layer.coefficients(), set_), workers_);
  }

  [[nodiscard]] bool misses_signal(const ChosenCentres& chosen) const {
    if (const auto detail = scoring_.detail_under_correlation())
      return static_cast<double>(chosen.centres.rows()) < *detail;
    // What a network leaves of a noiseless function is smooth too, but is not worth more centres.
    constexpr double kLeastUnexplained = 1e-4;
    const Units units = Units::alike(chosen.centres, chosen.tuning.spread / data_.scaling.unit());
    const Eigen::ArrayXd residuals = fits_of(units, chosen.tuning.ridge).residuals;
    return (set_.weights * residuals.square()).sum() >
               kLeastUnexplained * (set_.weights * set_.y.square()).sum() &&
           has_missed_signal(set_.weights * residuals);
  }

  [[nodiscard]] Candidate with(Index count) const {
    const Eigen::MatrixXd centres = data_.design->centres(count, options_.seed, workers_);
    const auto best_ridge = [this, centres](double spread) {
      const Units units = Units::alike(centres, spread);
      const auto by_fit = [&](double ridge) { return fits_of(units, ridge).score(set_, scoring_); };
      return RidgePath::of_units(set_, units, probes_, workers_)
          .select(options_.ridge, false, scoring_, workers_, by_fit);
    };
    const double spacing = typical_spacing(PointTree(centres, workers_));
    return {{centres, {}},
            {.best_ridge = best_ridge,
             .narrowest = std::min(0.15 * spacing, 0.1),
             .widest = 2 * std::max(spacing, data_.scaling.extent()),
             .nanoseconds =
                 static_cast<double>(set_.size() * count) * (10 + 0.1 * static_cast<double>(count)),
             .subsampled = !set_.picks.is_whole()},
            spacing};
  }

  void tune(Candidate& candidate, std::optional<double> tolerance) const {
    candidate.chosen.tuning = candidate.spreads.run(
        options_.spread, options_.ridge, data_.scaling.unit(), tolerance, scoring_, workers_);
  }

  const NetworkResponse& data_;
  const RBFOptions& options_;
  TrainingSet set_;
  Scoring scoring_;
  GapProbes probes_;
  Workers& workers_;
};

}  // namespace

ChosenCentres choose_centres(const NetworkResponse& data, const RBFOptions& options,
                             const Rows& rows, Workers& workers) {
  if (options.n_centers && options.spread.is_fixed() && options.ridge.is_fixed()) {
    return {data.design->centres(*options.n_centers, options.seed, workers),
            {options.spread.values()[0], options.ridge.values()[0], 0, std::nullopt}};
  }
  return CentreSearch(data, options, rows, workers).run();
}

}  // namespace planish::detail
