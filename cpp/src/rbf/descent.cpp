#include "rbf/descent.hpp"

#include <deque>

namespace planish::detail {
namespace {

struct State {
  Eigen::VectorXd point;
  Eigen::VectorXd gradient;
  double loss = 0;
};

class Curvature {
 public:
  explicit Curvature(Index memory) : memory_(memory) {}

  void learn(const State& from, const State& to) {
    Pair pair{to.point - from.point, to.gradient - from.gradient, 0};
    pair.product = pair.step.dot(pair.change);
    if (!(pair.product > 0)) return;
    pairs_.push_back(std::move(pair));
    if (std::ssize(pairs_) > memory_) pairs_.pop_front();
  }

  /// The next step, by the two-loop recursion.
  [[nodiscard]] Eigen::VectorXd direction(const State& at) const {
    Eigen::VectorXd result = -at.gradient;
    if (pairs_.empty()) return result * (0.1 * at.loss / at.gradient.squaredNorm());
    std::vector<double> shares(pairs_.size());
    for (Index i = std::ssize(pairs_) - 1; i >= 0; --i) {
      shares[i] = pairs_[i].step.dot(result) / pairs_[i].product;
      result -= shares[i] * pairs_[i].change;
    }
    result *= pairs_.back().product / pairs_.back().change.squaredNorm();
    for (Index i = 0; i < std::ssize(pairs_); ++i) {
      result += (shares[i] - pairs_[i].change.dot(result) / pairs_[i].product) * pairs_[i].step;
    }
    return result;
  }

 private:
  struct Pair {
    Eigen::VectorXd step;
    Eigen::VectorXd change;
    double product;
  };

  Index memory_;
  std::deque<Pair> pairs_;
};

/// Shortens the step until the loss falls, and corrects it once by the secant of the slope if that
/// is still over `flat` times what it was.
std::optional<State> line_search(const DifferentiableLoss& loss, const State& from,
                                 const Eigen::VectorXd& direction, double flat) {
  const double slope = from.gradient.dot(direction);
  const auto at = [&](double length) {
    State state{from.point + length * direction, {}};
    state.loss = loss(state.point, state.gradient);
    return state;
  };
  double length = 1;
  for (int attempt = 0; attempt < 30 && slope < 0; ++attempt) {
    State state = at(length);
    if (state.loss < from.loss) {
      const double share = state.gradient.dot(direction) / slope;
      if (std::abs(share) <= flat) return state;
      const State corrected = at(share < 1 ? length / (1 - share) : 4 * length);
      return corrected.loss < state.loss ? corrected : state;
    }
    const double vertex = -0.5 * slope * length / (state.loss - from.loss - slope * length);
    length *= vertex > 0.01 ? vertex : 0.01;
  }
  return std::nullopt;
}

}  // namespace

bool descend(const DifferentiableLoss& loss, Eigen::VectorXd& point, const DescentLimits& limits,
             std::vector<double>& curve, Workers& workers) {
  constexpr Index kPatience = 10;
  // On a quadratic, whose least loss is known, exact line searches and a full memory converge in
  // about as many steps as there are unknowns.
  const bool quadratic = limits.least_loss.has_value();
  Curvature curvature(quadratic ? 3 * point.size() + 50 : 30);
  State state{point, {}};
  state.loss = loss(state.point, state.gradient);
  curve.push_back(state.loss);
  for (int iteration = 0;; ++iteration) {
    point = state.point;
    if (quadratic ? state.loss <= *limits.least_loss * (1 + limits.tolerance)
                  : iteration >= kPatience && curve[curve.size() - 1 - kPatience] <=
                                                  state.loss * (1 + limits.tolerance)) {
      return true;
    }
    if (iteration == limits.iterations) return false;
    workers.report(static_cast<double>(iteration) / limits.iterations);
    workers.checkpoint();
    std::optional<State> next =
        line_search(loss, state, curvature.direction(state), quadratic ? 1e-6 : 0.9);
    // No step lowers the loss: it is as low as doubles can tell.
    if (!next) return true;
    curvature.learn(state, *next);
    state = std::move(*next);
    curve.push_back(state.loss);
  }
}

}  // namespace planish::detail
