#include "additive/exact_quantile.hpp"

// A primal-dual interior-point method (Mehrotra 1992; Portnoy and Koenker 1997). Each residual is
// split into its parts above and below the fit, and has a dual value between level - 1 and level:
//
//     y - X b = above - below,      2 S b = X' W dual + A' multipliers,      A b = slack.
//
// Each part times its distance from the dual's bound is driven to zero, as is each slack times its
// multiplier. A step of Newton's method is a weighted least-squares fit.

namespace planish::detail {
namespace {

using Eigen::ArrayXd;

/// Positive numbers whose products go to zero, with a step for each.
struct Pairs {
  ArrayXd primal;
  ArrayXd dual;
  ArrayXd primal_step{};
  ArrayXd dual_step{};
  ArrayXd wanted{};  ///< The change in each product that the step aims at

  /// The inverse of the longest step that keeps all of them positive.
  [[nodiscard]] double steepness() const {
    return primal.size() == 0 ? 0 : -(primal_step / primal).min(dual_step / dual).minCoeff();
  }
  [[nodiscard]] double gap(double length) const {
    return ((primal + length * primal_step) * (dual + length * dual_step)).sum();
  }
};

class InteriorPoint {
 public:
  /// `outside_pull` is X' W dual for the rows that are not among these.
  InteriorPoint(const AdditiveProblem& problem, const Observations& rows, const ReweightedFit& fit,
                Eigen::VectorXd outside_pull, Workers& workers)
      : coordinates_(problem.coordinates),
        shapes_(coordinates_.constraints()),
        matrix_(problem.layout, rows.x),
        level_(fit.loss.quantile.value_or(0)),
        scale_(fit.loss.softness),
        penalty_(2 * coordinates_.penalties().at(fit.lams)),
        outside_pull_(std::move(outside_pull)),
        workers_(workers),
        weights_(rows.all_weights()),
        coefficients_(fit.coefficients) {
    // Rows far from the fit start near their bounds, with all products alike.
    const ArrayXd residuals = rows.y.array() - problem.links(rows, coefficients_, workers);
    const ArrayXd reach = (residuals.square() + 4 * scale_ * scale_).sqrt() + residuals.abs();
    const ArrayXd smaller = scale_ + 2 * scale_ * scale_ / reach;
    above().primal = smaller + residuals.max(0.0);
    below().primal = smaller - residuals.min(0.0);
    above().dual = scale_ / above().primal;
    below().dual = scale_ / below().primal;
    slack().primal = (shapes_.transpose() * coefficients_).array().max(scale_ / 10);
    slack().dual = scale_ * weights_.mean() / slack().primal;
  }

  /// False if it does not converge.
  bool run() {
    constexpr int kMostSteps = 100;
    constexpr double kClosed = 1e-11;
    constexpr double kShareOfWay = 0.995;
    const auto count = static_cast<double>(2 * weights_.size() + shapes_.cols());
    double infeasible = 1;
    for (int step = 0; step < kMostSteps; ++step) {
      double gap = 0;
      for (const Pairs& pairs : pairs_) gap += (pairs.primal * pairs.dual).sum();
      if (gap < kClosed * scale_ * count && infeasible < 1e-9) return true;
      const PenalizedSystem system = factorise();
      for (Pairs& pairs : pairs_) pairs.wanted = -pairs.primal * pairs.dual;
      find_step(system);
      double reachable = 0;
      for (const Pairs& pairs : pairs_) reachable += pairs.gap(longest_step(1));
      const double target = std::pow(reachable / gap, 3) * gap / count;
      for (Pairs& pairs : pairs_) pairs.wanted += target - pairs.primal_step * pairs.dual_step;
      const Eigen::VectorXd direction = find_step(system);
      const double length = longest_step(kShareOfWay);
      if (!direction.allFinite()) return false;
      coefficients_ += length * direction;
      for (Pairs& pairs : pairs_) {
        pairs.primal += length * pairs.primal_step;
        pairs.dual += length * pairs.dual_step;
      }
      infeasible *= 1 - length;
    }
    return false;
  }

  [[nodiscard]] const Eigen::VectorXd& coefficients() const { return coefficients_; }

 private:
  Pairs& above() { return pairs_[0]; }
  Pairs& below() { return pairs_[1]; }
  Pairs& slack() { return pairs_[2]; }

  PenalizedSystem factorise() {
    stiffness_ = (above().primal / above().dual + below().primal / below().dual).inverse();
    const auto work = [&](const Chunk& chunk) {
      return RowSums{Column::Zero(chunk.count),
                     (weights_ * stiffness_).segment(chunk.begin, chunk.count)};
    };
    NormalEquations equations =
        coordinates_.reduce(matrix_.normal_equations(work, workers_), workers_);
    const auto dense = shapes_.topRows(equations.dense());
    equations.gram +=
        dense * (slack().dual / slack().primal).matrix().asDiagonal() * dense.transpose();
    return {equations, penalty_, workers_, kLeastRidge};
  }

