"""Every estimator at settings that users would choose, for the suites without peers."""

from typing import Any, NamedTuple

import planish


class Feature(NamedTuple):
    model: Any
    predictors: int = 1
    most_rows: int = 10**7  # Beyond this it takes too long, or is refused.


FIXED = {
    "Loess": Feature(planish.Loess(0.3)),
    "Loess, robust": Feature(planish.Loess(0.3, degree=1, robust_iterations=3)),
    "Gaussian local linear": Feature(planish.KernelRegression(0.2, degree=1)),
    "Epanechnikov": Feature(planish.KernelRegression(0.2, kernel="epanechnikov")),
    "Spline kernel": Feature(planish.KernelRegression(0.2, kernel="spline")),
    "k-NN": Feature(planish.KNNRegression(20)),
    "k-NN, linear weights": Feature(planish.KNNRegression(20, weights="linear")),
    "Smoothing spline": Feature(planish.SmoothingSpline(1.0)),
    "Penalised spline": Feature(planish.PenalizedSpline(1.0)),
    "RBF network, 30 units": Feature(planish.RBFNetwork(30, spread=1.0, ridge=0.01)),
}
AUTOMATIC = {
    "Loess, auto": Feature(planish.Loess("auto")),
    "Gaussian local linear, auto": Feature(planish.KernelRegression(degree=1)),
    "Epanechnikov, auto": Feature(planish.KernelRegression(kernel="epanechnikov")),
    "Spline kernel, auto": Feature(planish.KernelRegression(kernel="spline")),
    "k-NN, auto": Feature(planish.KNNRegression()),
    "k-NN, linear weights, auto": Feature(planish.KNNRegression(weights="linear"), most_rows=10**6),
    "Smoothing spline, auto": Feature(planish.SmoothingSpline()),
    "Penalised spline, auto": Feature(planish.PenalizedSpline()),
    "RBF network, auto": Feature(planish.RBFNetwork()),
    "Exact network, auto": Feature(planish.ExactRBFNetwork(), most_rows=1000),
}
SEVERAL = {
    "Loess, p = 2": Feature(planish.Loess(0.3), 2, 10**4),
    "Loess interpolated, p = 2": Feature(planish.Loess(0.3, surface="interpolate"), 2, 10**6),
    "Gaussian, auto, p = 2": Feature(planish.KernelRegression(), 2, 10**5),
    "k-NN, p = 3": Feature(planish.KNNRegression(20), 3, 10**6),
    "k-NN, auto, p = 3": Feature(planish.KNNRegression(), 3, 10**6),
    "RBF network, 100 units, p = 3": Feature(
        planish.RBFNetwork(100, spread=1.0, ridge=0.01), 3, 10**6
    ),
}
FEATURES = FIXED | AUTOMATIC | SEVERAL
