#include "penalized/reml.hpp"

#include "support/dense.hpp"
#include "support/lanes.hpp"

namespace planish::detail {
namespace {

class RemlSearch {
 public:
  RemlSearch(const WorkingProblem& problem, Workers& workers)
      : problem_(problem),
        parts_(problem.penalties.parts),
        range_(problem.equations, problem.penalties),
        workers_(workers) {
    const auto unpenalized = (problem.penalties.at(range_.start) == 0).count();
    spare_rows_ = std::max(problem.rows - static_cast<double>(unpenalized), 1.0);
  }

  RemlChoice run(const Eigen::ArrayXd& from) {
    constexpr int kMostSteps = 100;
    constexpr int kMostHalvings = 8;
    PenalizedSolution best(problem_, range_.clamp(from), workers_);
    if (!problem_.penalties.is_searched()) return {std::move(best), {}};
    for (int step = 0; step < kMostSteps; ++step) {
      differentiate(best);
      Eigen::ArrayXd direction = newton_step(best.lams);
      const double before = score(best);
      bool has_moved = false;
      for (int halving = 0; !has_moved && halving < kMostHalvings && !direction.isZero(0);
           ++halving) {
        PenalizedSolution trial(problem_, range_.clamp(best.lams * direction.exp()), workers_);
        has_moved = score(trial) < before;
        if (has_moved) best = std::move(trial);
        direction /= 2;
      }
      if (!has_moved) break;
    }
    return {std::move(best), doubt()};
  }

 private:
  [[nodiscard]] double objective(const PenalizedSolution& at) const {
    constexpr double kRounding = 1e-14;
    return std::max({at.objective, kRounding * problem_.equations.deviance, 1e-280});
  }

  [[nodiscard]] double score(const PenalizedSolution& at) const {
    double total = problem_.dispersion ? at.objective / *problem_.dispersion
                                       : spare_rows_ * std::log(objective(at));
    if (problem_.weight_gradient.size() > 0) total += problem_.weight_gradient.dot(at.coefficients);
    return total + at.system.log_determinant() - (at.penalty > 0).select(at.penalty, 1).log().sum();
  }

  void differentiate(const PenalizedSolution& at) {
    const Index count = std::ssize(parts_);
    const InverseParts inverse(at.system, workers_);
    const double dispersion = problem_.dispersion.value_or(objective(at) / spare_rows_);
    // Column j of each is lam_j S_j: alone, times the coefficients, and as its share of S.
    Eigen::MatrixXd weights = Eigen::MatrixXd::Zero(at.penalty.size(), count);
    for (Index j = 0; j < count; ++j)
      weights.col(j).segment(parts_[j].first, parts_[j].weights.size()) =
          at.lams[j] * parts_[j].weights;
    const Eigen::MatrixXd pulls = at.coefficients.asDiagonal() * weights;
    const Eigen::MatrixXd shares =
        (at.penalty > 0).select(at.penalty.inverse(), 0).matrix().asDiagonal() * weights;
    moves_ = at.system.solve(pulls, workers_);
    const Eigen::VectorXd sizes = pulls.transpose() * at.coefficients / dispersion;

    gradient_ = sizes + weights.transpose() * inverse.diagonal.matrix() -
                shares.colwise().sum().transpose();
    if (problem_.weight_gradient.size() > 0)
      gradient_ -= moves_.transpose() * problem_.weight_gradient;
    const Eigen::MatrixXd dense = weights.topRows(inverse.dense.rows());
    hessian_ =
        product(shares.transpose(), shares, workers_) -
        2 / dispersion * product(pulls.transpose(), moves_, workers_) -
        product(dense.transpose(), product(inverse.dense.cwiseAbs2(), dense, workers_), workers_);
    if (problem_.equations.levels() > 0) {
      const Eigen::VectorXd of_levels = weights.bottomRows(1).transpose();
      const Eigen::VectorXd with_levels = dense.transpose() * inverse.squares_with_levels.matrix();
      hessian_ -= with_levels * of_levels.transpose() +
                  of_levels * (with_levels + inverse.squares_among_levels * of_levels).transpose();
    }
    hessian_.diagonal() += gradient_;
    if (!problem_.dispersion) hessian_ -= sizes * sizes.transpose() / spare_rows_;
  }

