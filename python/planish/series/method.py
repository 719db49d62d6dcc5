"""Turns the ``method`` of `smooth` and `Stream` into what the core takes."""

from typing import Any, NamedTuple

from sklearn.base import clone

from planish import _containers, _input, _options
from planish._core import core
from planish._methods import SMOOTH_METHODS
from planish._types import Data, Floats
from planish.estimators.base import Smoother
lazy from planish.additive import options as additive_options
lazy from planish.additive.columns import Table
lazy from planish.additive.formula import points_matrix
lazy from planish.additive.regressor import AdditiveModel


def as_estimator(method: object) -> Any:
    """Give an unfitted estimator, which later changes to the caller's do not reach."""
    if method is None or isinstance(method, str):
        named = _options.choice(
            "method", "smoothing-spline" if method is None else method, SMOOTH_METHODS
        )
        return named.make(**named.tuning)
    if not (isinstance(method, Smoother) or isinstance(method, AdditiveModel)):  # noqa: SIM101 - loads less
        raise _options.refusal(
            "method", "a regressor of planish, such as Loess(), or the name of a method", method
        )
    return clone(method)


class Prepared(NamedTuple):
    """The core's options, with x and any points as floats."""

    options: Any
    x: Floats
    at: Floats | None


def _prepare_additive(model: AdditiveModel, x: Data, at: Data) -> Prepared:
    formula = model._formula(rows := Table(x))
    family = _options.choice("family", model.family, additive_options.FAMILIES)
    options = model._settings(formula, family, model.time)
    if at is None:
        return Prepared(options, formula.matrix(), None)
    table = Table(_input.as_points(at))
    by_name = _containers.column_names(x) is not None and table.labels is not None
    if not by_name and len(table) != len(rows):
        raise _options.refusal("at", f"as wide as x, {len(rows)}", len(table))
    return Prepared(
        options, formula.matrix(), points_matrix(table, formula.slots, formula.terms, by_name)
    )


def prepare(estimator: Any, x: Data, at: Data) -> Prepared:
    """Read x, the points and the options, whose lengths may be durations if x is dates."""
    if isinstance(estimator, Smoother):
        matrix, axes = _input.predictors("x", x)
        try:
            points = None if at is None else _input.queries("at", at, axes)
        except _input.WidthError as error:
            raise _options.refusal("at", f"as wide as x, {len(axes)}", error.columns) from None
        prepared = Prepared(estimator._core_options(axes), matrix, points)
    else:
        prepared = _prepare_additive(estimator, x, at)
    if isinstance(prepared.options, core.AdditiveOptions):
        quantile = additive_options.quantiles(estimator.quantile)
        if isinstance(quantile, list):
            raise _options.refusal("quantile", "one level here, for one curve a series", quantile)
        if getattr(estimator, "df", None) is not None:
            raise ValueError(
                "df does not go with a family, shape, period or quantile here; give lam, or neither"
            )
        prepared.options.quantile = quantile
    return prepared