  Eigen::VectorXd find_step(const PenalizedSystem& system) {
    const ArrayXd shift = below().wanted / below().dual - above().wanted / above().dual;
    const auto work = [&](const Chunk& chunk) {
      return RowSums{(weights_ * (level_ - above().dual + stiffness_ * shift))
                         .segment(chunk.begin, chunk.count)};
    };
    const ArrayXd misfit = (shapes_.transpose() * coefficients_).array() - slack().primal;
    const Eigen::VectorXd pull =
        coordinates_.reduce(Eigen::MatrixXd(matrix_.scores(work, workers_)), workers_) +
        outside_pull_ - (penalty_ * coefficients_.array()).matrix() +
        shapes_ *
            (slack().dual + (slack().wanted - slack().dual * misfit) / slack().primal).matrix();
    Eigen::VectorXd direction = system.solve(pull, workers_);
    below().dual_step =
        stiffness_ * (shift - matrix_.times(coordinates_.expand(direction, workers_), workers_));
    above().dual_step = -below().dual_step;
    for (Pairs* part : {&above(), &below()})
      part->primal_step = (part->wanted - part->primal * part->dual_step) / part->dual;
    slack().primal_step = (shapes_.transpose() * direction).array() + misfit;
    slack().dual_step = (slack().wanted - slack().dual * slack().primal_step) / slack().primal;
    return direction;
  }

  [[nodiscard]] double longest_step(double share) const {
    double steepest = share;
    for (const Pairs& pairs : pairs_) steepest = std::max(steepest, pairs.steepness());
    return share / steepest;
  }

  /// Near the end a few rows outweigh the rest by far, and the usual ridge would drown those.
  static constexpr double kLeastRidge = 1e-17;

  const Coordinates& coordinates_;
  const Eigen::MatrixXd& shapes_;
  ModelMatrix matrix_;
  double level_;
  double scale_;
  ArrayXd penalty_;
  Eigen::VectorXd outside_pull_;
  Workers& workers_;
  ArrayXd weights_;
  Eigen::VectorXd coefficients_;
  std::array<Pairs, 3> pairs_;
  ArrayXd stiffness_;
};

}  // namespace

// Only the rows near the softened fit can change sides. The others pull by their signs alone, and
// any that turn out to be on the wrong side are added.
void sharpen_quantile(const AdditiveProblem& problem, ReweightedFit& fit, Workers& workers) {
  constexpr Index kFewRows = 2000;
  constexpr int kRoundsWithSomeRows = 6;
  constexpr double kMostShareOnWrongSide = 0.05;
  const Observations& rows = problem.rows;
  const double level = fit.loss.quantile.value_or(0);
  const ArrayXd residuals = rows.y.array() - problem.links(rows, fit.coefficients, workers);
  ArrayXd distances = residuals.abs();
  if (!fit.sizes.profiles.empty())
    rows.for_chunks([&](Index begin, Index count) {
      distances.segment(begin, count) /= fit.sizes.at(rows.x, begin, count).sqrt();
    });
  double reach = 2 * fit.loss.softness;
  for (int round = 0;; ++round) {
    if (rows.size() <= kFewRows || round == kRoundsWithSomeRows) reach = HUGE_VAL;
    std::vector<Index> near;
    for (Index i = 0; i < rows.size(); ++i) {
      if (distances[i] <= reach) near.push_back(i);
    }
    const auto work = [&](const Chunk& chunk) {
      const Column dual = level - (residuals.segment(chunk.begin, chunk.count) < 0).cast<double>();
      return RowSums{(distances.segment(chunk.begin, chunk.count) <= reach)
                         .select(0, dual * rows.weights_in(chunk.begin, chunk.count))};
    };
    if (near.empty()) {
      reach *= 3;
      continue;
    }
    const Observations some = rows.subset(near);
    InteriorPoint solver(
        problem, some, fit,
        problem.coordinates.reduce(Eigen::MatrixXd(problem.matrix.scores(work, workers)), workers),
        workers);
    const bool converged = solver.run();
    const ArrayXd after = rows.y.array() - problem.links(rows, solver.coefficients(), workers);
    const Eigen::Array<bool, Eigen::Dynamic, 1> is_wrong =
        distances > reach && after * residuals < 0;
    if (some.size() == rows.size() || (converged && !is_wrong.any())) {
      fit.coefficients = solver.coefficients();
      // This is the minimum at the lams, whether or not those had settled.
      fit.converged = converged;
      return;
    }
    if (converged && static_cast<double>(is_wrong.count()) <
                         kMostShareOnWrongSide * static_cast<double>(rows.size())) {
      distances = is_wrong.select(0, distances);
      reach *= 1.5;
    } else {
      reach *= 3;
    }
  }
}

}  // namespace planish::detail
