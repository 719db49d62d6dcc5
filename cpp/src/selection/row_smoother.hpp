#pragma once

#include <functional>
#include <memory>

#include "selection/search.hpp"
#include "support/lanes.hpp"
#include "support/smoother.hpp"

namespace planish::detail {

/// One row's part in a fit.
struct RowFit {
  Index input_row;  ///< The row's position in the input
  double y;
  double score_weight;
  double fitted;
  double leverage;
  double loo_residual;
  double noise_weight;  ///< Its weight as a sample of the noise; zero for an outlier
  /// The sum of squares of its row of the smoother matrix. A Bayesian fit gives its leverage here.
  double squared_row;

  void store_in(Diagnostics& rows) const {
    rows.fitted[input_row] = fitted;
    rows.leverage[input_row] = leverage;
    rows.loo_residuals[input_row] = loo_residual;
  }
  void add_to(ErrorSums& sums, bool leave_out) const {
    sums.add(score_weight, leave_out ? loo_residual : y - fitted, leverage);
  }
};

/// One pass over the rows' fits.
struct Visit {
  bool leave_out = false;     ///< Whether `loo_residual` is needed
  bool subsample = false;     ///< Whether a fixed subsample may stand for the rows
  bool squared_rows = false;  ///< Whether `noise_weight` and `squared_row` are needed
  /// Takes some fits, possibly on several threads at once, and returns their sums. Without it, the
  /// sums are those of a score.
  std::function<ErrorSums(std::span<const RowFit>)> take{};
};

/// A smoother that fits each row by itself, so that scores, diagnostics and the residual sum are
/// each one pass over them.
class RowSmoother : public Smoother {
 public:
  void diagnose(Diagnostics& rows, Workers& workers) const final;
  [[nodiscard]] ResidualSum residual_sum(Workers& workers) const override;

  /// The score from all rows, or its estimate from a fixed subsample.
  [[nodiscard]] Trial score(const Scoring& scoring, bool subsample, Workers& workers) const;

 protected:
  /// Hands every row's fit to the visit once, and adds up what it returns in a fixed order.
  virtual ErrorSums visit_rows(const Visit& visit, Workers& workers) const = 0;
};

/// Collects one task's fits for a visit.
class RowSink {
 public:
  explicit RowSink(const Visit& visit) : visit_(visit), is_score_(!visit.take) {}

  PLANISH_INLINE void add(const RowFit& fit) {
    // A search makes most of all visits, and adding up at once spares it a copy of each fit.
    if (is_score_) return fit.add_to(sums_, visit_.leave_out);
    fits_[size_++] = fit;
    if (size_ == fits_.size()) finish();
  }
  ErrorSums finish() {
    if (!is_score_) sums_ += visit_.take({fits_.data(), std::exchange(size_, 0)});
    return sums_;
  }

 private:
  const Visit& visit_;
  const bool is_score_;
  std::array<RowFit, 128> fits_;
  std::size_t size_ = 0;
  ErrorSums sums_;
};

/// Leave-one-out residuals come from the leverage while at least this share of a fit is owed to
/// other rows. Below it the shortcut loses digits or the degree changes, and the row is refitted.
inline constexpr double kLeastOthersShare = 1e-3;

}  // namespace planish::detail
