#pragma once

#include <array>

#include "local/local_spec.hpp"
#include "local/power_sums.hpp"
#include "support/givens.hpp"

// Weighted least-squares polynomials in a coordinate t, one fit a lane.

namespace planish::detail {

template <int Degree>
using Polynomial = std::array<Lanes, Degree + 1>;

/// Turns the coefficients of p(t) into those of p(t + offset).
PLANISH_INLINE void recentre(Lanes* p, int degree, Lanes offset) {
  for (int lowest = 0; lowest < degree; ++lowest) {
    for (int k = degree - 1; k >= lowest; --k) p[k] += offset * p[k + 1];
  }
}

/// Kernel-weighted sums of t^k and of y t^k.
template <int Degree>
struct Moments {
  std::array<Lanes, 2 * Degree + 1> x;
  Polynomial<Degree> y;
  /// The size of the terms that went into x[2k], which tells how much rounding it holds.
  Polynomial<Degree> size;

  PLANISH_INLINE void clear() {
    x.fill(0.0);
    y.fill(0.0);
    size.fill(0.0);
  }

  /// Adds moments whose own t is this t less `offset`.
  PLANISH_INLINE void add_shifted(Moments part, Lanes offset) {
    shift_sums<2 * Degree + 1>(part.x.data(), offset);
    shift_sums<Degree + 1>(part.y.data(), offset);
    PLANISH_UNROLL
    for (int k = 0; k <= 2 * Degree; ++k) x[k] += part.x[k];
    Lanes moved = part.size[0];
    PLANISH_UNROLL
    for (int k = 0; k <= Degree; ++k, moved *= offset * offset) {
      y[k] += part.y[k];
      size[k] += k == 0 ? moved : part.size[k] + moved;
    }
  }
};

/// A row of the design: 1, t, t^2, ..., then y.
template <int Degree>
using DesignRow = std::array<Lanes, Degree + 2>;

/// The least-squares problem reduced to rows with unit diagonal and weights `pivot`.
template <int Degree>
struct Factor {
  Polynomial<Degree> pivot;
  Polynomial<Degree> inverse;  ///< One over each pivot; set by `of` and by `finish`
  std::array<DesignRow<Degree>, Degree + 1> rows;

  /// From the normal equations: fast, and as accurate as the square of the conditioning allows.
  PLANISH_INLINE static Factor of(const Moments<Degree>& moments) {
    Factor factor;
    std::array<DesignRow<Degree>, Degree + 1> left;
    PLANISH_UNROLL
    for (int r = 0; r <= Degree; ++r) {
      PLANISH_UNROLL
      for (int k = r; k <= Degree + 1; ++k) {
        left[r][k] = k <= Degree ? moments.x[r + k] : moments.y[r];
        PLANISH_UNROLL
        for (int j = 0; j < r; ++j) left[r][k] -= left[j][k] * factor.rows[j][r];
      }
      factor.pivot[r] = left[r][r];
      factor.inverse[r] = (left[r][r] > kLeastPivot) & (1.0 / left[r][r]);
      PLANISH_UNROLL
      for (int k = 0; k <= Degree + 1; ++k) {
        factor.rows[r][k] = k > r ? left[r][k] * factor.inverse[r] : Lanes(k == r ? 1.0 : 0.0);
      }
    }
    return factor;
  }

  PLANISH_INLINE static Factor empty() {
    Moments<Degree> none;
    none.clear();
    return of(none);
  }

  /// Adds a row by rotations, which square nothing.
  PLANISH_INLINE void rotate_in(Lanes weight, DesignRow<Degree> row) {
    PLANISH_UNROLL
    for (int r = 0; r <= Degree; ++r) {
      rotate(pivot[r], &rows[r][r + 1], weight, row[r], &row[r + 1], Degree + 1 - r);
    }
  }

  /// Call after the last `rotate_in`.
  PLANISH_INLINE void finish() {
    PLANISH_UNROLL
    for (int r = 0; r <= Degree; ++r) inverse[r] = (pivot[r] > kLeastPivot) & (1.0 / pivot[r]);
  }

  /// The monic polynomials that are orthogonal under the weights.
  [[nodiscard]] PLANISH_INLINE std::array<Polynomial<Degree>, Degree + 1> orthogonal() const {
    std::array<Polynomial<Degree>, Degree + 1> basis;
    PLANISH_UNROLL
    for (int r = 0; r <= Degree; ++r) {
      basis[r][r] = 1.0;
      PLANISH_UNROLL
      for (int k = 0; k < r; ++k) {
        basis[r][k] = -rows[k][r];
        PLANISH_UNROLL
        for (int j = k + 1; j < r; ++j) basis[r][k] -= rows[j][r] * basis[j][k];
      }
    }
    return basis;
  }

