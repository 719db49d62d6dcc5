"""Pickles of estimators: named plain values and arrays, under a format version.

A fitted model is stored as its data and the values that its search chose, and is rebuilt on
loading. That keeps the core's internals, and the instruction set, out of the format.

Format 2 is a dict:

``format``
    2.
``params``
    The parameters of planish's own class.
``fit``
    None, or a dict of:

    - ``params``, as they were at the fit, since `set_params` may have changed them;
    - ``x``, ``y`` and ``sample_weight``, which is empty if there was none. A compact copy
      has none of the three;
    - ``axes``, the fields of each column's `Axis`;
    - ``x_names``, ``y_name``, and ``feature_names``, which may be None;
    - ``chosen``, the smoothing in use and whatever else fixes the model;
    - ``selection``, the fields of a `Selection`, or None;
    - ``training``, the record of a network's training.
``others``
    The attributes that a subclass, scikit-learn or the user has added.
``checksum``
    Of both sets of parameters, the data, the axes and the chosen values.

Format 1 has ``attributes``, all of the estimator's plain ones, in place of ``params``, ``others``,
and the fit's parameters, names and training. Its ``checksum`` is in ``fit``, and covers only the
data and the chosen values.
"""

import dataclasses
import inspect
import numbers
import zlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from planish._core import core
from planish._input import Axis, predictors
from planish.dates.columns import DURATION_TYPES
from planish.estimators.selection import Selection
lazy from planish.estimators.base import Smoother

FORMAT = 2

_State = dict[str, Any]

#: The attributes that a fit sets, besides the values of its smoothing and its training
_FITTED = (
    *("_fitted_model", "_fit_params", "_axes", "_x_names", "_y_name"),
    *("feature_names_in_", "n_features_in_", "n_missing_", "selection_"),
)


_NO_ROWS = {"x": np.empty((0, 1)), "y": np.empty(0), "sample_weight": np.empty(0)}