  /// Zero once no lam has anything left to gain.
  [[nodiscard]] Eigen::ArrayXd newton_step(const Eigen::ArrayXd& lams) const {
    constexpr double kLevel = 2e-3;  // A slope, in the units of degrees of freedom
    constexpr double kLongestStep = 4;
    constexpr double kLeastCurvature = 1e-7;
    std::vector<Index> moving;
    bool is_settled = true;
    for (Index j = 0; j < lams.size(); ++j) {
      const double slope = gradient_[j];
      if (slope > 0 ? lams[j] <= range_.least[j] : lams[j] >= range_.most[j]) continue;
      // Far out the score is level, but it may bend down toward a minimum further in.
      const bool is_on_shoulder = slope > kLeastCurvature && hessian_(j, j) < -slope / 2;
      if (std::abs(slope) > kLevel || is_on_shoulder) is_settled = false;
      if (std::abs(slope) > kLevel / 10 || is_on_shoulder) moving.push_back(j);
    }
    Eigen::ArrayXd step = Eigen::ArrayXd::Zero(lams.size());
    if (is_settled) return step;
    const auto [values, vectors] = symmetric_eigen(hessian_(moving, moving), workers_);
    const Eigen::VectorXd slopes = gradient_(moving);
    const Eigen::ArrayXd along =
        -(vectors.transpose() * slopes).array() / values.array().abs().max(kLeastCurvature);
    step(moving) = (vectors * along.min(kLongestStep).max(-kLongestStep).matrix()).array();
    return step;
  }

  /// After Kass and Steffey (1989), under a vague prior on each logarithm.
  [[nodiscard]] Eigen::MatrixXd doubt() const {
    constexpr double kPriorPrecision = 0.25;
    std::vector<Index> searched;
    for (Index j = 0; j < std::ssize(parts_); ++j) {
      if (!parts_[j].given) searched.push_back(j);
    }
    const auto [values, vectors] = symmetric_eigen(hessian_(searched, searched), workers_);
    const Eigen::VectorXd deviations = (values.array().abs() / 2 + kPriorPrecision).rsqrt();
    return product(moves_(Eigen::indexing::all, searched), vectors * deviations.asDiagonal(),
                   workers_);
  }

  const WorkingProblem& problem_;
  const std::vector<DiagonalPenalty>& parts_;
  LamRange range_;
  Workers& workers_;
  double spare_rows_;
  Eigen::VectorXd gradient_;
  Eigen::MatrixXd hessian_;
  Eigen::MatrixXd moves_;  ///< Minus the coefficients' derivative in each logarithm
};

}  // namespace

Eigen::ArrayXd Penalties::at(const Eigen::ArrayXd& lams) const {
  Eigen::ArrayXd total = Eigen::ArrayXd::Zero(prior.size());
  for (Index j = 0; j < lams.size(); ++j) parts[j].part_of(total) += lams[j] * parts[j].weights;
  return total;
}

bool Penalties::is_searched() const {
  return std::ranges::any_of(parts, [](const DiagonalPenalty& part) { return !part.given; });
}

PenalizedSolution::PenalizedSolution(const WorkingProblem& problem, Eigen::ArrayXd chosen,
                                     Workers& workers)
    : lams(std::move(chosen)),
      penalty(problem.penalties.at(lams)),
      system(problem.equations, penalty + problem.penalties.prior, workers) {
  const Eigen::VectorXd pull = (penalty + problem.penalties.prior) * problem.start.array();
  const Eigen::VectorXd slope = problem.equations.score - pull;
  const Eigen::VectorXd step = system.solve(slope, workers);
  coefficients = problem.start + step;
  objective = problem.equations.deviance + pull.dot(problem.start) - step.dot(slope);
}

LamRange::LamRange(const NormalEquations& equations, const Penalties& penalties)
    : least(penalties.parts.size()), start(least.size()), most(least.size()) {
  constexpr double kReach = 1e8;  // How far the penalty or the data may outweigh the other
  constexpr double kLeastInformation = 1e-9;
  constexpr double kLightStart = 0.03;
  const Eigen::ArrayXd diagonal = equations.diagonal();
  for (Index j = 0; j < least.size(); ++j) {
    const DiagonalPenalty& part = penalties.parts[j];
    const double information =
        std::max(part.part_of(diagonal).mean(), kLeastInformation * diagonal[0]);
    const double heaviest = part.weights.maxCoeff();
    const double lightest = (part.weights > 0).select(part.weights, heaviest).minCoeff();
    least[j] = information / (kReach * heaviest);
    most[j] = kReach * information / lightest;
    // From a stiff start, a fine signal would never be seen.
    start[j] = (heaviest > lightest ? 1 / part.weights.mean() : kLightStart) * information;
    if (part.given) least[j] = start[j] = most[j] = std::min(*part.given, square(kReach) * most[j]);
  }
}

RemlChoice choose_lams(const WorkingProblem& problem, const Eigen::ArrayXd& from,
                       Workers& workers) {
  return RemlSearch(problem, workers).run(from);
}

}  // namespace planish::detail