  /// The size of the terms that went into each pivot, given those of the moments.
  [[nodiscard]] PLANISH_INLINE Polynomial<Degree> pivot_sizes(Polynomial<Degree> size) const {
    const auto basis = orthogonal();
    PLANISH_UNROLL
    for (int r = Degree; r > 0; --r) {
      PLANISH_UNROLL
      for (int k = 0; k < r; ++k) size[r] += square(basis[r][k]) * size[k];
    }
    return size;
  }
};

/// A fitted polynomial, or one of its derivatives, at t = `at`.
template <int Degree>
class PolynomialFit {
 public:
  PLANISH_INLINE PolynomialFit(const Factor<Degree>& factor, Lanes at, int derivative)
      : factor_(factor) {
    find_support(at);
    Polynomial<Degree> term;
    term[0] = 1.0;
    PLANISH_UNROLL
    for (int k = 1; k <= Degree; ++k) term[k] = term[k - 1] * at;
    for (int order = 0; order < derivative; ++order) {
      PLANISH_UNROLL
      for (int k = Degree; k > 0; --k) term[k] = term[k - 1] * k;
      term[0] = 0.0;
    }
    PLANISH_UNROLL
    for (int r = 0; r <= Degree; ++r) {
      PLANISH_UNROLL
      for (int j = 0; j < r; ++j) term[r] -= factor.rows[j][r] * term[j];
      gain_[r] = supported_[r] & (term[r] * factor.inverse[r]);
      value += supported_[r] & (term[r] * factor.rows[r][Degree + 1]);
      unit_leverage += supported_[r] & (term[r] * gain_[r]);
      degree += supported_[r] & 1.0;
    }
  }

  /// Whether rounding in moments of this `size` could show in the value or change the degree.
  [[nodiscard]] PLANISH_INLINE Lanes is_doubtful(const Polynomial<Degree>& size) const {
    constexpr double kRounding = 1e-14;
    // The error is about epsilon * sd(y) * sqrt(exposure * loss), here near 1e-11 * sd(y).
    constexpr double kMostSquaredGrowth = 1e10;
    // With pivots this sound, a larger error comes from extrapolation, and no method avoids it.
    constexpr double kHarmlessLoss = 1e3;
    const Polynomial<Degree> pivot_size = factor_.pivot_sizes(size);
    Lanes exposure = 0.0;
    Lanes loss = 0.0;
    Lanes unsure = 0.0;
    PLANISH_UNROLL
    for (int r = 0; r <= Degree; ++r) {
      const Lanes clear = abs(factor_.pivot[r] - least_[r]) >= kRounding * pivot_size[r];
      unsure = unsure | (r == 0 ? !clear : supported_[r - 1] & !clear);
      exposure += supported_[r] & (gain_[r] * pivot_size[r] * gain_[r]);
      loss += supported_[r] & (pivot_size[r] * factor_.inverse[r]);
    }
    const Lanes growth = exposure * factor_.pivot[0] * loss;
    return unsure | !((growth <= kMostSquaredGrowth) | (loss <= kHarmlessLoss));
  }

  /// The polynomial p for which the value is the sum of weight * p(t) * y over the rows.
  [[nodiscard]] PLANISH_INLINE Polynomial<Degree> equivalent_kernel() const {
    const auto basis = factor_.orthogonal();
    Polynomial<Degree> p = gain_;
    PLANISH_UNROLL
    for (int r = 1; r <= Degree; ++r) {
      PLANISH_UNROLL
      for (int k = 0; k < r; ++k) p[k] += supported_[r] & (gain_[r] * basis[r][k]);
    }
    return p;
  }

  [[nodiscard]] PLANISH_INLINE Lanes remoteness() const { return unit_leverage * factor_.pivot[0]; }

  Lanes value = 0.0;
  Lanes unit_leverage = 0.0;
  Lanes degree = -1.0;

 private:
  /// The rule of support measures each power about the query.
  PLANISH_INLINE void find_support(Lanes at) {
    least_.fill(0.0);
    PLANISH_UNROLL
    for (int j = 0; j <= Degree; ++j) {
      DesignRow<Degree> row = factor_.rows[j];
      shift_sums<Degree + 1>(row.data(), -at);
      PLANISH_UNROLL
      for (int r = std::max(j, 1); r <= Degree; ++r) {
        least_[r] += (kLeastSupport * factor_.pivot[j]) * row[r] * row[r];
      }
      supported_[j] = factor_.pivot[j] > max(least_[j], kLeastPivot);
      if (j > 0) supported_[j] = supported_[j] & supported_[j - 1];
    }
  }

  const Factor<Degree>& factor_;
  Polynomial<Degree> least_;
  Polynomial<Degree> supported_;
  Polynomial<Degree> gain_;
};

}  // namespace planish::detail
