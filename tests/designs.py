"""Awkward x, and a y to go with it."""

import numpy as np


def _clusters(count, width):
    return lambda rng, n: rng.integers(0, count, n) * 2.0 + width * rng.normal(size=n)


DESIGNS = {
    "uniform": lambda rng, n: rng.uniform(0, 10, n),
    "even": lambda rng, n: np.arange(n) / 24,
    "lognormal": lambda rng, n: rng.lognormal(0, 2, n),
    "cauchy": lambda rng, n: rng.standard_cauchy(n),
    "clusters": _clusters(5, 1e-3),
    "tighter clusters": _clusters(5, 1e-4),
    "tightest clusters": _clusters(7, 1e-8),
    "tied": lambda rng, n: rng.integers(0, max(n // 8, 3), n).astype(float),
    "mostly one value": lambda rng, n: np.where(rng.random(n) < 0.7, 3.0, rng.uniform(0, 10, n)),
    "offset": lambda rng, n: 1.7e18 + rng.uniform(0, 1e15, n),
    "tiny": lambda rng, n: rng.uniform(0, 1e-9, n),
}


def sample(design, n, seed=0, noise=0.3):
    rng = np.random.default_rng(seed)
    x = DESIGNS[design](rng, n)
    rank = np.searchsorted(np.sort(x), x) / n
    return x, np.sin(10 * rank) + noise * rng.normal(size=n)


def queries(x, count=40, seed=1):
    """Some rows, the extreme rows, points between rows, and points in gaps and outside."""
    rng = np.random.default_rng(seed)
    ordered = np.sort(x)
    between = rng.integers(0, len(x) - 1, count // 4)
    extent = ordered[-1] - ordered[0]
    return np.concatenate(
        [
            rng.choice(x, count),
            ordered[[0, 1, 2, -3, -2, -1]],
            0.3 * ordered[between] + 0.7 * ordered[between + 1],
            ordered[0] + extent * rng.uniform(-0.2, 1.2, count // 4),
        ]
    )


def assert_exact(actual, expected, y, gain=1.0):
    """Within 1e-8 sd(y). Where a fit extrapolates, its size and its `gain` set the scale."""
    scale = np.std(y) * np.maximum(1, 1e-3 * gain) + 1e-2 * np.abs(expected - np.median(y))
    np.testing.assert_array_less(np.abs(actual - expected), 1e-8 * scale + 1e-300)


def sample_several(design, n, predictors=2, seed=0):
    rng = np.random.default_rng(seed)
    if design == "grid":
        x = rng.integers(0, 7, (n, predictors)) / 10
    else:
        x = np.column_stack([DESIGNS[design](rng, n) for _ in range(predictors)])
    ranks = np.column_stack([np.searchsorted(np.sort(column), column) for column in x.T]) / n
    return x, np.sin(5 * ranks).sum(axis=1) + 0.3 * rng.normal(size=n)
