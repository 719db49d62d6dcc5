"""One estimator of each kind, for the tests that all of them must pass."""

import pytest
from sklearn.base import clone

import planish

ONE_PREDICTOR = {
    "loess": planish.Loess(0.3),
    "robust loess": planish.Loess(0.3, degree=1, robust_iterations=2),
    "gaussian": planish.KernelRegression(degree=1),
    "epanechnikov": planish.KernelRegression(kernel="epanechnikov"),
    "spline kernel": planish.KernelRegression(kernel="spline"),
    "knn": planish.KNNRegression(7),
    "weighted knn": planish.KNNRegression([2, 7, 12], weights="quadratic"),
    "smoothing spline": planish.SmoothingSpline(),
    "penalized spline": planish.PenalizedSpline(),
}


def each(estimators):
    """Parametrize a test's `make`, which gives a new estimator with any further options."""
    makers = [lambda e=e, **options: clone(e).set_params(**options) for e in estimators.values()]
    return pytest.mark.parametrize("make", makers, ids=list(estimators))
