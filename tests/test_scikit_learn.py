"""The estimators as scikit-learn regressors."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import planish
from designs import sample_several
from models import ONE_PREDICTOR, each
from planish import _input


class OneColumn:
    """scikit-learn checks on several columns, so a spline is given one: the informative fifth."""

    _one_predictor_only = False

    @staticmethod
    def column(X):
        matrix = _input.predictors("X", X)[0]
        return matrix[:, 4:5] if matrix.shape[1] > 4 else matrix[:, :1]

    def fit(self, X, y, sample_weight=None):
        return super().fit(self.column(X), y, sample_weight)

    def predict(self, X):
        return super().predict(self.column(X))


class SmoothingSpline(OneColumn, planish.SmoothingSpline):
    pass


class PenalizedSpline(OneColumn, planish.PenalizedSpline):
    pass


def expected_failures(estimator):
    failures = {
        "check_fit1d": "X of shape (n,) is one predictor",
        "check_sample_weight_equivalence_on_dense_data": "weights are precisions, not counts",
    }
    if isinstance(estimator, OneColumn):
        about_columns = ("n_features_in", "n_features_in_after_fitting", "fit2d_predict1d")
        failures |= {f"check_{name}": "a spline has one predictor" for name in about_columns}
    return failures


ESTIMATORS = [
    planish.Loess(),
    planish.KernelRegression(),
    planish.KNNRegression(),
    SmoothingSpline(),
    PenalizedSpline(),
    planish.RBFNetwork(),
    planish.ExactRBFNetwork(),
    planish.AdditiveModel(),
    planish.AdditiveClassifier(),
]


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=expected_failures)
def test_conformance(estimator, check):
    check(estimator)


@each(ONE_PREDICTOR)
def test_pipeline_and_feature_names(make):
    x, y = sample_several("uniform", 100, 1)
    frame = pd.DataFrame(x, columns=["depth"])
    pipeline = make_pipeline(StandardScaler().set_output(transform="pandas"), make()).fit(frame, y)
    assert pipeline.score(frame, y) > 0.7
    assert_array_equal(pipeline[-1].feature_names_in_, ["depth"])
    with pytest.raises(ValueError, match="feature names should match"):
        pipeline[-1].predict(frame.rename(columns=str.upper))
    assert not hasattr(pipeline[-1].fit(x, y), "feature_names_in_")


def test_grid_search():
    x, y = sample_several("uniform", 200)
    search = GridSearchCV(planish.Loess(), {"span": [0.2, 5]}, n_jobs=2).fit(x, np.asarray(y))
    assert search.best_params_ == {"span": 0.2}
