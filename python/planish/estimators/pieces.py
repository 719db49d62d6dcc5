"""The polynomial pieces of a spline, which goes on as a straight line at each end."""

import numpy as np
lazy from scipy.interpolate import PPoly

from planish._types import Floats


def with_ends(breaks: Floats) -> Floats:
    """Add a break beyond each end, as far away as the data are wide."""
    margin = max(breaks[-1] - breaks[0], 1e-9 * abs(breaks[0])) or 1.0
    return np.concatenate([[breaks[0] - margin], breaks, [breaks[-1] + margin]])


def as_ppoly(breaks: Floats, coefficients: Floats, offset: float = 0) -> PPoly[np.float64]:
    """Give the core's pieces as SciPy's, with the straight ends as extra pieces."""
    edges = with_ends(breaks)
    value, slope = coefficients[0, :2]
    rising = np.zeros((coefficients.shape[1], len(breaks) + 1))[::-1]
    rising[:, 1:] = coefficients.T
    rising[:2, 0] = value - (edges[1] - edges[0]) * slope, slope
    return PPoly(rising[::-1], edges + offset)
