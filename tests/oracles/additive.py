"""Penalised fits by dense algebra and general solvers."""

import numpy as np
from scipy.interpolate import BSpline
from scipy.optimize import linprog, lsq_linear, minimize
from scipy.special import expit


def b_splines(x, size):
    step = np.ptp(x) / (size - 3)
    return BSpline.design_matrix(x, x.min() + step * np.arange(-3, size + 1), 3, True).toarray()


def cyclic_b_splines(x, size, period):
    plain = BSpline.design_matrix(x % period, period / size * np.arange(-3, size + 4), 3).toarray()
    plain[:, :3] += plain[:, size:]
    return plain[:, :size]


def differences(size, order=2):
    return np.diff(np.eye(size), order, axis=0)


def cyclic_differences(size):
    return np.roll(np.eye(size), -1, 1) - 2 * np.eye(size) + np.roll(np.eye(size), 1, 1)


def reweighted(design, root, y, weights, offset, family):
    """Minimise the deviance plus |root @ b|^2. Give the means and their variances."""
    link = y if family == "gaussian" else y - 0.5 if family == "binomial" else np.log(y + 0.5)
    for _ in range({"gaussian": 2, "gamma": 25}.get(family, 9)):
        mean = (
            link if family == "gaussian" else expit(link) if family == "binomial" else np.exp(link)
        )
        slope = {"gaussian": 1, "binomial": mean * (1 - mean)}.get(family, mean)
        roots = np.sqrt(weights * (1 if family == "gamma" else slope))
        inverse = np.linalg.pinv(np.vstack([roots[:, None] * design, root]), 1e-10)
        link = offset + design @ inverse[:, : len(y)] @ (
            roots * (link - offset + (y - mean) / slope)
        )
    return mean, slope**2 * ((design @ inverse) ** 2).sum(axis=1)


def shape_rows(size, shape):
    signs = {"increasing": (1, 1), "decreasing": (-1, 1), "convex": (1, 2), "concave": (-1, 2)}
    return np.vstack([signs[name][0] * differences(size, signs[name][1]) for name in shape])


def shaped(design, root, y, rows):
    """Solve the quadratic programme through its dual, a least-squares problem with bounds."""
    upper = np.linalg.qr(np.vstack([design, root]), "r")
    target, moves = np.linalg.solve(upper.T, design.T @ y), np.linalg.solve(upper.T, rows.T)
    multipliers = lsq_linear(moves, -target, (0, np.inf), "bvls", tol=1e-14).x
    return design @ np.linalg.solve(upper, target + moves @ multipliers)


def check_loss(residuals, level, weights=1):
    return np.sum(weights * np.maximum(level * residuals, (level - 1) * residuals))


def least_check_loss(design, y, level, weights, rows):
    """With no penalty, by a linear programme."""
    n, size = design.shape
    cost = np.r_[np.zeros(size), level * weights, (1 - level) * weights]
    bounds = [(None, None)] * size + [(0, None)] * 2 * n
    shapes = np.c_[-rows, np.zeros((len(rows), 2 * n))]
    return linprog(
        cost, shapes, np.zeros(len(rows)), np.c_[design, np.eye(n), -np.eye(n)], y, bounds
    ).fun


def penalized_quantile(design, root, y, level):
    """By sequential quadratic programming, on the coefficients and each row's loss."""
    n, size = design.shape
    penalty = root.T @ root
    sides = np.block([[level * design, np.eye(n)], [(level - 1) * design, np.eye(n)]])
    floors = np.r_[level * y, (level - 1) * y]
    found = minimize(
        lambda v: (
            v[size:].sum() + v[:size] @ penalty @ v[:size],
            np.r_[2 * penalty @ v[:size], np.ones(n)],
        ),
        np.r_[np.zeros(size), abs(y)],
        jac=True,
        method="SLSQP",
        constraints={"type": "ineq", "fun": lambda v: sides @ v - floors, "jac": lambda v: sides},
        options={"ftol": 1e-14, "maxiter": 500},
    )
    return design @ found.x[:size]
