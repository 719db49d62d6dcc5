"""Reads the options of additive models: families, shapes, periods and quantiles."""

from collections.abc import Iterable
from itertools import pairwise

from planish import _input, _options
from planish._core import core

FAMILIES = {name.replace("_", "-"): family for name, family in core.Family.__members__.items()}

_SHAPES = {
    "increasing": ("slope", 1),
    "decreasing": ("slope", -1),
    "convex": ("curvature", 1),
    "concave": ("curvature", -1),
}


def shape(value: object) -> core.Shape:
    """Accept None, a shape's name, or a slope's and a curvature's together."""
    names = value if isinstance(value, list | tuple) else [] if value is None else [value]
    signs = [_options.choice("shape", name, _SHAPES) for name in names]
    if len(dict(signs)) < len(set(signs)):
        raise ValueError(
            f"shape must not hold opposites, which leave no curve to fit; got {value!r}"
        )
    return core.Shape(**dict(signs))


def period(value: object, axis: _input.Axis) -> float | None:
    """Accept None, a number, or on dates a duration or ``"year"``."""
    return None if value is None else _input.period(value, axis)


def lam(value: object) -> float | None:
    """Accept a number, or ``"auto"``, which gives None."""
    if _options.is_auto(value):
        return None
    if isinstance(value, Iterable):
        raise _options.refusal("lam", "one number or 'auto' here", value)
    return _options.number("lam", value)


def quantiles(value: object) -> list[float] | float | None:
    """Accept None, a level, or a list of different ones."""
    if value is None:
        return None
    if isinstance(value, str) or not isinstance(value, Iterable):
        return _options.number("quantile", value)
    levels = [_options.number("quantile", level) for level in value]
    if not levels or any(low == high for low, high in pairwise(sorted(levels))):
        raise _options.refusal("quantile", "a number, or a list of different ones", value)
    return levels
