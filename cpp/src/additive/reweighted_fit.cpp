#include "additive/reweighted_fit.hpp"

#include "additive/dispersion.hpp"
#include "penalized/sign_constraints.hpp"

namespace planish::detail {
namespace {

/// A prior of sd 100 on the scale of a link keeps separated classes finite, and moves nothing else.
constexpr double kVaguePrior = 1e-4;

Eigen::VectorXd column_sums(const ModelMatrix& matrix, Workers& workers) {
  return matrix.scores([](const Chunk& chunk) { return RowSums{Column::Ones(chunk.count)}; },
                       workers);
}

class Reweighting {
 public:
  Reweighting(const AdditiveProblem& problem, const Loss& loss, double intercept,
              bool allows_overdispersion, Workers& workers)
      : problem_(problem),
        coordinates_(problem.coordinates),
        allows_overdispersion_(allows_overdispersion),
        workers_(workers),
        fit_{.loss = loss,
             .equations = {},
             .start = {},
             .lams = {},
             .coefficients = Eigen::VectorXd::Zero(coordinates_.size())} {
    fit_.coefficients[0] = intercept;
  }

  ReweightedFit run() {
    constexpr int kMostRounds = 100;
    // Lams and weights can chase each other. They are then damped, and at last the lams are held.
    constexpr int kFreeRounds = 12;
    constexpr int kSearchingRounds = 30;
    const bool is_searched = coordinates_.penalties().is_searched();
    // A squared step, in standard errors. A quantile only starts its exact solver from here.
    const double tolerance = !is_searched ? 1e-8 : fit_.loss.quantile ? 3e-2 : 1e-3;
    // Only rows near a quantile's curve have weight, so from far away a straight line seems enough.
    // Its lams therefore start light, and at first grow only slowly.
    constexpr double kMostStiffening = 8;
    const int first_search = fit_.loss.quantile && is_searched ? 4 : 1;
    for (int round = 0; round < kMostRounds; ++round) {
      workers_.report(fit_.loss.is_quadratic() ? 0.5 : 1 - std::pow(0.8, round));
      const double drift = round < kSearchingRounds ? update_dispersion(round) : 0;
      if (!descend(round)) break;
      const WorkingProblem working = working_problem(round > 1 && round < kSearchingRounds);
      const Eigen::ArrayXd before =
          round <= first_search ? LamRange(fit_.equations, working.penalties).start : fit_.lams;
      fit_.lams = before;
      bool is_held = false;
      if (round < kSearchingRounds && (round >= first_search || fit_.loss.is_quadratic())) {
        RemlChoice choice = choose_lams(working, before, workers_);
        fit_.doubt = std::move(choice.doubt);
        fit_.lams = round < kFreeRounds ? choice.solution.lams
                                        : before.sqrt() * choice.solution.lams.sqrt();
        is_held = fit_.loss.quantile && round < 2 * first_search &&
                  (fit_.lams > kMostStiffening * before).any();
        if (is_held) fit_.lams = fit_.lams.min(kMostStiffening * before);
      }
      const PenalizedSolution solution = fit_.solve(problem_, workers_);
      fit_.adopt(problem_, solution, workers_);
      if (fit_.loss.is_quadratic()) return std::move(fit_);
      keep_inverse(solution);
      if (round > first_search && !is_held && drift < 0.01 &&
          squared_step() <= tolerance * fit_.dispersion)
        return std::move(fit_);
    }
    fit_.converged = false;
    return std::move(fit_);
  }

 private:
  /// Gives the relative change.
  double update_dispersion(int round) {
    if (fit_.loss.is_quadratic() || (round == 0 && !fit_.loss.quantile)) return 0;
    if (!dispersion_) dispersion_.emplace(problem_.rows, fit_.loss, allows_overdispersion_);
    if (!dispersion_->is_estimated()) return 0;
    const Loss before = fit_.loss;
    const Eigen::ArrayXd links = problem_.links(dispersion_->sample(), fit_.coefficients, workers_);
    constexpr int kRoundOfSizes = 2;
    const bool has_new_sizes = fit_.loss.quantile && round == kRoundOfSizes && find_sizes(links);
    const double earlier =
        std::exchange(fit_.dispersion, dispersion_->update(links, df_, fit_.sizes, fit_.loss));
    // The deviances before and after a change of the loss do not compare.
    has_new_loss_ =
        has_new_sizes || before.theta != fit_.loss.theta || before.softness != fit_.loss.softness;
    return std::abs(std::log(fit_.dispersion / earlier));
  }

