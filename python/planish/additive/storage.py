"""Pickles of additive estimators: plain values and arrays, under the estimators' format version.

The state is a dict of ``format``; ``attributes``, the parameters and all other plain attributes;
``terms``, each as its class's name and its fields; and ``fit``. That is None, or a dict of the
core's ``arrays``, the ``slots`` that say how columns are read, the ``rows`` unless the copy is
compact, and a ``checksum`` of the numbers. Loading repeats no fit.
"""

import dataclasses
from typing import Any

from planish import terms
from planish._input import Axis
from planish.additive.columns import Rows, Slot
from planish.additive.fits import Fits
from planish.estimators.storage import FORMAT, checksum_of, format_of

_FIRST_FORMAT = 2  # The first that had additive models


def _checksum(fit: dict[str, Any]) -> int:
    arrays = [array for _, array in sorted(fit["arrays"].items())]
    return checksum_of(arrays + [values for values in fit["rows"] or () if values is not None])


def state_of(estimator: Any) -> dict[str, Any]:
    """Give what is pickled."""
    attributes = dict(vars(estimator))
    given, listed = attributes["terms"], None
    if isinstance(given, list) and all(
        getattr(terms, type(one).__name__, None) is type(one) for one in given
    ):
        listed = [
            (type(term).__name__, dataclasses.asdict(term)) for term in attributes.pop("terms")
        ]
    fit = None
    if "_fits" in attributes:
        rows = attributes.pop("_rows")
        fit = {
            "arrays": attributes.pop("_fits").store(),
            "slots": [
                {**slot._asdict(), "axis": slot.axis._asdict()} for slot in attributes.pop("_slots")
            ],
            "rows": rows and list(rows),
        }
        fit["checksum"] = _checksum(fit)
    return {"format": FORMAT, "attributes": attributes, "terms": listed, "fit": fit}


def restore(estimator: Any, state: Any) -> None:
    """Fill a new estimator from a pickled state."""
    version = format_of(estimator, state)
    try:
        if not isinstance(version, int) or version < _FIRST_FORMAT:
            raise ValueError("it has no format version")
        vars(estimator).update(state["attributes"])
        if state["terms"] is not None:
            estimator.terms = [getattr(terms, name)(**fields) for name, fields in state["terms"]]
        if (fit := state["fit"]) is None:
            return
        if _checksum(fit) != fit["checksum"]:
            raise ValueError("its numbers do not match their checksum")
        estimator._fits = Fits.restore(fit["arrays"])
        estimator._slots = [Slot(**{**slot, "axis": Axis(**slot["axis"])}) for slot in fit["slots"]]
        estimator._rows = fit["rows"] and Rows(*fit["rows"])
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise ValueError(f"the stored {type(estimator).__name__} is damaged: {error!r}") from None
