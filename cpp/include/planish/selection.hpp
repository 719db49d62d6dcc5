#pragma once

#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

namespace planish {

/// The score that a search minimises.
enum class Criterion : std::uint8_t {
  loo,   ///< Mean squared leave-one-out error
  gcv,   ///< Generalised cross-validation
  aicc,  ///< Corrected Akaike criterion
  reml,  ///< Restricted likelihood, for splines only
  /// Aims at the true curve, by whichever of those suits the model and the rows, with guards
  automatic,
  /// The same, but it takes the noise as independent and aims at the next row, as a forecast must
  predictive,
  cp,  ///< Mallows' Cp under correlated noise. Only `automatic` can pick it.
};

/// A smoothing parameter: a number fixes it, a list gives candidates, `automatic` searches.
class Smoothing {
 public:
  /// Search the whole range.
  Smoothing() = default;
  /// Use this value.
  Smoothing(double value) : values_{value}, mode_(Mode::fixed) {}
  /// Choose among these values.
  Smoothing(std::vector<double> values) : values_(std::move(values)), mode_(Mode::listed) {}
  /// Choose among these values.
  Smoothing(std::initializer_list<double> values) : Smoothing(std::vector<double>(values)) {}

  [[nodiscard]] bool is_fixed() const { return mode_ == Mode::fixed; }
  [[nodiscard]] bool is_automatic() const { return mode_ == Mode::automatic; }
  /// The fixed value or the candidates; empty when automatic.
  [[nodiscard]] const std::vector<double>& values() const { return values_; }

 private:
  enum class Mode : std::uint8_t { automatic, fixed, listed };
  std::vector<double> values_;
  Mode mode_ = Mode::automatic;
};

/// Asks for a search, as in `{.span = planish::automatic}`.
inline const Smoothing automatic{};

/// The outcome of a search.
struct Selection {
  Criterion criterion = Criterion::loo;  ///< What was scored; never `automatic` or `predictive`
  bool automatic = false;  ///< `Criterion::automatic` picked it, and applied its guards.
  double copies = 1;       ///< Rows were found to be entered this many times, and counted once.
  bool noiseless = false;  ///< y was found to have no noise, so the fit was free to interpolate.
  double correlation = 0;  ///< That of the noise at neighbouring x, which `cp` allowed for
  std::vector<double> values;  ///< Every value that was scored, ascending
  std::vector<double> scores;  ///< Their scores; infinite where a value cannot be used
  std::vector<bool> exact;     ///< False where the score is an estimate from a subsample of rows
  double best_value = 0;
  double best_score = 0;
  double best_df = 0;    ///< The degrees of freedom there; zero under `reml`
  bool at_edge = false;  ///< The best value is the first or the last of several
};

}  // namespace planish
