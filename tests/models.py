"""One estimator of each kind, for the tests that all of them must pass."""

import numpy as np
import pytest
from sklearn.base import clone

import planish

ANY_SIZE = {
    "loess": planish.Loess(0.3),
    "robust loess": planish.Loess(0.3, degree=1, robust_iterations=2),
    "gaussian": planish.KernelRegression(degree=1),
    "epanechnikov": planish.KernelRegression(kernel="epanechnikov"),
    "spline kernel": planish.KernelRegression(kernel="spline"),
    "knn": planish.KNNRegression(7),
    "weighted knn": planish.KNNRegression([2, 7, 12], weights="quadratic"),
    "smoothing spline": planish.SmoothingSpline(),
    "penalized spline": planish.PenalizedSpline(),
    "network": planish.RBFNetwork(20),
}
ONE_PREDICTOR = {**ANY_SIZE, "exact network": planish.ExactRBFNetwork()}
SEVERAL_PREDICTORS = {
    "loess": planish.Loess(0.3, robust_iterations=1),
    "interpolated loess": planish.Loess(0.3, surface="interpolate"),
    "gaussian": planish.KernelRegression(degree=1),
    "knn": planish.KNNRegression(weights="linear"),
    "network": planish.RBFNetwork(solver="gradient"),
    "trained network": planish.RBFNetwork(8, train_units=True),
    "exact network": planish.ExactRBFNetwork(),
}
AUTOMATIC = {
    "loess": lambda **options: planish.Loess("auto", **options),
    "kernel": planish.KernelRegression,
    "knn": planish.KNNRegression,
    "smoothing": planish.SmoothingSpline,
    "penalized": planish.PenalizedSpline,
    "rbf": planish.RBFNetwork,
    "exact-rbf": planish.ExactRBFNetwork,
}
each_automatic = pytest.mark.parametrize("make", AUTOMATIC.values(), ids=AUTOMATIC)


def rms(errors):
    return np.sqrt(np.mean(np.square(errors)))


def each(estimators):
    """Parametrize a test's `make`, which gives a new estimator with any further options."""
    makers = [lambda e=e, **options: clone(e).set_params(**options) for e in estimators.values()]
    return pytest.mark.parametrize("make", makers, ids=list(estimators))
