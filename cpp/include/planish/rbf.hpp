#pragma once

#include <cstdint>
#include <vector>

#include "planish/model.hpp"

namespace planish {

/// A network's output is `intercept` plus the sum over its units of
/// coefficient * exp(-ln 2 * (distance / spread)^2).
struct RBFUnits {
  Eigen::MatrixXd centers;  ///< The units' centres, one a row, in the units of x
  Eigen::VectorXd spreads;  ///< Each unit's spread, in the units of x or of the scaled predictors
  Eigen::VectorXd coefficients;
  double intercept = 0;
};

/// What both networks offer.
class PLANISH_API RBFModel : public Model {
 public:
  /// The spread in use; where the units are trained, the one that they started from.
  [[nodiscard]] double spread() const { return spread_; }
  /// The ridge in use.
  [[nodiscard]] double ridge() const { return ridge_; }
  [[nodiscard]] RBFUnits units() const;

 protected:
  RBFModel(std::shared_ptr<const detail::Sample> sample,
           std::shared_ptr<const detail::Smoother> smoother, std::optional<Selection> selection,
           Errors errors, double spread, double ridge)
      : Model(std::move(sample), std::move(smoother), std::move(selection), errors),
        spread_(spread),
        ridge_(ridge) {}

 private:
  double spread_;
  double ridge_;
};

/// How a network's output weights are found.
enum class Solver : std::uint8_t { direct, gradient };

struct RBFOptions {
  std::optional<Index> n_centers{};  ///< The number of units, at most 2,000; searched if unset
  Smoothing spread = automatic;
  Smoothing ridge = automatic;
  Solver solver = Solver::direct;
  bool train_units = false;  ///< Train the centres and a spread for each unit by gradient
  int max_iter = 2000;       ///< The most steps of each kind of training
  double tol = 1e-3;  ///< Training stops when this share of the loss is all that is left to gain.
  std::uint64_t seed = 0;  ///< The seed of k-means
  bool scale = true;       ///< Divide each of several predictors by its trimmed standard deviation
  Criterion criterion = Criterion::automatic;
  Errors errors = Errors::automatic;
};

/// Gaussian units at k-means centres, which minimises sum w (y - f)^2 + ridge * |coefficients|^2.
class PLANISH_API RBFNetwork : public RBFModel {
 public:
  static RBFNetwork fit(const Design& x, const VectorView& y, const RBFOptions& options = {},
                        Weights weights = {}, const Execution& execution = {});

  /// Rebuilds a network from its data and its `units()`. `options` gives its spread, ridge and
  /// scale.
  static RBFNetwork restore(const Design& x, const VectorView& y, const RBFOptions& options,
                            const RBFUnits& units, Weights weights = {},
                            const Execution& execution = {});

  /// The loss at the start and after each step of training; one value if nothing is trained.
  [[nodiscard]] const std::vector<double>& loss_curve() const { return loss_curve_; }
  /// What each predictor's distances are divided by, before they are compared with a spread.
  [[nodiscard]] Eigen::VectorXd scales() const;
  /// A lower triangle L. With u a one and then the units' answers at a point, the fit's variance
  /// there is |L^-1 u|^2 for a sigma of one.
  [[nodiscard]] Eigen::MatrixXd precision_factor() const;
  /// False if training ran into `max_iter`.
  [[nodiscard]] bool converged() const { return converged_; }

 private:
  using RBFModel::RBFModel;
  std::vector<double> loss_curve_;
  bool converged_ = true;
};

struct ExactRBFOptions {
  Smoothing spread = automatic;
  Smoothing ridge = automatic;  ///< Zero interpolates.
  bool scale = true;  ///< Divide each of several predictors by its trimmed standard deviation
  Criterion criterion = Criterion::automatic;
  Errors errors = Errors::automatic;
};

/// A Gaussian unit at each distinct row, of which there may be 20,000.
class PLANISH_API ExactRBFNetwork : public RBFModel {
 public:
  static ExactRBFNetwork fit(const Design& x, const VectorView& y,
                             const ExactRBFOptions& options = {}, Weights weights = {},
                             const Execution& execution = {});

 private:
  using RBFModel::RBFModel;
};

}  // namespace planish