  /// One rounding of the corner for all rows would push an outer quantile far from quiet noise.
  /// Returns whether the noise is uneven.
  bool find_sizes(const Eigen::ArrayXd& links) {
    const auto fit_mean = [&] {
      const ReweightedFit mean =
          fit_reweighted(problem_, {}, fit_.coefficients[0], false, workers_);
      return problem_.links(dispersion_->sample(), mean.coefficients, workers_);
    };
    fit_.sizes = dispersion_->sizes_for_quantile(problem_.layout, links, fit_mean, workers_);
    return !fit_.sizes.profiles.empty();
  }

  [[nodiscard]] NormalEquations pass(const Eigen::VectorXd& coefficients) const {
    const Eigen::VectorXd expanded = coordinates_.expand(coefficients, workers_);
    const Observations& rows = problem_.rows;
    const auto work = [&](const Chunk& chunk) {
      const Column weights = rows.weights_in(chunk.begin, chunk.count);
      const Working working =
          fit_.sizes.loss_at(fit_.loss, rows, chunk.begin,
                             chunk.times(expanded) + rows.offset_in(chunk.begin, chunk.count));
      return RowSums{weights * working.score, weights * working.weight,
                     (weights * working.deviance).sum()};
    };
    return coordinates_.reduce(problem_.matrix.normal_equations(work, workers_), workers_);
  }

  /// Makes the pass at the coefficients, or as far toward them as lowers the penalised deviance.
  bool descend(int round) {
    constexpr int kMostHalvings = 40;
    constexpr double kRounding = 1e-11;
    const auto penalized = [&](const NormalEquations& equations,
                               const Eigen::VectorXd& coefficients) {
      const Penalties& penalties = coordinates_.penalties();
      return equations.deviance +
             ((penalties.at(fit_.lams) + penalties.prior) * coefficients.array().square()).sum();
    };
    double before = round == 0 ? HUGE_VAL : penalized(fit_.equations, fit_.start);
    for (int halving = 0; halving < kMostHalvings; ++halving) {
      NormalEquations equations = pass(fit_.coefficients);
      const double after = round == 0 ? 0 : penalized(equations, fit_.coefficients);
      if (round > 0 && std::exchange(has_new_loss_, false))
        before = penalized(pass(fit_.start), fit_.start);
      if (after <= before + kRounding * (std::abs(before) + fit_.dispersion)) {
        fit_.equations = std::move(equations);
        fit_.start = fit_.coefficients;
        return true;
      }
      fit_.coefficients = (fit_.coefficients + fit_.start) / 2;
    }
    return false;
  }

  [[nodiscard]] WorkingProblem working_problem(bool is_near) const {
    WorkingProblem working{
        fit_.equations, coordinates_.penalties(), fit_.start,
        static_cast<double>(problem_.rows.size()),
        fit_.loss.is_quadratic() ? std::nullopt : std::optional(fit_.dispersion)};
    if (!is_near || !inverse_) return working;
    const Eigen::VectorXd expanded = coordinates_.expand(fit_.start, workers_);
    const Observations& rows = problem_.rows;
    const auto work = [&](const Chunk& chunk) {
      const Column links = chunk.times(expanded) + rows.offset_in(chunk.begin, chunk.count);
      const Column slopes = fit_.loss.weight_slope(
          links, fit_.loss.at(rows.y_in(chunk.begin, chunk.count), links).weight);
      return RowSums{rows.weights_in(chunk.begin, chunk.count) * slopes *
                     chunk.variances(*inverse_)};
    };
    working.weight_gradient =
        coordinates_.reduce(Eigen::MatrixXd(problem_.matrix.scores(work, workers_)), workers_);
    return working;
  }

  void keep_inverse(const PenalizedSolution& solution) {
    // With more rows for each df, how the weights move with the lams makes no difference to the
    // fit.
    constexpr double kManyRowsADf = 500;
    const InverseParts inverse(solution.system, workers_);
    df_ = inverse.df.sum();
    inverse_.reset();
    if (!fit_.loss.quantile && coordinates_.penalties().is_searched() &&
        static_cast<double>(problem_.rows.size()) < kManyRowsADf * df_)
      inverse_ = coordinates_.expand(solution.system, inverse.dense, 1, workers_);
  }

  [[nodiscard]] double squared_step() const {
    const Eigen::VectorXd step = fit_.coefficients - fit_.start;
    const NormalEquations& equations = fit_.equations;
    const auto dense = step.head(equations.dense());
    const auto levels = step.tail(equations.levels());
    return dense.dot(equations.gram * dense + 2 * equations.by_level * levels) +
           equations.level_weights.dot(levels.cwiseAbs2());
  }

