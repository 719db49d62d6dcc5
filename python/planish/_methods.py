"""The named methods of the command line and of `compare`."""

from typing import Any, NamedTuple

import planish


class Method(NamedTuple):
    """An estimator's name in `planish`, and the options that make it this method."""

    estimator: str
    options: dict[str, Any]
    one_predictor: bool = False

    def make(self, **options: Any) -> Any:
        """Give a new estimator, with further options."""
        return getattr(planish, self.estimator)(**{**self.options, **options})


METHODS = {
    "loess": Method("Loess", {}),
    "kernel-gaussian": Method("KernelRegression", {"kernel": "gaussian"}),
    "kernel-epanechnikov": Method("KernelRegression", {"kernel": "epanechnikov"}),
    "knn-uniform": Method("KNNRegression", {"weights": "uniform"}),
    "knn-linear": Method("KNNRegression", {"weights": "linear"}),
    "knn-quadratic": Method("KNNRegression", {"weights": "quadratic"}),
    "spline-kernel": Method("KernelRegression", {"kernel": "spline"}, one_predictor=True),
    "smoothing-spline": Method("SmoothingSpline", {}, one_predictor=True),
    "penalized-spline": Method("PenalizedSpline", {}, one_predictor=True),
    "rbf-gradient": Method("RBFNetwork", {"solver": "gradient"}),
    "rbf-exact": Method("ExactRBFNetwork", {}),
}
