"""Adds a pickle of each estimator in the current format. Released ones never change."""

import pickle
from pathlib import Path

import numpy as np

import planish
from planish.estimators.storage import FORMAT
from planish.terms import RandomEffect, Smooth


def store(model, calls, variant=""):
    def result(name, arguments):
        return getattr(model, name)(*arguments) if arguments else getattr(model, name)

    path = Path(__file__).with_name(f"format{FORMAT}-{type(model).__name__}{variant}.pickle")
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
        store(
            model,
            [
                ("predict", (x + (np.timedelta64(1, "D") if x is dates else 1), True)),
                *((name, ()) for name in members),
            ],
        )
    table = np.c_[plane, np.arange(40) % 3]
    terms = [Smooth(0, by=2, n_basis=5), Smooth(1, period=6.3, n_basis=5), RandomEffect(2)]
    calls = [("predict_interval", (table,)), ("predict_terms", (table,)), ("fitted_", ())]
    store(planish.AdditiveModel(terms, "gamma").fit(table, np.exp(y)), calls)
    store(planish.AdditiveClassifier(terms[1:]).fit(table, y > 0), calls)
    fan = planish.PenalizedSpline(n_basis=6, shape="convex", quantile=[0.2, 0.8])
    store(fan.fit(dates, y), [("predict", (dates, True))], "-quantiles")
    for model in planish.PenalizedSpline(n_basis=6), planish.RBFNetwork(4):
        store(model.fit(dates, y).compact(), [("predict_interval", (dates,))], "-compact")
    store(planish.Forecaster(planish.Loess(), "levels").fit(y), [("forecast", (3,))])
