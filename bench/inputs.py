"""The standard input, and designs of x that nothing was tuned for."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

DESIGNS: dict[str, Callable[[np.random.Generator, int], Floats]] = {
    "uniform": lambda rng, n: rng.uniform(0, 10, n),
    "sorted": lambda rng, n: np.sort(rng.uniform(0, 10, n)),
    "even": lambda rng, n: np.linspace(0, 10, n),
    "tied": lambda rng, n: rng.uniform(0, 10, n).round(2),
    "log-normal": lambda rng, n: rng.lognormal(0, 2, n),
    "Cauchy": lambda rng, n: rng.standard_cauchy(n),
    "clustered": lambda rng, n: 2.0 * rng.integers(0, 5, n) + 1e-4 * rng.normal(size=n),
}


def designed(design: str, n: int, predictors: int = 1, seed: int = 0) -> tuple[Floats, Floats]:
    """Give x of this design, and y the sum of its sines plus noise of 0.3."""
    rng = np.random.default_rng(seed)
    x = np.column_stack([DESIGNS[design](rng, n) for _ in range(predictors)])
    y = np.sin(x).sum(axis=1) + 0.3 * rng.normal(size=n)
    return (x[:, 0] if predictors == 1 else x), y


def standard(n: int, predictors: int = 1, seed: int = 0) -> tuple[Floats, Floats]:
    return designed("uniform", n, predictors, seed)
