"""Both splines by dense solves in 250-digit arithmetic."""

import mpmath
import numpy as np

mpmath.mp.dps = 250
exact = np.frompyfunc(mpmath.mpf, 1, 1)


def inverse(matrix):
    """Of a positive definite matrix, by Gauss-Jordan elimination."""
    size = len(matrix)
    both = np.hstack([matrix, exact(np.eye(size))])
    for i in range(size):
        both[i] /= both[i, i]
        others = np.arange(size) != i
        both[others] -= np.outer(both[others, i], both[i])
    return both[:, size:]


class Spline:
    """Penalised least squares on `basis(x, derivative)`, continued as a line outside the data."""

    def __init__(self, x, y, weights, lam, basis, penalty, unpenalized):
        self.basis, self.low, self.high = basis, exact(x.min()), exact(x.max())
        lam = mpmath.mpf(min(max(lam, 1e-60), 1e50))
        design, weights, y = self.design(x), exact(weights), exact(y)
        normal = design.T @ (design * weights[:, None]) + penalty * lam
        self.covariance = inverse(normal)
        self.coefficients = self.covariance @ (design.T @ (weights * y))
        residuals = y - design @ self.coefficients
        leverage = weights * ((design @ self.covariance) * design).sum(axis=1)
        self.leverage = leverage.astype(float)
        self.loo_residuals = (residuals / (1 - leverage)).astype(float)
        self.parts = (weights * y * residuals).sum(), normal, lam, len(x) - unpenalized, unpenalized

    def design(self, at, derivative=0):
        rows = []
        for x in exact(at):
            inside = min(max(x, self.low), self.high)
            if x == inside or derivative == 1:
                rows.append(self.basis(inside, derivative))
            else:
                rows.append(
                    (self.basis(inside, 0) + self.basis(inside, 1) * (x - inside))
                    * (derivative == 0)
                )
        return np.array(rows)

    def predict(self, at, derivative=0):
        return (self.design(at, derivative) @ self.coefficients).astype(float)

    def variance(self, at, derivative=0):
        design = self.design(at, derivative)
        return ((design @ self.covariance) * design).sum(axis=1).astype(float)

    def reml(self):
        """Minus twice the restricted log-likelihood, up to a constant."""
        squares, normal, lam, spare, unpenalized = self.parts
        determinant = mpmath.det(mpmath.matrix(normal.tolist())) / lam ** (
            len(normal) - unpenalized
        )
        return float(spare * mpmath.log(squares) + mpmath.log(determinant))


def truncated_power(x, knots, degree, derivative):
    factor = mpmath.ff(degree, derivative)
    return np.array(
        [factor * (x - k) ** (degree - derivative) if x >= k else mpmath.mpf(0) for k in knots]
    )


def smoothing_spline(x, y, weights, lam):
    """The coefficients are the values at the knots (Green and Silverman 1994)."""
    knots = exact(np.unique(x))
    h, size = np.diff(knots), len(knots)
    differences = np.diff(np.diff(exact(np.eye(size)), axis=0) / h[:, None], axis=0)
    overlap = np.diag((h[:-1] + h[1:]) / 3) + np.diag(h[1:-1] / 6, 1) + np.diag(h[1:-1] / 6, -1)
    second = inverse(overlap) @ differences
    padded = np.vstack([0 * second[0], second, 0 * second[0]])
    third = np.diff(padded, axis=0) / h[:, None]
    value = exact(np.eye(size))
    first = np.diff(value, axis=0) / h[:, None] - (2 * padded[:-1] + padded[1:]) * h[:, None] / 6

    def basis(at, derivative):
        i = min(int(np.sum(knots <= at)) - 1, size - 2)
        terms = (value[i], first[i], padded[i], third[i])[derivative:]
        return sum(
            term * (at - knots[i]) ** k / mpmath.factorial(k) for k, term in enumerate(terms)
        )

    return Spline(x, y, weights, lam, basis, differences.T @ second, 2)


def penalized_spline(x, y, weights, lam, n_basis, degree, penalty_order):
    """B-splines are differences of truncated powers."""
    low, high = exact(x.min()), exact(x.max())
    step = (high - low) / (n_basis - degree)
    knots = [low + step * i for i in range(-degree, n_basis + 1)]
    scale = (-1) ** (degree + 1) / (mpmath.factorial(degree) * step**degree)

    def basis(at, derivative):
        at = min(at, high - step * mpmath.mpf(10) ** -90)
        return np.diff(truncated_power(at, knots, degree, derivative), degree + 1) * scale

    differences = np.diff(exact(np.eye(n_basis)), penalty_order, axis=0)
    return Spline(x, y, weights, lam, basis, differences.T @ differences, penalty_order)
