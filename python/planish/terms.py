"""The terms of an additive model. A column is named, or numbered from 0."""

from collections.abc import Hashable
from dataclasses import dataclass, fields
from typing import Any

__all__ = ["Factor", "Linear", "RandomEffect", "Smooth", "Surface", "Term"]


@dataclass(frozen=True, repr=False)
class Term:
    """The term that a column gets when none are listed: a smooth, a line or a factor.

    Examples
    --------
    >>> from planish.terms import Smooth, Term
    >>> [Smooth("dose", shape="increasing"), Term("site")]
    [Smooth('dose', shape='increasing'), Term('site')]
    """

    column: Hashable

    def __repr__(self) -> str:
        shown = []
        for field in fields(self):
            value = getattr(self, field.name)
            if field.name in ("column", "second_column"):
                shown.append(repr(value))
            elif repr(value) != repr(field.default):
                shown.append(f"{field.name}={value!r}")
        return f"{type(self).__name__}({', '.join(shown)})"


@dataclass(frozen=True, repr=False)
class Smooth(Term):
    """A penalised spline of one column.

    Parameters
    ----------
    column : name or number
        Numbers or dates.
    by : name or number, optional
        A factor, each of whose levels gets its own curve and lam. Unless another term has the
        levels' means, this one does.
    period : float, duration or "year", optional
        The curve repeats with it. A year is 365.2425 days.
    shape : str or pair of str, optional
        ``"increasing"``, ``"decreasing"``, ``"convex"`` or ``"concave"``, or one of each kind.
    n_basis : int or "auto"
        The number of B-splines on even knots. ``"auto"`` grows until more would not help, or with
        a given ``lam`` is 40.
    lam : float or "auto"
        The weight of the squared second differences, as in `planish.PenalizedSpline`.

    Examples
    --------
    >>> from planish.terms import Smooth
    >>> Smooth("hour", period=24)
    Smooth('hour', period=24)
    """

    by: Hashable | None = None
    period: Any = None
    shape: str | tuple[str, str] | None = None
    n_basis: int | str = "auto"
    lam: float | str = "auto"


@dataclass(frozen=True, repr=False)
class Surface(Term):
    """A tensor product of two splines, with a lam along each column, so their units do not matter.

    Parameters
    ----------
    column, second_column : name or number
        Numbers or dates.
    n_basis : int or "auto"
        The number of B-splines along each. ``"auto"`` starts at 8.
    lam : float or "auto"
        A number serves for both directions.

    Examples
    --------
    >>> from planish.terms import Surface
    >>> Surface("lat", "lon")
    Surface('lat', 'lon')
    """

    second_column: Hashable
    n_basis: int | str = "auto"
    lam: float | str = "auto"


@dataclass(frozen=True, repr=False)
class Linear(Term):
    """A straight line in one column, with no penalty.

    Examples
    --------
    >>> from planish.terms import Linear
    >>> Linear(0)
    Linear(0)
    """


@dataclass(frozen=True, repr=False)
class Factor(Term):
    """A value for each level of a column, with no penalty. A new level is an error.

    Examples
    --------
    >>> from planish.terms import Factor
    >>> Factor("holiday")
    Factor('holiday')
    """


@dataclass(frozen=True, repr=False)
class RandomEffect(Term):
    """A random intercept: a value for each level, shrunk toward zero, which a new level gets.

    Parameters
    ----------
    column : name or number
        Any labels.
    lam : float or "auto"
        The noise's variance over that of the levels.

    Examples
    --------
    >>> from planish.terms import RandomEffect
    >>> RandomEffect("station")
    RandomEffect('station')
    """

    lam: float | str = "auto"
