"""Pickled models."""

import copy
import io
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import planish
from designs import sample, sample_several
from models import ONE_PREDICTOR, SEVERAL_PREDICTORS, each
from planish.estimators.storage import FORMAT

STORED = sorted((Path(__file__).parent / "pickles").glob("*.pickle"))


def assert_round_trips(model, at):
    loaded = pickle.loads(pickle.dumps(model))
    assert_array_equal(loaded.predict(at), model.predict(at))
    assert_allclose(loaded.predict_interval(at), model.predict_interval(at), rtol=1e-6)
    assert loaded.summary() == model.summary()
    assert vars(loaded).keys() == vars(model).keys()


@each(ONE_PREDICTOR)
def test_round_trip_with_dates_gaps_and_weights(make):
    x, y = sample("tied", 200)
    dates, y[3] = pd.DataFrame({"day": pd.Timestamp("2020") + pd.to_timedelta(x, "h")}), np.nan
    assert_round_trips(make().fit(dates, y, np.arange(200), np.arange(200) % 2), dates[::-1])


@each(SEVERAL_PREDICTORS)
def test_round_trip_with_several_predictors(make):
    x, y = sample_several("offset", 200)
    assert_round_trips(make().fit(x, y), x + 1e13)


def test_parameters_that_changed_after_the_fit():
    x, y = sample("uniform", 100)
    for model, change in (
        (planish.Loess(neighbors=31), {"degree": 0}),
        (planish.SmoothingSpline(df=6), {"df": 3}),
    ):
        assert_round_trips(model.fit(x, y).set_params(**change), x)
    assert copy.deepcopy(planish.Loess(0.2)).get_params() == planish.Loess(0.2).get_params()


class Narrow(planish.Loess):
    def __init__(self, share=0.3):
        super().__init__(span=share, degree=1)
        self.share = share


def test_a_subclass_with_parameters_of_its_own():
    x, y = sample("uniform", 100)
    assert_round_trips(Narrow(0.4).fit(x, y), x)


@each(ONE_PREDICTOR)
def test_the_state_is_plain(make):
    class Plain(pickle.Unpickler):
        def find_class(self, module, name):
            assert module.startswith("numpy")
            return super().find_class(module, name)

    state = make().fit(*sample("uniform", 50)).__getstate__()
    assert Plain(io.BytesIO(pickle.dumps(state))).load()["format"] == 2


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda state: state.update(format=3), "stored in format 3, by a newer planish"),
        (lambda state: state.pop("format"), "damaged.*no format version"),
        (lambda state: state["fit"].pop("axes"), "damaged.*axes"),
        (lambda state: state["fit"].update(y=state["fit"]["y"] + 1), "damaged.*checksum"),
        (lambda state: state["fit"].update(x=state["fit"]["x"][:, 0]), "damaged"),
        (lambda state: state["fit"]["chosen"].update(span=0.1), "damaged.*checksum"),
        (lambda state: state["fit"]["params"].update(degree=1), "damaged.*checksum"),
        (lambda state: state["params"].update(kernel="uniform"), "damaged.*checksum"),
        (lambda state: state["fit"]["axes"][0].update(origin=5), "damaged.*checksum"),
    ],
)
def test_a_newer_or_damaged_state(damage, message):
    state = planish.Loess().fit(*sample("uniform", 50)).__getstate__()
    damage(state)
    with pytest.raises(ValueError, match=message):
        planish.Loess().__setstate__(state)


def test_a_damaged_state_of_format_1():
    class Unbuilt:
        def __setstate__(self, state):
            self.state = state

    class Reader(pickle.Unpickler):
        def find_class(self, module, name):
            return Unbuilt if name == "Loess" else super().find_class(module, name)

    path = next(path for path in STORED if path.stem == "format1-Loess")
    state = Reader(io.BytesIO(path.read_bytes())).load()[0].state
    state["fit"]["chosen"]["span"] = 0.1
    with pytest.raises(ValueError, match=r"damaged.*checksum"):
        planish.Loess().__setstate__(state)


def test_zones_durations_and_added_attributes_survive():
    days = pd.date_range("2020", periods=50, tz="Asia/Tokyo")
    model = planish.KernelRegression(pd.Timedelta("3D")).fit(days, np.arange(50) % 7)
    model.remark = "mine"
    assert_round_trips(model, days)
    with pytest.raises(ValueError, match="without a time zone"):
        copy.deepcopy(model).predict(days.tz_localize(None))


def test_every_estimator_has_a_stored_pickle():
    kinds = {type(model).__name__ for model in ONE_PREDICTOR.values()}
    for version in range(1, FORMAT + 1):
        stored = {path.stem.split("-")[1] for path in STORED if f"format{version}" in path.stem}
        assert stored == kinds | {"Forecaster"} | (
            {"AdditiveModel", "AdditiveClassifier"} if version > 1 else set()
        )


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_pickles_of_earlier_releases_open_whole(path):
    model, calls = pickle.loads(path.read_bytes())
    assert vars(model).keys() == vars(copy.deepcopy(model)).keys()
    for name, arguments, expected in calls:
        member = getattr(model, name)
        assert_allclose(member(*arguments) if arguments else member, expected, rtol=1e-6, atol=1e-8)