def _spelled(value: object) -> str:
    """Spell a value so that no version of Python or of a library spells it otherwise."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, np.datetime64):
        return str(value.astype(np.int64))
    if isinstance(value, DURATION_TYPES):
        return _spelled(predictors("a duration", [value])[0].item())
    if isinstance(value, str | bool | np.bool_ | numbers.Integral) or value is None:
        return str(value)
    if isinstance(value, float | np.floating):
        return float(value).hex()
    if isinstance(value, Mapping):
        return ";".join(f"{name}={_spelled(value[name])}" for name in sorted(value, key=str))
    if isinstance(value, list | tuple | range | np.ndarray):
        return f"[{','.join(map(_spelled, value))}]"
    return "an object"


def _checksum_of_numbers(fit: _State) -> int:
    chosen = [value for _, value in sorted(fit["chosen"].items()) if value is not None]
    return checksum_of([fit["x"], fit["y"], fit["sample_weight"], *chosen])


def checksum_of(arrays: Iterable[Any]) -> int:
    """Give a checksum of numbers that is the same on any platform."""
    checksum = 0
    for values in arrays:
        checksum = zlib.crc32(np.asarray(values, "<f8").ravel("F").data, checksum)
    return checksum


def _checksum(state: _State) -> int:
    fit = state["fit"]
    described = [state["params"], *([fit["params"], fit["axes"]] if fit else [])]
    text = _spelled(described).encode(errors="replace")
    return zlib.crc32(text, _checksum_of_numbers(fit) if fit else 0)


def _others(estimator: Smoother[Any], attributes: _State) -> _State:
    smoothing = (f"{name}_" for name in estimator._smoothing)
    ours = {*_FITTED, *estimator._parameter_names(), *smoothing, *estimator._training}
    return {name: value for name, value in attributes.items() if name not in ours}


def _picked(attributes: _State, names: Iterable[str]) -> _State:
    return {name: attributes[name] for name in names if name in attributes}


def _fit_state(estimator: Smoother[Any]) -> _State:
    model, selection = estimator._model, estimator.selection_
    feature_names = vars(estimator).get("feature_names_in_")
    is_compact = getattr(model, "is_compact", False)
    return {
        "params": estimator._fit_params,
        **(_NO_ROWS if is_compact else {name: getattr(model, name) for name in _NO_ROWS}),
        "axes": [axis._asdict() for axis in estimator._axes],
        "x_names": estimator._x_names,
        "y_name": estimator._y_name,
        "feature_names": None if feature_names is None else list(feature_names),
        "chosen": estimator._chosen(),
        "selection": selection and dataclasses.asdict(selection),
        "training": _picked(vars(estimator), estimator._training),
    }


def state_of(estimator: Smoother[Any]) -> _State:
    """Give what is pickled."""
    state = {
        "format": FORMAT,
        "params": _picked(vars(estimator), estimator._parameter_names()),
        "fit": _fit_state(estimator) if estimator.__sklearn_is_fitted__() else None,
        "others": _others(estimator, vars(estimator)),
    }
    return {**state, "checksum": _checksum(state)}


def _from_format_1(estimator: Smoother[Any], old: _State) -> _State:
    attributes, fit = old["attributes"], old["fit"]
    if fit is not None:
        if _checksum_of_numbers(fit) != fit["checksum"]:
            raise ValueError("its numbers do not match their checksum")
        fit = {
            **_picked(fit, ("x", "y", "sample_weight", "chosen", "selection")),
            "params": attributes["_fit_params"],
            # Whether dates had a time zone was not kept, so either kind is taken.
            "axes": [
                {"kind": kind, "origin": origin, "zoned": None} for kind, origin in fit["axes"]
            ],
            "x_names": attributes["_x_names"],
            "y_name": attributes["_y_name"],
            "feature_names": attributes.get("feature_names_in_"),
            "training": _picked(attributes, estimator._training),
        }
    params = _picked(attributes, estimator._parameter_names())
    return {"params": params, "fit": fit, "others": _others(estimator, attributes)}


def _restore_fit(estimator: Smoother[Any], fit: _State) -> None:
    estimator._axes = tuple(Axis(**axis) for axis in fit["axes"])
    weights = fit["sample_weight"] if len(fit["sample_weight"]) else None
    call = core.FitCall(fit["x"], fit["y"], weights, None, 0, None)
    estimator._adopt(estimator._rebuild(call, fit["params"], fit["chosen"]), estimator._axes)
    estimator._fit_params = fit["params"]
    estimator._x_names, estimator._y_name = fit["x_names"], fit["y_name"]
    if fit["feature_names"] is not None:
        estimator.feature_names_in_ = np.array(fit["feature_names"], dtype=object)
    estimator.selection_ = fit["selection"] and Selection(**fit["selection"])
    vars(estimator).update(fit["training"])


def format_of(estimator: object, state: Any) -> Any:
    """Give a state's format version, or refuse one from a newer release."""
    version = state.get("format") if isinstance(state, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise ValueError(
            f"this {type(estimator).__name__} was stored in format {version}, by a newer planish; "
            f"this one reads formats up to {FORMAT}. Upgrade planish"
        )
    return version


def restore(estimator: Smoother[Any], state: Any) -> None:
    """Fill a new estimator from a pickled state."""
    name, version = type(estimator).__name__, format_of(estimator, state)
    try:
        if version == 1:
            state = _from_format_1(estimator, state)
        elif version != FORMAT:
            raise ValueError("it has no format version")
        elif _checksum(state) != state["checksum"]:
            raise ValueError("its parameters or its numbers do not match their checksum")
        # A model from before there was a choice keeps the errors that it had.
        for params in [state["params"], *([state["fit"]["params"]] if state["fit"] else [])]:
            params.setdefault("errors", "independent")
            for parameter in inspect.signature(estimator._own_class()).parameters.values():
                params.setdefault(parameter.name, parameter.default)
        vars(estimator).update(state["others"] | state["params"])
        if state["fit"] is not None:
            _restore_fit(estimator, state["fit"])
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise ValueError(f"the stored {name} is damaged: {error!r}") from None
