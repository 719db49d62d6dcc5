"""The named methods of the command line and of `compare`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import planish


class Method(NamedTuple):
    """An estimator's name in `planish`, and the options that make it this method."""

    estimator: str
    options: dict[str, Any]
    tuning: Mapping[str, Any] = frozendict()  # Options that make it search, as the others do anyway

    def make(self, **options: Any) -> Any:
        """Give a new estimator, with further options."""
        return getattr(planish, self.estimator)(**{**self.options, **options})


REGRESSORS = ("returns", "differences", "levels", "time")

#: Those that every method takes
BACKTEST_CRITERIA = ("auto", "loo", "gcv", "aicc")

METRICS = ("mape", "mae", "rmse", "mase")

NAIVE = "naive"

METHODS = {
    "loess": Method("Loess", {}, {"span": "auto"}),
    "kernel-gaussian": Method("KernelRegression", {"kernel": "gaussian"}),
    "kernel-epanechnikov": Method("KernelRegression", {"kernel": "epanechnikov"}),
    "knn-uniform": Method("KNNRegression", {"weights": "uniform"}),
    "knn-linear": Method("KNNRegression", {"weights": "linear"}),
    "knn-quadratic": Method("KNNRegression", {"weights": "quadratic"}),
    "spline-kernel": Method("KernelRegression", {"kernel": "spline"}),
    "smoothing-spline": Method("SmoothingSpline", {}),
    "penalized-spline": Method("PenalizedSpline", {}),
    "rbf-gradient": Method("RBFNetwork", {"solver": "gradient"}),
    "rbf-exact": Method("ExactRBFNetwork", {}),
}

#: Those of `planish smooth`
SMOOTH_METHODS = {**METHODS, "additive": Method("AdditiveModel", {})}
