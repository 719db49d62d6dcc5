"""Adds a pickle of each estimator in the current format. Released ones never change."""

import pickle
from pathlib import Path

import numpy as np

import planish
from planish.estimators.storage import FORMAT


def store(model, calls):
    def result(name, arguments):
        return getattr(model, name)(*arguments) if arguments else getattr(model, name)

    path = Path(__file__).with_name(f"format{FORMAT}-{type(model).__name__}.pickle")
    if not path.exists():
        path.write_bytes(pickle.dumps((model, [(*call, result(*call)) for call in calls]), 4))


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    plane = rng.uniform(0, 6, (40, 2))
    dates = np.datetime64("2020-01-01") + (10 * plane[:, 0]).astype("m8[D]")
    y = np.sin(plane).sum(axis=1) + rng.normal(0, 0.2, 40)
    y[5] = np.nan
    for model, x in (
        (planish.Loess("auto", robust_iterations=2), dates),
        (planish.KernelRegression(degree=1), plane),
        (planish.KNNRegression(weights="linear"), plane),
        (planish.SmoothingSpline(df=6), dates),
        (planish.PenalizedSpline(), plane[:, 0]),
        (planish.RBFNetwork(5, train_units=True), plane),
        (planish.ExactRBFNetwork(), plane),
    ):
        model.fit(x, y, rng.uniform(0.5, 2, 40))
        members = ("fitted_", "loo_residuals_", "sigma_", "n_missing_")
        store(model, [("predict", (x + 1, True)), *((name, ()) for name in members)])
    store(planish.Forecaster(planish.Loess(), "levels").fit(y), [("forecast", (3,))])
