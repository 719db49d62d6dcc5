#pragma once

#include <functional>
#include <memory>

#include "selection/search.hpp"
#include "support/smoother.hpp"

namespace planish::detail {

/// One row's part in a fit.
struct RowFit {
  Index origin;  ///< Its position in the input
  double y;
  double score_weight;
  double fitted;
  double leverage;
  double loo_residual;

  void store_in(Diagnostics& rows) const {
    rows.fitted[origin] = fitted;
    rows.leverage[origin] = leverage;
    rows.loo_residuals[origin] = loo_residual;
  }
  void add_to(ErrorSums& sums, bool leave_out) const {
    sums.add(score_weight, leave_out ? loo_residual : y - fitted, leverage);
  }
};

/// A smoother that fits each row by itself, so that scores and diagnostics are one pass over them.
class RowSmoother : public Smoother {
 public:
  void diagnose(Diagnostics& rows, Workers& workers) const final;

  /// The score from all rows, or its estimate from a fixed subsample.
  [[nodiscard]] Trial score(const Scoring& scoring, bool subsample, Workers& workers) const;

 protected:
  struct Visit {
    bool leave_out;  ///< Whether `loo_residual` is needed
    bool subsample;
    /// Takes some fits, possibly on several threads at once, and returns their sums.
    std::function<ErrorSums(std::span<const RowFit>)> take;
  };

  /// Hands every row's fit to the visit once, and adds up what it returns in a fixed order.
  virtual ErrorSums visit_rows(const Visit& visit, Workers& workers) const = 0;
};

/// Collects one task's fits and passes them on in bulk.
class RowSink {
 public:
  explicit RowSink(const std::function<ErrorSums(std::span<const RowFit>)>& take) : take_(take) {}

  void add(const RowFit& fit) {
    fits_[size_++] = fit;
    if (size_ == fits_.size()) finish();
  }
  ErrorSums finish() {
    sums_ += take_({fits_.data(), std::exchange(size_, 0)});
    return sums_;
  }

 private:
  const std::function<ErrorSums(std::span<const RowFit>)>& take_;
  std::array<RowFit, 128> fits_;
  std::size_t size_ = 0;
  ErrorSums sums_;
};

/// Leave-one-out residuals come from the leverage while at least this share of a fit is owed to
/// other rows. Below it the shortcut loses digits or the degree changes, and the row is refitted.
inline constexpr double kLeastOthersShare = 1e-3;

/// A row's part in the residual sum, given the sum of squares of its row of the smoother matrix.
inline ResidualSum local_residual(double residual, double sample_weight, double leverage,
                                  double squared_row) {
  return {sample_weight * residual * residual, 1 - 2 * leverage + squared_row};
}

}  // namespace planish::detail
