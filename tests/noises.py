"""Noise of size one, for rows in the order of x."""

import numpy as np
from scipy.signal import lfilter


def arma(rng, n, recursive=(), moving=(1,)):
    denominator = np.r_[1, -np.array(recursive)]
    size = np.linalg.norm(lfilter(moving, denominator, np.eye(1, 500)[0]))
    return lfilter(moving, denominator, rng.normal(size=n + 500))[500:] / size


NOISES = {
    "independent": arma,
    "heavy tails": lambda rng, n: rng.standard_t(3, n) / np.sqrt(3),
    "growing": lambda rng, n: rng.normal(size=n) * np.linspace(0.2, 1.8, n),
    "AR(1)": lambda rng, n: arma(rng, n, [0.8]),
    "AR(2)": lambda rng, n: arma(rng, n, [0.5, 0.3]),
    "moving average": lambda rng, n: arma(rng, n, moving=[1] * 4),
    "AR(1) plus white": lambda rng, n: 0.8 * arma(rng, n, [0.8]) + 0.6 * rng.normal(size=n),
    "correlated and growing": lambda rng, n: arma(rng, n, [0.6]) * np.linspace(0.2, 1.8, n),
}
