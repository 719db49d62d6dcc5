"""Exact nonparametric regression in linear time.

Examples
--------
>>> import planish
>>> co2 = planish.datasets.load("co2")
>>> trend = planish.lowess(co2.index, co2, span=0.1)
>>> round(float(trend[-1]))
371
"""

# Names load at first use, so that neither `lowess` nor `planish --help` waits for scikit-learn.
lazy from planish import adapters as adapters
lazy from planish import datasets as datasets
lazy from planish import metrics as metrics
lazy from planish import model_selection as model_selection
lazy from planish import plot as plot
lazy from planish import terms as terms
lazy from planish._lowess import lowess
lazy from planish._training_data import TrainingData
lazy from planish.additive.classifier import AdditiveClassifier
lazy from planish.additive.regressor import AdditiveModel
lazy from planish.estimators.kernel import KernelRegression
lazy from planish.estimators.knn import KNNRegression
lazy from planish.estimators.loess import Loess
lazy from planish.estimators.noise import Noise
lazy from planish.estimators.rbf import ExactRBFNetwork, RBFNetwork
lazy from planish.estimators.selection import EdgeWarning, Selection
lazy from planish.estimators.spline import PenalizedSpline, SmoothingSpline
lazy from planish.forecast.backtest import compare
lazy from planish.forecast.comparison import Comparison
lazy from planish.forecast.forecaster import Forecaster
lazy from planish.reading.read_table import read_table
lazy from planish.series.decomposition import Decomposition, stl
lazy from planish.series.smoothing import Band, smooth
lazy from planish.series.stream import Stream

__version__ = "0.2.0"

__all__ = [
    "AdditiveClassifier",
    "AdditiveModel",
    "Band",
    "Comparison",
    "Decomposition",
    "EdgeWarning",
    "ExactRBFNetwork",
    "Forecaster",
    "KNNRegression",
    "KernelRegression",
    "Loess",
    "Noise",
    "PenalizedSpline",
    "RBFNetwork",
    "Selection",
    "SmoothingSpline",
    "Stream",
    "TrainingData",
    "compare",
    "lowess",
    "read_table",
    "smooth",
    "stl",
]
