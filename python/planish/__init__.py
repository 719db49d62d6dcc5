"""Exact nonparametric regression in linear time.

Examples
--------
>>> import planish
>>> co2 = planish.datasets.load("co2")
>>> trend = planish.lowess(co2.index, co2, span=0.1)
>>> round(float(trend[-1]))
371
"""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Names load at first use, so that neither `lowess` nor `planish --help` waits for scikit-learn.
_HOMES = {
    "lowess": "_lowess",
    "Loess": "estimators.loess",
    "KernelRegression": "estimators.kernel",
    "KNNRegression": "estimators.knn",
    "SmoothingSpline": "estimators.spline",
    "PenalizedSpline": "estimators.spline",
    "RBFNetwork": "estimators.rbf",
    "ExactRBFNetwork": "estimators.rbf",
    "Forecaster": "forecast.forecaster",
    "compare": "forecast.backtest",
    "Comparison": "forecast.comparison",
    "read_table": "reading.read_table",
    "TrainingData": "_training_data",
    "Noise": "estimators.noise",
    "Selection": "estimators.selection",
    "EdgeWarning": "estimators.selection",
}
_MODULES = ("datasets", "metrics", "model_selection", "plot")

if TYPE_CHECKING:
    from planish import datasets as datasets
    from planish import metrics as metrics
    from planish import model_selection as model_selection
    from planish import plot as plot
    from planish._lowess import lowess as lowess
    from planish._training_data import TrainingData as TrainingData
    from planish.estimators.kernel import KernelRegression as KernelRegression
    from planish.estimators.knn import KNNRegression as KNNRegression
    from planish.estimators.loess import Loess as Loess
    from planish.estimators.noise import Noise as Noise
    from planish.estimators.rbf import ExactRBFNetwork as ExactRBFNetwork
    from planish.estimators.rbf import RBFNetwork as RBFNetwork
    from planish.estimators.selection import EdgeWarning as EdgeWarning
    from planish.estimators.selection import Selection as Selection
    from planish.estimators.spline import PenalizedSpline as PenalizedSpline
    from planish.estimators.spline import SmoothingSpline as SmoothingSpline
    from planish.forecast.backtest import compare as compare
    from planish.forecast.comparison import Comparison as Comparison
    from planish.forecast.forecaster import Forecaster as Forecaster
    from planish.reading.read_table import read_table as read_table
else:
    __all__ = [*_HOMES]

    def __getattr__(name: str) -> Any:
        if name in _MODULES:
            return importlib.import_module(f"planish.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'planish' has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"planish.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted([*_HOMES, *_MODULES, "__version__"])
