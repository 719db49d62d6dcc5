#pragma once

#include <algorithm>

#include "local/local_spec.hpp"
#include "support/lanes.hpp"

// Between rows, a window can hold too little to pin its polynomial down: its rows lie all on one
// side, or almost at one x. Such a fit gives way to those in ever wider windows, which still
// reproduce polynomials, and only after the widest to those of a lower degree.
//
//     o o o o o      x            o o o
//       (------------|------------)          one-sided, so it swings
//     (--------------|--------------------)  steady
//
// Steadiness runs from 0 to 1, and each fit's share is what it adds to the steadiest before it. So
// the curve has no jumps.

namespace planish::detail {

/// What tells how steady one local fit is.
struct WindowHealth {
  /// The sum of the squared shares of the rows in the value: 1 for a row by itself
  double squared_shares = 0;
  /// One plus the squared Mahalanobis distance of the query's terms from those of the rows
  double remoteness = 0;
  /// Roughly how far, in widths of the window, the query is from where dropped terms do no harm
  double dropped = 0;
  /// The sum of the shares' sizes, which bounds how far the value can lie outside the range of y.
  /// Until it is known, this is its own bound.
  double absolute_shares = std::sqrt(remoteness);
};

/// What a fit must deliver for its health to be known.
inline constexpr FitRequest kHealthRequest{.squares = SquareSum::plain};

/// A query between rows, and the windows that it may take.
class Steadying {
 public:
  /// Above this, `squared_shares` makes a fit unsteady.
  static constexpr double kMostSquaredShares = 2;

  /// Above this, `absolute_shares` does, at least `kInsideGap` widths from the nearest row.
  static constexpr double kMostAbsoluteShares = 3;
  static constexpr double kInsideGap = 0.02;

  /// `nearest` is the distance to the nearest row, and `extent` the size of the data. `concern`
  /// scales all unsteadiness; it must fall to zero wherever fits are to stay as they are.
  Steadying(Kernel kernel, double nearest, double own_width, double extent, double concern)
      : reach_(reach_of(kernel)),
        nearest_(nearest),
        extent_(extent),
        concern_(concern),
        in_gap_(std::min(1.0, nearest / (kInsideGap * reach_ * own_width))) {}

  /// How many times h from the query a kernel's rows still count.
  static double reach_of(Kernel kernel) { return is_compact(kernel) ? 1 : 2.5; }

  /// Whether a fit can be unsteady at all. A weighted mean never swings, a Gaussian window is
  /// never empty, and a uniform one jumps by its nature.
  static bool applies_to(const LocalSpec& spec) {
    return spec.degree > 0 || (is_compact(spec.kernel) && spec.kernel != Kernel::uniform);
  }

  /// One at a distance from the nearest row that is not tiny beside `scale`, and zero at the row.
  static double concern_at(double nearest, double scale) {
    constexpr double kTiny = 0.01;
    return std::min(1.0, nearest / (kTiny * scale));
  }

  /// The narrowest h to use where the farthest site that the polynomial needs is `needed` away.
  [[nodiscard]] double least_width(double needed) const {
    return reach_ > 1 ? nearest_ / reach_ : needed + nearest_ / 2;
  }

  [[nodiscard]] double steadiness(const WindowHealth& health, double h) const {
    constexpr double kHarmlessDrop = 1e-3;
    // Many rows make the shares small however far the fit extrapolates, yet its bias still swings.
    const double extrapolation = health.remoteness * square(nearest_ / (reach_ * h));
    const double overshoot = in_gap_ * (2 * health.absolute_shares / kMostAbsoluteShares - 1);
    const double strain =
        concern_ * std::max({health.squared_shares / kMostSquaredShares, extrapolation, overshoot,
                             health.dropped / kHarmlessDrop});
    return strain < 2 ? std::min(2 - strain, 1.0) : 0;
  }

  /// Whether `absolute_shares` could matter, given that it is still only a bound.
  [[nodiscard]] bool needs_absolute_shares(WindowHealth health, double h) const {
    const double at_worst = steadiness(health, h);
    health.absolute_shares = 1;
    return at_worst < steadiness(health, h);
  }

  /// Calls health(degree, h) for one window after another, and right after it take(degree, h,
  /// share) if that fit has a share. The shares sum to one.
  template <class Health, class Take>
  void blend(int degree, double first_width, const Health& health, const Take& take) const {
    constexpr double kWidening = 1.5;
    constexpr double kFlatWindow = 3;  // In extents of the data
    const double widest = std::max(first_width, kFlatWindow * extent_);
    double covered = 0;
    for (; degree >= 0; --degree) {
      for (double h = first_width;; h = std::min(kWidening * h, widest)) {
        const double found = steadiness(health(degree, h), h);
        const double steady = degree == 0 && h == widest ? 1 : found;
        if (steady > covered) take(degree, h, steady - covered);
        covered = std::max(covered, steady);
        if (covered == 1) return;
        if (h == widest) break;
      }
    }
  }

 private:
  double reach_;
  double nearest_;
  double extent_;
  double concern_;
  double in_gap_;  ///< Zero among dense rows, which spares them the sum of the shares' sizes
};

}  // namespace planish::detail
