"""Real data, with the same model in planish's terms and in mgcv's."""

import numpy as np
from sklearn.datasets import load_breast_cancer, load_diabetes

import planish
from planish.terms import Factor, Linear, RandomEffect, Smooth


def _diabetes():
    table = load_diabetes(as_frame=True, scaled=False).frame.rename(columns={"target": "y"})
    return table.assign(
        sex=table["sex"].map({1: "a", 2: "b"}), band=(table["age"] // 5).astype(str)
    )


def _cancer():
    table = load_breast_cancer(as_frame=True).frame.rename(columns={"target": "y"})
    return table.rename(columns=lambda name: name.replace("mean ", "").replace(" ", "_"))


def _oil():
    """Each month's days on which the price moved by over 3%."""
    price = planish.datasets.load("wti").dropna()
    months = (np.log(price).diff().abs() > 0.03).resample("MS").agg(["sum", "size"])
    table = months.set_axis(["y", "days"], axis=1).assign(level=np.log(price.resample("MS").mean()))
    return table.assign(
        time=np.arange(len(table)), month=table.index.month - 1.0, o=np.log(table["days"])
    )


def _smooths(*names, k=10):
    return [Smooth(name, n_basis=k) for name in names], " + ".join(
        f"s({name}, bs='ps', k={k})" for name in names
    )


def _with(model, terms, formula):
    return model[0] + terms, f"{model[1]} + {formula}"


_BODY = _smooths("bmi", "bp", "s5", "s1", "age")
_MONTH = [Smooth("month", period=12, n_basis=7)], "s(month, bs='cp', k=8)"
_BY_SEX = [Smooth("bmi", by="sex", n_basis=8), Factor("sex")], "s(bmi, by=sex, bs='ps', k=8) + sex"

# The data, the family, planish's terms, and mgcv's formula
CASES = {
    "gaussian": (_diabetes, "gaussian", *_with(_BODY, [Factor("sex"), Linear("s3")], "sex + s3")),
    "by": (_diabetes, "gaussian", *_with(_BY_SEX, [RandomEffect("band")], "s(band, bs='re')")),
    "gamma": (_diabetes, "gamma", *_BODY),
    "binomial": (_cancer, "binomial", *_smooths("texture", "smoothness", "symmetry", "radius")),
    "poisson": (_oil, "poisson", *_with(_smooths("time", "level", k=15), *_MONTH)),
    "negative-binomial": (_oil, "negative-binomial", *_smooths("time", "level", k=15)),
}
