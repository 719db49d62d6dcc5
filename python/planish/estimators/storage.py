"""Pickles of estimators: plain values and arrays, under a format version.

A fitted model is stored as its data and the values that its search chose, and is rebuilt on
loading. That keeps the core's internals, and the instruction set, out of the format.

Format 1 is a dict:

``format``
    1.
``attributes``
    The parameters, and the fitted attributes that are plain values.
``fit``
    None, or ``x``, ``y`` and ``sample_weight`` (empty if none); ``axes``, a kind and an origin for
    each column; ``chosen``; ``selection``, the fields of a `Selection`; and a ``checksum`` of the
    numbers.
"""

import dataclasses
import zlib
from typing import TYPE_CHECKING, Any

import numpy as np

from planish._core import core
from planish._input import Axis
from planish.estimators.selection import Selection

if TYPE_CHECKING:
    from planish.estimators.base import Smoother

FORMAT = 1

_REBUILT = ("_fitted_model", "_axes", "selection_")


def _checksum(fit: dict[str, Any]) -> int:
    chosen = [value for _, value in sorted(fit["chosen"].items()) if value is not None]
    checksum = 0
    for values in (fit["x"], fit["y"], fit["sample_weight"], *chosen):
        checksum = zlib.crc32(np.asarray(values, "<f8").ravel("F").data, checksum)
    return checksum


def state_of(estimator: "Smoother[Any]") -> dict[str, Any]:
    """Give what is pickled."""
    attributes = {name: value for name, value in vars(estimator).items() if name not in _REBUILT}
    if not estimator.__sklearn_is_fitted__():
        return {"format": FORMAT, "attributes": attributes, "fit": None}
    model, selection = estimator._model, estimator.selection_
    fit = {
        "x": model.x,
        "y": model.y,
        "sample_weight": model.sample_weight,
        "axes": [tuple(axis) for axis in estimator._axes],
        "chosen": estimator._chosen(),
        "selection": selection and dataclasses.asdict(selection),
    }
    return {"format": FORMAT, "attributes": attributes, "fit": {**fit, "checksum": _checksum(fit)}}


def _restore_fit(estimator: "Smoother[Any]", fit: dict[str, Any]) -> None:
    if _checksum(fit) != fit["checksum"]:
        raise ValueError("its numbers do not match their checksum")
    estimator._axes = tuple(Axis(*axis) for axis in fit["axes"])
    estimator.selection_ = fit["selection"] and Selection(**fit["selection"])
    weights = fit["sample_weight"] if len(fit["sample_weight"]) else None
    call = core.FitCall(fit["x"], fit["y"], weights, None, 0, None)
    # The parameters of the fit, since `set_params` may have changed them since.
    estimator._fitted_model = estimator._rebuild(call, estimator._fit_params, fit["chosen"])


def restore(estimator: "Smoother[Any]", state: Any) -> None:
    """Fill a new estimator from a pickled state."""
    name = type(estimator).__name__
    version = state.get("format") if isinstance(state, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise ValueError(
            f"this {name} was stored in format {version}, by a newer planish; this one reads "
            f"formats up to {FORMAT}. Upgrade planish"
        )
    try:
        if version != FORMAT:
            raise ValueError("it has no format version")
        vars(estimator).update(state["attributes"])
        if state["fit"] is not None:
            _restore_fit(estimator, state["fit"])
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise ValueError(f"the stored {name} is damaged: {error!r}") from None