  const AdditiveProblem& problem_;
  const Coordinates& coordinates_;
  bool allows_overdispersion_;
  Workers& workers_;
  ReweightedFit fit_;
  std::optional<DispersionEstimate> dispersion_;
  bool has_new_loss_ = false;
  double df_ = 1;
  std::optional<Covariance> inverse_;
};

/// From a sample, so it is exact only for the rows of that.
double weighted_quantile(const Observations& sample, double level) {
  std::vector<std::pair<double, double>> values(sample.size());
  double total = 0;
  for (Index i = 0; i < sample.size(); ++i) {
    values[i] = {sample.y[i] - sample.offset_in(i, 1)[0], sample.weight(i)};
    total += sample.weight(i);
  }
  std::ranges::sort(values);
  double below = 0;
  for (const auto& [value, weight] : values) {
    below += weight;
    if (below >= level * total) return value;
  }
  return values.back().first;
}

}  // namespace

AdditiveProblem::AdditiveProblem(std::vector<TermBasis> bases, const Observations& observations,
                                 const Loss& loss, Workers& workers)
    : rows(observations),
      layout(std::move(bases)),
      matrix(layout, rows.x),
      coordinates(layout, column_sums(matrix, workers),
                  loss.family == Family::gaussian ? 0 : kVaguePrior, workers) {}

Eigen::ArrayXd AdditiveProblem::links(const Observations& some, const Eigen::VectorXd& coefficients,
                                      Workers& workers) const {
  Eigen::ArrayXd total =
      ModelMatrix(layout, some.x).times(coordinates.expand(coefficients, workers), workers);
  if (some.has_offset())
    some.for_chunks([&](Index begin, Index count) {
      total.segment(begin, count) += some.offset_in(begin, count);
    });
  return total;
}

PenalizedSolution ReweightedFit::solve(const AdditiveProblem& problem, Workers& workers) const {
  return {{equations,
           problem.coordinates.penalties(),
           start,
           static_cast<double>(problem.rows.size()),
           {}},
          lams,
          workers};
}

void ReweightedFit::adopt(const AdditiveProblem& problem, const PenalizedSolution& solution,
                          Workers& workers) {
  coefficients =
      project(solution.system, solution.coefficients, problem.coordinates.constraints(), workers)
          .coefficients;
}

NullFit fit_intercept(const Observations& rows, const Loss& loss, Workers& workers) {
  constexpr int kMostSteps = 50;
  constexpr double kLongestStep = 2;
  using Sums = Eigen::Array3d;
  const auto sum = [&](const auto& of_chunk) {
    return workers.sum_ranges(
        rows.size(), kRowGrain, 3, Sums(0, 0, 0), [&](Index first, Index end) {
          Sums total(0, 0, 0);
          for (Index begin = first; begin < end; begin += kChunkRows)
            total += of_chunk(begin, std::min<Index>(kChunkRows, end - begin));
          return total;
        });
  };
  const Sums totals = sum([&](Index begin, Index count) {
    const Column weights = rows.weights_in(begin, count);
    return Sums(weights.sum(), (weights * (rows.y_in(begin, count) - rows.y[0])).sum(),
                (weights * rows.offset_in(begin, count)).sum());
  });
  double mean = rows.y[0] + totals[1] / totals[0];
  // Where y is 0 throughout, or a chance of 1, a hundredth of a row says otherwise.
  const double margin = 0.01 / (totals[0] + 1);
  const bool is_extreme = loss.family != Family::gaussian &&
                          (mean <= 0 || (loss.family == Family::binomial && mean >= 1));
  if (is_extreme) mean = std::clamp(mean, margin, 1 - margin);
  NullFit fit{loss.link_of(mean) - totals[2] / totals[0], 0};
  if (loss.quantile) fit.intercept = weighted_quantile(rows.sample(kSampledRows), *loss.quantile);
  const bool is_exact = loss.family == Family::gaussian || !rows.has_offset() || is_extreme;
  for (int step = 0; step < kMostSteps; ++step) {
    const Sums sums = sum([&](Index begin, Index count) {
      const Column weights = rows.weights_in(begin, count);
      const Working working =
          loss.at(rows.y_in(begin, count), rows.offset_in(begin, count) + fit.intercept);
      const double deviance = (weights * working.deviance).sum();
      return is_exact ? Sums(deviance, 0, 1)
                      : Sums(deviance, (weights * working.score).sum(),
                             (weights * working.weight).sum());
    });
    fit.deviance = sums[0];
    if (!(std::abs(sums[1]) > 1e-9 * sums[2])) break;
    fit.intercept += std::clamp(sums[1] / sums[2], -kLongestStep, kLongestStep);
  }
  return fit;
}

ReweightedFit fit_reweighted(const AdditiveProblem& problem, const Loss& loss, double intercept,
                             bool allows_overdispersion, Workers& workers) {
  return Reweighting(problem, loss, intercept, allows_overdispersion, workers).run();
}

}  // namespace planish::detail
